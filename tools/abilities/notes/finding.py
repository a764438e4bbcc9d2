"""The few notes that are nearest to a question, in words and in meaning."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from heapq import nlargest

from sonia_tui.config import limits
from sonia_tui.tools.knowledge.terms import stem, stems_of
from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.provider.sources import Query

FOUND = 8
COMPARED = 300  # in meaning: those that share most words, and then the newest
_WORDS_WEIGHT = 0.6

_stems_of = lru_cache(maxsize=2 * limits.NOTES)(stems_of)


def likeliest(
    query: Query, notes: Sequence[str], classifier: Classifier | None
) -> list[tuple[int, str]]:
    """Each with its number."""
    asked = {stem(term, query.language) for term in query.terms}
    shared = [asked & _stems_of(note, query.language) for note in notes]
    counts = Counter(each for stems in shared for each in stems)
    weight = {each: math.log(1 + len(notes) / (1 + counts[each])) for each in asked}
    by_words = [sum(map(weight.__getitem__, stems)) / sum(weight.values()) for stems in shared]
    places = nlargest(COMPARED, range(len(notes)), key=lambda at: (by_words[at], at))
    texts = [notes[at] for at in places]
    by_meaning = (classifier and texts and classifier.likeness(query.question, texts)) or ()
    likeness = dict(zip(places, by_meaning, strict=False))
    best = nlargest(
        FOUND, places, key=lambda at: likeness.get(at, 0) + _WORDS_WEIGHT * by_words[at]
    )
    return [(at + 1, notes[at]) for at in best]
