"""Two logistic regressions over the intents: one on a text's letters, one on its meaning.

They are fitted apart and their scores averaged, which did as well as one joint fit, and lets the
first serve alone where the embedding cannot be had.
"""

import re
import zlib
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sonia_tui.engines.classifier.embedding import Vectors
from sonia_tui.tools.words import words_of

Places = NDArray[np.int64]
Head = dict[str, Vectors]

VERSION = 4  # of the features and the fit
_BUCKETS = 1 << 15
_GRAMS = (3, 4, 5)
_BATCH = 64
_INT8_SCALE = 400  # no number of a unit vector is much over 0.3
_VOTE_WIDTH = 0.03  # of cosine, over which an example's vote falls by a factor of e
_UNLIKE = 0.6  # the cosine at which an example counts for as much as there being none


def fit_letters(texts: Sequence[str], answers: Places) -> Head:
    found = [_features(text) for text in texts]
    counts = np.bincount(np.concatenate(found), minlength=_BUCKETS)
    rarity = (np.log((1 + len(texts)) / (1 + counts)) + 1).astype(np.float32)
    values = [_weighted(each, rarity) for each in found]

    def batch(rows: Places) -> tuple[Vectors, Places]:
        used, columns = np.unique(np.concatenate([found[r] for r in rows]), return_inverse=True)
        inputs = np.zeros((len(rows), len(used)), np.float32)
        lines = np.repeat(np.arange(len(rows)), [len(found[r]) for r in rows])
        inputs[lines, columns] = np.concatenate([values[r] for r in rows])
        return inputs, used

    return {"weights": fit(batch, _BUCKETS, answers, passes=4, rate=6), "rarity": rarity}


def fit_meaning(vectors: Vectors, answers: Places) -> Head:
    every = np.arange(vectors.shape[1])
    return {"weights": fit(lambda rows: (vectors[rows], every), len(every), answers, 5, 10)}


def kept_examples(vectors: Vectors, answers: Places) -> dict[str, NDArray[np.integer]]:
    rounded = np.clip(np.round(vectors * _INT8_SCALE), -127, 127)
    return {"examples": rounded.astype(np.int8), "answers": answers}


def votes(head: Head, vector: Vectors) -> Vectors:
    """Each intent's share of the nearest examples. Where none is near, they add up to little."""
    cosines = np.einsum("ij,j->i", head["examples"], vector) / _INT8_SCALE  # BLAS would spin
    weights = softmax(np.append(cosines, _UNLIKE) / _VOTE_WIDTH)
    shares = np.bincount(head["answers"].astype(int), weights[:-1])
    return shares.astype(np.float32)


def letter_scores(head: Head, text: str) -> Vectors:
    found = _features(text)
    scores: Vectors = _weighted(found, head["rarity"]) @ head["weights"][found]
    return scores


def softmax(scores: Vectors) -> Vectors:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Vectors = powers / powers.sum(axis=-1, keepdims=True)
    return shares


def fit(
    batch: Callable[[Places], tuple[Vectors, Places]], size: int, answers: Places, passes: int,
    rate: float,
) -> Vectors:  # fmt: skip
    """AdaGrad on the rows that a batch touches. Stopping early is all the regularising there is."""
    weights = np.zeros((size, answers.max() + 1), np.float32)
    seen, random = np.ones(size, np.float32), np.random.default_rng(0)
    for _ in range(passes):
        for rows in np.array_split(random.permutation(len(answers)), len(answers) // _BATCH + 1):
            inputs, used = batch(rows)
            errors = softmax(inputs @ weights[used])
            errors[np.arange(len(rows)), answers[rows]] -= 1
            slopes = inputs.T @ errors
            seen[used] += (slopes * slopes).sum(axis=1)
            weights[used] -= rate * slopes / np.sqrt(seen[used])[:, None]
    return weights


def _features(text: str) -> Places:
    """The hashes of its words, its pairs of words, and the runs of letters inside each word."""
    words = words_of(re.sub(r"\d+", "0", text))
    grams = [f"{first} {second}" for first, second in pairwise(["^", *words, "$"])]
    for word in (f"<{word[:30]}>" for word in words):
        grams += [
            f"#{word}",
            *(word[at : at + n] for n in _GRAMS for at in range(len(word) - n + 1)),
        ]
    return np.unique([zlib.crc32(gram.encode()) % _BUCKETS for gram in grams])


def _weighted(found: Places, rarity: Vectors) -> Vectors:
    values: Vectors = rarity[found] / np.linalg.norm(rarity[found])
    return values
