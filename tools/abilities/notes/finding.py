"""The few notes that are nearest to a question, in words and in meaning."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from heapq import nlargest

from sonia_tui.config import limits
from sonia_tui.config.languages import Language
from sonia_tui.tools.knowledge.terms import stem, stems_of, terms_of
from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.provider.sources import Query

_FOUND = 8
_NEWEST, _MOST_ALIKE = 300, 24  # of so many each, the meaning is compared
_WORDS_WEIGHT = 0.6
_PLAINLY_NEAR = 0.5

_stems_of_note = lru_cache(maxsize=2 * limits.NOTES)(stems_of)


def likeliest(
    query: Query, notes: Sequence[str], classifier: Classifier | None
) -> list[tuple[int, str]]:
    """Each with its number."""
    asked = {stem(term, query.language) for term in query.terms}
    shared = [asked & _stems_of_note(note, query.language) for note in notes]
    counts = Counter(each for stems in shared for each in stems)
    weight = {each: math.log(1 + len(notes) / (1 + counts[each])) for each in asked}
    by_words = [sum(map(weight.__getitem__, stems)) / sum(weight.values()) for stems in shared]
    alike = nlargest(_MOST_ALIKE, range(len(notes)), key=lambda at: (by_words[at], at))
    places = [*dict.fromkeys([*alike, *range(len(notes))[::-1][:_NEWEST]])]
    texts = [notes[at] for at in places]
    by_meaning = (classifier and texts and classifier.likeness(query.question, texts)) or ()
    likeness = dict(zip(places, by_meaning, strict=False))
    near = {at: likeness.get(at, 0) + _WORDS_WEIGHT * by_words[at] for at in places}
    # Among many that are alike, the newest must not be missed.
    best = [*dict.fromkeys([*places[:1], *nlargest(_FOUND, places, key=near.__getitem__)])][:_FOUND]
    return [(at + 1, notes[at]) for at in best]


def on_the_subject(
    subject: str, notes: Sequence[str], language: Language, classifier: Classifier | None
) -> list[tuple[int, str]]:
    """Those with every word of it in some form, or else the one that is plainly nearest."""
    asked = stems_of(subject, language)
    query = Query(subject, language, terms_of(subject, language))
    found = likeliest(query, notes, classifier) if asked else []
    if whole := sorted(each for each in found if asked <= stems_of(each[1], language)):
        return whole
    partly = [each for each in found[:1] if asked & stems_of(each[1], language)]
    likeness = classifier.likeness(subject, [partly[0][1]]) if classifier and partly else ()
    return partly if sum(likeness) >= _PLAINLY_NEAR else []
