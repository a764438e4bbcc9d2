"""Sentences as unit vectors, in which those of like meaning lie close."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sonia_tui.engines.models.runtime import onnx_session, unusable

Vectors = NDArray[np.float32]

_TOKENS = 64
_BATCH = 32
# A recogniser's case and punctuation say little, and typed text often has none.
_KEPT = re.compile(r"[^\W_]+(?:'[^\W_]+)*|[+*/%=^-]")


class Embedding:
    def __init__(self, weights: Path, vocabulary: Path, threads: int = 1) -> None:
        from tokenizers import Tokenizer

        self._session = onnx_session(weights, threads)
        self._inputs = {each.name for each in self._session.get_inputs()}
        try:
            self._tokenizer = Tokenizer.from_file(str(vocabulary))
            self._tokenizer.enable_truncation(_TOKENS)
            self._tokenizer.no_padding()
            self.size = self._batch(["hello"]).shape[1]
        except Exception as error:  # neither library's errors share a base
            raise unusable(weights, error) from error

    def of(self, texts: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(texts), self.size), np.float32)
        order = sorted(range(len(texts)), key=lambda at: len(texts[at]))  # for less padding
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            vectors[batch] = self._batch([texts[at] for at in batch])
        return vectors

    def _batch(self, texts: Sequence[str]) -> Vectors:
        plain = (" ".join(_KEPT.findall(text.lower().replace("’", "'"))) for text in texts)
        rows = [self._tokenizer.encode(text).ids for text in plain]
        ids = np.zeros((len(rows), max(map(len, rows))), np.int64)
        mask = np.zeros_like(ids)
        for at, row in enumerate(rows):
            ids[at, : len(row)], mask[at, : len(row)] = row, 1
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        sums = (states * mask[..., None].astype(np.float32)).sum(axis=1)
        vectors: Vectors = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors
