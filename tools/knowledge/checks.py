"""Whether a passage that a model liked really answers the question. In doubt it does not."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sonia_tui.config.languages import language_data
from sonia_tui.tools.knowledge.coverage import lacking, names_in
from sonia_tui.tools.knowledge.passages import Passage
from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.knowledge.terms import stem, stems_of
from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.provider.comprehension import Span
from sonia_tui.tools.provider.sources import Document
from sonia_tui.tools.reading.wording import is_said


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    rank: float | None = None  # the ranker's log-odds, if there is one
    score: float = 0.0  # with the reader's opinion, and its place in the article
    span: Span | None = None


def answers(
    question: Question, ranked: Sequence[Candidate], documents: Sequence[Document],
    read: Callable[[Candidate], Candidate], classifier: Classifier | None, most: int,
) -> Iterator[Candidate]:  # fmt: skip
    """Those that pass, of the first few that could."""
    if not ranked:
        return
    if ranked[0].passage.document.origin == "library":
        could = (each for each in ranked if _is_on_the_subject(question, each))
        yield from (each for each in map(read, [*could][:most]) if _is_sure(question, each))
        return
    names = question.names | names_in(b.text for each in documents for b in each.blocks)
    could = (each for each in ranked if _may_be_the_users(question, each.passage, names))
    for each in map(read, [*could][:most]):
        if _is_whole(question, each, classifier):
            yield each


def _is_on_the_subject(question: Question, candidate: Candidate) -> bool:
    if candidate.rank is None or candidate.rank < 0 + question.threshold("least"):
        return False
    passage = candidate.passage
    return not question.names.intersection(lacking(question, passage.surroundings))


def _is_sure(question: Question, candidate: Candidate) -> bool:
    passage, span, bar = candidate.passage, candidate.span, question.threshold
    margin = span.margin if span else 0
    if passage.label:
        missing = lacking(question, passage.surroundings)
        if is_asked_for(question, passage) and not missing:
            return candidate.score >= bar("row") and margin >= bar("veto")
        return len(missing) <= 2 and candidate.score >= bar("sure") and margin >= bar("marked")
    if question.subject and not passage.order:  # the reader finds no span in a definition
        return candidate.score - min(margin, 0) * 0.15 >= bar("sure")
    if lacking(question, f"{passage.context} {passage.quote}"):
        return candidate.score >= bar("sure") and margin >= bar("veto_lacking")
    return candidate.score >= bar("covered") and margin >= bar("veto")


def is_asked_for(question: Question, row: Passage) -> bool:
    language = question.language
    label = stems_of(row.plain_label, language) - stems_of(row.context, language)
    return bool(label & question.stems)


def _may_be_the_users(question: Question, passage: Passage, names: frozenset[str]) -> bool:
    text = f"{passage.context} {passage.quote}"
    named = (term for term in question.terms if term in names)
    if {stem(term, question.language) for term in named} - stems_of(text, question.language):
        return False
    return question.has_value(passage.text) and not _is_anothers(question, passage.text)


def _is_anothers(question: Question, text: str) -> bool:
    """As "Anna's passport" is, for "my passport"."""
    data, language = language_data(question.language, "grammar/knowledge"), question.language
    own = {stem(it.lower(), language) for it in re.findall(data["own"], question.text)}
    return any(
        stem(found["it"].lower(), language) in own
        and not stems_of(found["owner"], language) & question.stems
        for found in re.finditer(data["anothers"], text)
    )


def _is_whole(question: Question, candidate: Candidate, classifier: Classifier | None) -> bool:
    passage = candidate.passage
    text = f"{passage.context} {passage.quote}"
    missing = lacking(question, text, classifier)
    shared = question.stems & stems_of(text, question.language)
    if question.topic or candidate.rank is None:
        return not missing and bool(shared)
    if not missing:
        return candidate.score >= question.threshold("own_covered" if shared else "own_sure")
    return len(missing) == 1 and bool(shared) and candidate.score >= question.threshold("own_sure")


def is_restated(
    question: Question, best: Candidate, other: Candidate, classifier: Classifier | None
) -> bool:
    """Whether a later note says the same thing anew, with another value."""
    old, new, language = best.passage, other.passage, question.language
    if new.document.origin != "note" or new.document.number <= old.document.number:
        return False
    was, now = stems_of(old.text, language), stems_of(new.text, language)
    if not (question.has_value(new.text) and not _is_anothers(question, new.text)):
        return False
    if set(lacking(question, new.text, classifier)) - set(lacking(question, old.text, classifier)):
        return False
    is_change = is_said("knowledge", "changing", new.text, language)
    return bool(was & now & question.stems) and (is_change or len(was & now) >= len(was | now) / 2)
