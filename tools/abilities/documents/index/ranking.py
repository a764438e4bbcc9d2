"""The chunks that best fit some words.

FTS5's own ranking weighs every chunk that has any of the words, which is slow where one is common.
Here it only lists them. Those with the most telling words are then ranked by BM25.
"""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sonia_tui.tools.abilities.documents.index.database import Database, Hit
from sonia_tui.tools.abilities.documents.index.terms import IN_A_NAME, stems_of
from sonia_tui.tools.words import words_of

_MOST_WORDS = 16
# A word is common if it is in an eighth of the chunks, within these bounds.
_FEWEST_LISTED, _MOST_LISTED = 1_000, 20_000
_COMMON_WEIGHT = 1.0
_WEIGHED = 30
_NAME_WEIGHT = 0.5  # what a word adds by being in the title or a heading too
_SATURATION, _BY_LENGTH, _USUAL_LENGTH = 0.6, 0.5, 1_000  # BM25's k1 and b; characters of terms


def ranked(database: Database, terms: Sequence[str]) -> list[Hit]:
    words = words_of(" ".join(terms))[:_MOST_WORDS]
    joined = [first + second for first, second in pairwise(words)]  # "wi fi", "door bell"
    size, weights, lists, common = database.size(), dict[frozenset[str], float](), [], []
    most = min(max(size // 8, _FEWEST_LISTED), _MOST_LISTED)
    for stems in dict.fromkeys(map(stems_of, words + joined)):
        if not len(ids := _ids(database, [stems], most)):
            continue
        named = in_a_name(stems)
        weights[stems] = _rarity(len(ids), size) if len(ids) < most else _COMMON_WEIGHT
        weights[named] = weights[stems] * _NAME_WEIGHT
        lists.append((_ids(database, [named], most), weights[named]))
        if len(ids) < most:
            lists.append((ids, weights[stems]))
        else:
            common.append(stems)
    for count in range(len(common), 0, -1):  # common words count only together
        if len(ids := _ids(database, common[:count], _FEWEST_LISTED)):
            lists.append((ids, _COMMON_WEIGHT * count))
            break
    if not lists:
        return []
    ids, places = np.unique(np.concatenate([each for each, _ in lists]), return_inverse=True)
    scores = np.bincount(places, np.concatenate([np.full(len(each), w) for each, w in lists]))
    best = ids[np.argsort(scores, kind="stable")[-_WEIGHED:]]
    return sorted(database.hits(best.tolist()), key=lambda hit: -_score(hit.terms, weights))


def named_by(database: Database, words: Sequence[str], most: int) -> list[Hit]:
    """Those whose title, file name and headings have all of `words` between them."""
    ids = _ids(database, [in_a_name(stems_of(word)) for word in words[:_MOST_WORDS]], most)
    return database.hits(ids.tolist())


def in_a_name(stems: Collection[str]) -> frozenset[str]:
    return frozenset(IN_A_NAME + stem for stem in stems)


def _ids(database: Database, words: Sequence[Collection[str]], most: int) -> NDArray[np.int64]:
    return np.fromstring(database.having(words, most), np.int64, sep=",")


def _rarity(count: int, size: int) -> float:
    return math.log(1 + (max(size - count, 0) + 0.5) / (count + 0.5))


def _score(terms: str, weights: dict[frozenset[str], float]) -> float:
    spaced = f" {terms} "
    damping = _SATURATION * (1 - _BY_LENGTH + _BY_LENGTH * len(terms) / _USUAL_LENGTH)
    counts = ((max(spaced.count(f" {s} ") for s in stems), w) for stems, w in weights.items())
    return sum(weight * count / (count + damping) for count, weight in counts)
