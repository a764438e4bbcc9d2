"""Turns words into numbers and the symbols of a vocabulary, for sums and measures."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.said import grammar_words

_WORD = re.compile(
    r"(?:(?<![\w.])\.)?[0-9]+(?:[.,][0-9]+)*|[^\W\d_²³½¼¾⅓⅔]+|\*\*|[^\w\s.,?'’\":;]|\S"
)
_VULGAR = {"½": (1, 2), "¼": (1, 4), "¾": (3, 4), "⅓": (1, 3), "⅔": (2, 3)}
_PUNCTUATION = frozenset(".,?'’\":;“”")
_LONGEST_PHRASE = 7
_NUMBER_WORDS = 24


class Vocabulary:
    """`symbols` gives each symbol's phrases. Those of "" are passed over, as courtesies are."""

    def __init__(self, language: Language, symbols: Mapping[str, str]) -> None:
        self._numbers = numbers_in(language)
        data = language_data(language, "numbers")
        self._articles, self._joints = alternatives(data["one"]), alternatives(data["joint"])
        courtesies = (*grammar_words(language, "openers"), *grammar_words(language, "closers"))
        self._meanings = dict.fromkeys(courtesies, "")
        for symbol, phrases in symbols.items():
            self._meanings |= {" ".join(_words(each)): symbol for each in alternatives(phrases)}

    def read(self, text: str) -> list[Decimal | str]:
        """A word that it does not know comes out as "?" and the word."""
        words, found, at = _words(text), list[Decimal | str](), 0
        while at < len(words):
            ahead = words[at : at + _NUMBER_WORDS]
            symbol, size = self._phrase(ahead)
            amount = self._amount(ahead)
            is_exponent = found[-1:] == ["^"] or self._phrase(ahead[1:] or ["?"])[0] == "^"
            if is_exponent and not size and ahead[0] in self._numbers.ordinals:
                amount = Decimal(self._numbers.ordinals[ahead[0]]), 1
            if amount and amount[1] > size:
                found.append(amount[0])
                size = amount[1]
            elif symbol:
                found.append(symbol)
            at += size or 1
        return found

    def _phrase(self, words: Sequence[str]) -> tuple[str, int]:
        for size in range(min(len(words), _LONGEST_PHRASE), 0, -1):
            if (symbol := self._meanings.get(" ".join(words[:size]))) is not None:
                return symbol, size
        return f"?{words[0]}", 0

    def _amount(self, words: Sequence[str]) -> tuple[Decimal, int] | None:
        """A number, a fraction, or both: "two and a half", "1 1/2"."""
        if fraction := self._fraction(words):
            return fraction
        if not (number := self._numbers.decimal(words)):
            return None
        value, size = number
        rest = words[size:]
        is_joined = bool(rest) and rest[0] in self._joints
        more = self._fraction(rest[is_joined:], in_digits=True)
        is_glued = more and not is_joined and (rest[0] in _VULGAR or rest[1:2] == ["/"])
        if more and more[0] < 1 and (is_joined or is_glued):
            return value + more[0], size + is_joined + more[1]
        return number

    def _fraction(
        self, words: Sequence[str], in_digits: bool = False
    ) -> tuple[Decimal, int] | None:
        if not words:
            return None
        if words[0] in _VULGAR:
            return Decimal(_VULGAR[words[0]][0]) / _VULGAR[words[0]][1], 1
        if in_digits and re.fullmatch(r"[0-9] / [1-9][0-9]?", " ".join(words[:3])):
            return Decimal(words[0]) / Decimal(words[2]), 3
        one = (Decimal(1), int(words[0] in self._articles))
        count, size = self._numbers.whole(words) or one
        if size < len(words) and (parts := self._numbers.fractions.get(words[size])):
            return count / parts, size + 1
        return None


def _words(text: str) -> list[str]:
    plain = "".join(
        c for c in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(c)
    )
    plain = re.sub(
        r"(?<=[^\W\d])-(?=[^\W\d])|(?<=\d)-(?=[^\W\d])|(?<=[^\W\d])!|(?<=\d)(?:st|nd|rd|th)\b",
        " ",
        plain,
    )
    return [word for word in _WORD.findall(plain) if word not in _PUNCTUATION]
