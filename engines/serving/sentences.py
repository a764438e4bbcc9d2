"""Cuts a model's text into sentences as it comes."""

import re
from collections.abc import Iterable, Iterator

_SENTENCE = re.compile(r".*?(?:[.!?…]+[\"”')]*(?=\s)|\n)", re.DOTALL)
_SENTENCE_END = re.compile(r"[.!?…][\"”')]*$")


def sentences(pieces: Iterable[str]) -> Iterator[str]:
    """Words after the last mark were cut off, and are left out."""
    text = ""
    for piece in pieces:
        text += piece
        while found := _SENTENCE.match(text):
            yield found[0]
            text = text[found.end() :]
    if _SENTENCE_END.search(text := re.sub(r"[^\w.!?…\"”')]+$", "", text)):
        yield text
