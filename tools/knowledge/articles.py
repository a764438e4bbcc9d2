"""Which passage of an encyclopedia answers a question. In doubt none does."""

import re
from collections.abc import Callable, Sequence

from sonia_tui.tools.knowledge.candidate import Candidate
from sonia_tui.tools.knowledge.coverage import lacking
from sonia_tui.tools.knowledge.passages import Passage
from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.knowledge.terms import grammar, is_generic
from sonia_tui.tools.reading.wording import is_said

_READ = 3
_OPENING_BONUS = 1.5  # an article's first sentences say what most people ask
_ROW_BONUS = 1.5
_MARGIN_WEIGHT = 0.15


def from_articles(
    question: Question, ranked: Sequence[Candidate], read: Callable[[Candidate], Candidate]
) -> Candidate | None:
    def score(candidate: Candidate) -> float:
        passage = candidate.passage
        bonus = _OPENING_BONUS / (1 + passage.order)
        bonus = _ROW_BONUS * question.asks_for(passage) if passage.label else bonus
        # The reader finds no span in a definition.
        is_defining = question.subject and not passage.order and not passage.label
        margin = max(candidate.margin, 0) if is_defining else candidate.margin
        return (candidate.rank or 0) + bonus + _MARGIN_WEIGHT * margin

    could = (each for each in ranked if _is_on_the_subject(question, each))
    could = (each for each in could if _tells_something(question, each.passage))
    best = map(read, sorted(could, key=score, reverse=True)[:_READ])
    return max(
        (each for each in best if _is_sure(question, each, score(each))), key=score, default=None
    )


def _is_on_the_subject(question: Question, candidate: Candidate) -> bool:
    if candidate.rank is None or candidate.rank < question.threshold("least"):
        return False
    return not question.names.intersection(lacking(question, candidate.passage.surroundings))


def _tells_something(question: Question, passage: Passage) -> bool:
    """Unlike a caption, or "this is a list of ..."."""
    language = question.language
    if passage.kind != "paragraph":
        return True
    has_a_verb = re.search(grammar(language)["verb_like"], passage.text)
    return bool(has_a_verb) and not is_said("knowledge", "about_the_page", passage.text, language)


def _is_sure(question: Question, candidate: Candidate, score: float) -> bool:
    passage, margin, bar = candidate.passage, candidate.margin, question.threshold
    if passage.label:
        missing = lacking(question, passage.surroundings)
        if question.asks_for(passage):
            return score >= bar("sure" if missing else "row") and margin >= bar("veto")
        is_marked = candidate.span is not None and margin >= bar("marked")
        return not missing and score >= bar("sure") and is_marked
    if question.subject and not passage.order:
        return score >= bar("sure")
    missing = lacking(question, passage.whole)
    if question.wants and margin >= bar("clear") and not missing:
        return score >= bar("likely")
    least = bar("marked" if _lacks_the_deed(question, missing) else "veto")
    return score >= bar("sure") and margin >= least


def _lacks_the_deed(question: Question, missing: Sequence[str]) -> bool:
    """Asked who produced a song, the models would settle for who wrote it."""
    return "person" in question.wants and any(is_generic(t, question.language) for t in missing)
