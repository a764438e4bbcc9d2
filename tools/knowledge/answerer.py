"""Chooses the one sentence or row that answers a question, or none. See docs/knowledge.md."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sonia_tui.tools.knowledge.articles import from_articles
from sonia_tui.tools.knowledge.candidate import Candidate
from sonia_tui.tools.knowledge.definitions import definition, is_defined_in
from sonia_tui.tools.knowledge.own_words import OwnWords
from sonia_tui.tools.knowledge.passages import Passage, passages_of
from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.knowledge.terms import stems_of
from sonia_tui.tools.provider.comprehension import Comprehension
from sonia_tui.tools.provider.host import Host
from sonia_tui.tools.provider.sources import Document

_RANKED = {"note": 8, "document": 8, "library": 12}  # of each origin, the most trusted first
_CHECKED = 120  # for the kind of value that is wanted
_SHOWN = 5


def find(
    question: Question, documents: Sequence[Document], host: Host
) -> tuple[Candidate | None, list[Passage]]:
    """The answer, and the likeliest passages."""
    opening, read = definition(question, documents), partial(_read, question, host.comprehension)
    answer, likely = Candidate(opening) if opening else None, list[Candidate]()
    doubtful = None
    for origin, most in _RANKED.items():
        own = (document for document in documents if document.origin == origin)
        passages = [each for document in own for each in passages_of(document, question.language)]
        if opening and (origin == "library" or not is_defined_in(question, passages)):
            continue
        if origin != "note" or len(passages) > most:
            passages = _likeliest(question, passages)
        ranked = _ranked(question, passages[:most], host.comprehension)
        likely += (each for each in ranked if each.rank is None or each.rank > 0)
        if origin == "library":
            answer = from_articles(question, ranked, read)
        elif found := OwnWords(question, ranked, host.classifier).best(read):
            if not found.is_doubtful:
                answer = found
                break
            doubtful = found
    shown = dict.fromkeys(each.passage for each in (answer, doubtful, *likely) if each)
    return answer or doubtful, [*shown][:_SHOWN]


def _likeliest(question: Question, passages: Sequence[Passage]) -> list[Passage]:
    """By the words that they share with the question, so that a model need see only a few."""
    language, asked = question.language, question.stems
    shared = {each: asked & stems_of(each.quote, language) for each in passages}
    counts = Counter(stem for stems in shared.values() for stem in stems)
    weight = {stem: math.log(2 + len(passages) / (1 + counts[stem])) for stem in asked}
    total = sum(weight.values()) or 1
    places = {key: at for at, key in enumerate(dict.fromkeys(id(p.document) for p in passages))}

    def promise(passage: Passage) -> float:
        titled = asked & stems_of(passage.context, language)
        covered = sum(weight[stem] for stem in shared[passage] | titled) / total
        own = sum(weight[stem] for stem in shared[passage] - titled) / total
        early = 0.1 if passage.label else 0.2 / (1 + passage.order)
        return covered + 0.2 * own + early - 0.07 * places[id(passage.document)]

    by_promise = sorted(passages, key=promise, reverse=True)[:_CHECKED]
    return [each for each in by_promise if question.has_value(each.text)]


def _ranked(
    question: Question, passages: Sequence[Passage], model: Comprehension | None
) -> list[Candidate]:
    texts = ["".join(each.for_a_model(question.language)) for each in passages]
    if not (ranks := model and texts and model.relevance(question.text, texts, question.language)):
        return [Candidate(each) for each in passages]
    return sorted(map(Candidate, passages, ranks), key=lambda each: -(each.rank or 0))


def _read(question: Question, model: Comprehension | None, candidate: Candidate) -> Candidate:
    context, text = candidate.passage.for_a_model(question.language)
    asked = question.written(candidate.passage.document.title)
    span = model.span(asked, context, text, question.language) if model else None
    return replace(candidate, span=span)
