"""Puts back what a recogniser leaves out that writes no punctuation or digits."""

import re

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.said import LONGEST_CHARACTERS
from sonia_tui.tools.reading.tokens import tokens_of
from sonia_tui.tools.words import folded, is_unpunctuated

_NUMBER_WORDS = 12


def with_a_comma(text: str, language: Language) -> str | None:
    """None if it has marks of its own, or no two clauses that plainly need one between."""
    if not _is_bare(text):
        return None
    for before in language_data(language, "grammar/common")["cuts"]["before_commas"]:
        if found := re.match(before, folded(text)):
            return f"{text[: found.end()]},{text[found.end() :]}"
    return None


def with_digits(text: str, language: Language) -> str | None:
    """None if it has marks or digits of its own, or no number. A lone "one" may be no number."""
    if not _is_bare(text) or re.search(r"\d", text):
        return None
    tokens, numbers = tokens_of(text), numbers_in(language)
    words, written, at, copied = [token.word for token in tokens], "", 0, 0
    while at < len(tokens):
        value, size = numbers.whole(words[at : at + _NUMBER_WORDS]) or (1, 1)
        if value != 1:
            written += f"{text[copied : tokens[at].start]}{value}"
            copied = tokens[at + size - 1].end
        at += size
    if not written:
        return None
    written += text[copied:]
    for spoken, usual in language_data(language, "grammar/common")["cuts"]["in_digits"]:
        written = re.sub(spoken, usual, written)
    return written


def _is_bare(text: str) -> bool:
    return len(text) <= LONGEST_CHARACTERS and is_unpunctuated(text)
