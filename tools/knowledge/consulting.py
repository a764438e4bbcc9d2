"""Which words are put to which sources, and what may be said of what they give."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from babel.dates import format_date

from sonia_tui.config import limits
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Request
from sonia_tui.tools.knowledge.answerer import Finding, find
from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.knowledge.terms import is_generic
from sonia_tui.tools.knowledge.thread import Answer
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.understanding.health import topics
from sonia_tui.tools.understanding.talk.patterns import is_a_question, is_about_the_world

_EVERY = ("note", "document", "library")
_ASKED = ("world", "advice", "personal", "recall", "more")  # whatever the form of the words


@dataclass(frozen=True)
class Consulted:
    question: str
    answer: Answer | None
    is_for_a_model: bool  # one that answers freely is to be given the passages
    keeps_referral: bool = False  # the health rule's words follow the answer


class Consultant:
    def __init__(self, context: ProviderContext) -> None:
        self._context = context

    def consulted(self, request: Request, last: Answer | None) -> Consulted | None:
        if len(request.words) > limits.QUESTION_CHARACTERS or not (
            origins := self._origins(request)
        ):
            return None
        asked = Question.of(request.words, request.language)
        completed = last.completed(asked) if last and asked.leans else None
        for question in filter(None, [completed, asked]):
            answer, finding = self._answer(question, origins)
            if answer:
                break
        is_note = answer and answer.passage.document.origin == "note"
        is_health = request.kind == "health"
        is_advice = is_health and (asked.says("advising") or request.health_topic in topics.CRISES)
        is_for_a_model = bool(finding.passages) and not (is_note or is_health)
        return Consulted(
            question.text, answer, is_for_a_model and bool(answer or request.talk), is_advice
        )

    def searched(self, words: str, language: Language) -> tuple[Answer | None, str]:
        """For a model: the answer, if there is one, and the likeliest passages."""
        answer, finding = self._answer(Question.of(words, language), _EVERY)
        return answer, "\n".join(f"- {each.context}: {each.quote}" for each in finding.passages)

    def _origins(self, request: Request) -> Collection[str]:
        if request.rest or request.is_exact or topics.crisis_in(request.words, request.language):
            return ()
        if request.health_topic in ("self_harm", topics.DOUBTFUL_DISTRESS):
            return ()
        if request.talk in _ASKED:
            return _EVERY
        if not is_a_question(request.words, request.language) or request.talk == "fiction":
            return ()
        if request.kind == "health":
            # Where she only could not rule it out, an encyclopedia's fact does no harm.
            is_a_fact = request.health_topic == topics.DOUBTFUL and is_about_the_world(
                request.words, request.language
            )
            is_a_fact = is_a_fact and not Question.of(request.words, request.language).says(
                "advising"
            )
            return _EVERY if is_a_fact else ("note",)
        tools = (self._context.providers.tool(c.name) for c in (*request.calls, *request.waiting))
        return () if any(tool and tool.risk == "write" for tool in tools) else _EVERY

    def _answer(
        self, question: Question, origins: Collection[str]
    ) -> tuple[Answer | None, Finding]:
        query = (
            question.query if "library" in origins else replace(question.query, is_personal=True)
        )
        found = self._context.providers.search(query) if query.terms else ()
        if not question.is_worldly(t for each in found for t in (each.title, each.other_title)):
            is_unknown = question.says("unnamed") or all(
                is_generic(t, question.language) for t in question.terms
            )
            origins = () if question.leans and is_unknown else {*origins} - {"library"}
        documents = [each for each in found if each.origin in origins]
        finding = find(question, documents, self._context.host)
        if not finding.answer:
            return None, finding
        answer, document = Answer.of(question, finding.answer), finding.answer.passage.document
        if document.origin != "note" and any(topics.matches("dose", answer.words)):
            return None, Finding()
        if document.dated and question.says("changeable"):
            month = format_date(document.dated, "MMMM y", question.language)
            words = tr_in(question.language, "knowledge.as_of", answer=answer.words, month=month)
            answer = replace(answer, words=words)
        return answer, finding
