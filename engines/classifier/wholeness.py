"""Whether some words are a whole sentence, or the beginning of one.

A logistic regression on their embedding and last two words. It learns from the examples, and from
the same examples cut short.
"""

import zlib
from collections.abc import Sequence

import numpy as np

from sonia_tui.engines.classifier import heads
from sonia_tui.engines.classifier.embedding import Embedding, Vectors
from sonia_tui.tools.words import words_of

_BUCKETS = 2048
_LINES = 6000  # each costs one more embedding, at the first start
_ENDING_WEIGHT = 0.2  # beside the embedding's numbers, which are small


def fitted(embedding: Embedding, texts: Sequence[str], vectors: Vectors) -> Vectors:
    """`vectors` are those of the `texts`."""

    def batch(rows: heads.Places) -> tuple[Vectors, heads.Places]:
        return np.stack([_features(lines[row], every[row]) for row in rows]), np.arange(size)

    random, known = np.random.default_rng(0), {tuple(words_of(text)) for text in texts}
    chosen = random.permutation(len(texts))[:_LINES]
    longer = (words for at in chosen if len(words := texts[at].split()) > 1)
    starts = (" ".join(words[: random.integers(1, len(words))]) for words in longer)
    cut = [start for start in starts if tuple(words_of(start)) not in known]
    lines, size = [*cut, *(texts[at] for at in chosen)], embedding.size + _BUCKETS
    every = np.concatenate([embedding.of(cut), vectors[chosen]])
    weights = heads.fit(batch, size, np.repeat([0, 1], [len(cut), len(chosen)]), passes=8, rate=3)
    return weights[:, 1] - weights[:, 0]


def log_odds(weights: Vectors, text: str, vector: Vectors) -> float:
    return float(_features(text, vector) @ weights)


def _features(text: str, vector: Vectors) -> Vectors:
    before, last = ["", "", *("0" if word.isdigit() else word for word in words_of(text))][-2:]
    ending = np.zeros(_BUCKETS, np.float32)
    for gram in ("", f"{last}$", f"{before} ", f"-{last[-2:]}"):
        ending[zlib.crc32(gram.encode()) % _BUCKETS] = _ENDING_WEIGHT
    return np.concatenate([vector, ending])
