"""Which words are put to which sources, and what may be said of what they give."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from babel.dates import format_date

from sonia_tui.config import limits
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Request
from sonia_tui.tools.knowledge.answer import Answer
from sonia_tui.tools.knowledge.answerer import find
from sonia_tui.tools.knowledge.passages import Passage
from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.understanding.health import topics
from sonia_tui.tools.understanding.talk.patterns import is_a_question, is_about_the_world

EVERY = ("note", "document", "library")
_OWN = ("note", "document")
_ASKING = ("world", "advice", "personal", "recall", "more")  # whatever the form of the words
_DISTRESS = ("self_harm", topics.DOUBTFUL_DISTRESS)


@dataclass(frozen=True)
class Consulted:
    question: Question
    answer: Answer | None = None
    passages: Collection[Passage] = ()  # the likeliest, for a model that can judge for itself
    offer: Answer | None = None  # with no answer, a note that may be one


def for_request(request: Request, last: Answer | None, context: ProviderContext) -> Consulted:
    asked = Question.of(request.words[: limits.QUESTION_CHARACTERS], request.language)
    if not (origins := _origins(request, asked, context)):
        return Consulted(asked)
    completed = last.completed(asked) if last and asked.leans else None
    found = consult(completed, origins, context) if completed else None
    # The pronoun may be part of a title after all, as in "who wrote Let It Be".
    return found if found and found.answer else consult(asked, origins, context)


def consult(question: Question, origins: Collection[str], context: ProviderContext) -> Consulted:
    query = question.query(is_personal="library" not in origins)
    found = context.providers.search(query) if query.terms else ()
    if not question.is_worldly(t for each in found for t in (each.title, each.other_title)):
        origins = () if question.names_nothing else {*origins} - {"library"}
    best, passages = find(question, [x for x in found if x.origin in origins], context.host)
    if not best:
        return Consulted(question, None, passages)
    answer, document = Answer.of(question, best), best.passage.document
    if not answer.is_sayable:
        return Consulted(question)
    if best.is_doubtful:
        return Consulted(question, None, passages, answer)
    if document.dated and question.says("changeable"):
        month = format_date(document.dated, "MMMM y", question.language)
        words = tr_in(question.language, "knowledge.as_of", answer=answer.words, month=month)
        answer = replace(answer, words=words)
    return Consulted(question, answer, passages)


def keeps_referral(request: Request, question: Question) -> bool:
    """Whether the health rule's words must follow the note that she reads back."""
    is_urgent = request.health_topic in topics.CRISES
    return is_urgent or (bool(request.health_topic) and question.says("advising"))


def _origins(request: Request, asked: Question, context: ProviderContext) -> Collection[str]:
    words, language = request.words, request.language
    if len(words) > limits.QUESTION_CHARACTERS or request.rest:
        return ()
    if request.talk == "fiction":
        return _OWN if asked.topic else ()
    if request.talk in _ASKING:
        return EVERY
    if not is_a_question(words, language):
        return ()
    if request.kind == "health":
        if request.health_topic in _DISTRESS or topics.crisis_in(words, language):
            return ()
        # Where she only could not rule health out, an encyclopedia's fact does no harm.
        is_a_fact = is_about_the_world(words, language) and not asked.says("advising")
        return EVERY if is_a_fact and request.health_topic == topics.DOUBTFUL else ("note",)
    tools = [context.providers.tool(call.name) for call in (*request.calls, *request.waiting)]
    if any(tool and tool.risk == "write" for tool in tools):
        return ()
    if request.calls:  # one note is a better answer than all of them
        return _OWN if request.kind == "note" and not request.is_exact else ()
    return _OWN if request.tool or request.skill else EVERY
