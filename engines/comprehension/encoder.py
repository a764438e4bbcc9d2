"""A converted BERT or RoBERTa model, run on a question and a text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sonia_tui.engines.models.runtime import onnx_session, unusable
from sonia_tui.tools.provider.comprehension import Span

_TOKENS = 160
_SPAN_TOKENS = 40


@dataclass(frozen=True)
class _Pair:
    ids: Sequence[int]
    kinds: Sequence[int]
    offsets: Sequence[tuple[int, int]] = ()  # in the text; (0, 0) for the other tokens


class Encoder:
    def __init__(self, folder: Path, vocabulary: Path) -> None:
        self._session = onnx_session(folder / "model.onnx", threads=1)
        self._words = folder / "word.npy"
        try:
            self._places = np.load(folder / "position.npy")
            self._kinds = np.load(folder / "token_type.npy")
            self._pair = (_by_json if vocabulary.suffix == ".json" else _by_pieces)(vocabulary)
            self._run(self._pair("Ready?", "Yes."))
        except Exception as error:  # the libraries' errors share no base
            raise unusable(folder, error) from error

    def score(self, question: str, text: str) -> float:
        return float(self._run(self._pair(question, text))[0, 0])

    def span(self, question: str, context: str, text: str) -> Span:
        pair = self._pair(question, whole := context + text)
        starts, ends = self._run(pair).T
        inside = np.array([end > len(context) for _, end in pair.offsets])
        is_span = np.triu(np.tril(inside[:, None] & inside, _SPAN_TOKENS))
        scores = np.where(is_span, starts[:, None] + ends, -np.inf)
        first, last = divmod(int(scores.argmax()), len(scores))
        margin = float(scores[first, last] - starts[0] - ends[0])  # the first token means "none"
        return Span(whole[pair.offsets[first][0] : pair.offsets[last][1]].strip(), margin)

    def _run(self, pair: _Pair) -> NDArray[np.float32]:
        words = np.load(self._words, mmap_mode="r")  # kept open, it would all end up in memory
        tokens = words[pair.ids].astype(np.float32) + self._places[: len(pair.ids)]
        tokens += self._kinds[pair.kinds]
        output: NDArray[np.float32] = self._session.run(None, {"tokens": tokens[None]})[0][0]
        return output


def _by_json(path: Path) -> Callable[[str, str], _Pair]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.enable_truncation(_TOKENS)
    tokenizer.no_padding()

    def pair(question: str, text: str) -> _Pair:
        found = tokenizer.encode(question, text)
        parts = zip(found.offsets, found.sequence_ids, strict=True)
        return _Pair(found.ids, found.type_ids, [at if part else (0, 0) for at, part in parts])

    return pair


def _by_pieces(path: Path) -> Callable[[str, str], _Pair]:
    """XLM-R's vocabulary takes 250 MB in `tokenizers`, and a sixth of that here."""
    from sentencepiece import SentencePieceProcessor

    pieces, start, end, unknown = SentencePieceProcessor(str(path)), 0, 2, 3

    def pair(question: str, text: str) -> _Pair:
        asked, told = (
            [id + 1 if id else unknown for id in pieces.encode(x)] for x in (question, text)
        )
        ids = [*[start, *asked, end, end, *told][: _TOKENS - 1], end]
        return _Pair(ids, [0] * len(ids))

    return pair
