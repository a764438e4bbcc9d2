"""Turns words into numbers and the symbols of a vocabulary, for sums and measures."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.said import grammar_words

_WORD = re.compile(
    r"(?:(?<![\w.])\.|(?<!\S),)?[0-9]+(?:[.,][0-9]+)*|[^\W\d_²³½¼¾⅓⅔]+|\*\*|[^\w\s.,?'’\":;]|\S"
)
_SILENT = re.compile(
    r"(?<=[^\W\d])-(?=[^\W\d])|(?<=\d)-(?=[^\W\d])|(?<=[^\W\d])!|(?<=\d)(?:st|nd|rd|th)\b"
)
_VULGAR = {"½": (1, 2), "¼": (1, 4), "¾": (3, 4), "⅓": (1, 3), "⅔": (2, 3)}
_PUNCTUATION = frozenset(".,?'’\":;“”")
_MINUS_SIGNS = str.maketrans("−–‒", "---")
# "100 200 300" may be three numbers, but not "12 500" or "100 000".
_SPACED_DIGITS = re.compile(r"(?<![\d.,/])(?:\d\d?|\d{3}(?=\s0))(?:\s\d{3})+(?![\d/])")
_LONGEST_PHRASE = 7
_NUMBER_WORDS = 24


class Vocabulary:
    """`symbols` gives each symbol's phrases. Those of "" are passed over, as courtesies are."""

    def __init__(
        self, language: Language, symbols: Mapping[str, str], as_written: Mapping[str, str]
    ) -> None:
        """`as_written` gives the words for short forms whose case counts, such as "Mb"."""
        self._as_written = as_written
        forms = "|".join(map(re.escape, sorted(as_written, key=len, reverse=True)))
        self._written = re.compile(rf"(?<![^\W\d])(?<!['’])(?:{forms})(?![\w'’])")
        self._numbers = numbers_in(language)
        data = language_data(language, "numbers")
        self._articles, self._joints = alternatives(data["one"]), alternatives(data["joint"])
        self._elided = re.compile(rf"(?i)\b(?:{data['elided']})['’](?=\w)")
        self._of = tuple(data["durations"]["O"])
        courtesies = (*grammar_words(language, "openers"), *grammar_words(language, "closers"))
        self._meanings = dict.fromkeys(courtesies, "")
        for symbol, phrases in symbols.items():
            self._meanings |= {" ".join(_words(each)): symbol for each in alternatives(phrases)}

    def unknown_in(self, text: str) -> set[str]:
        return {each[1:] for each in self.read(text) if isinstance(each, str) and each[0] == "?"}

    def read(self, text: str) -> list[Decimal | str]:
        """A word that it does not know comes out as "?" and the word."""
        text = self._elided.sub("", text)
        text = _SPACED_DIGITS.sub(lambda found: "".join(found[0].split()), text)
        text = self._written.sub(lambda found: f" {self._as_written[found[0]]} ", text)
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
        """As `_mixed`, or so many of a scale: "half a million", "two and a half dozen"."""
        if not (found := self._mixed(words)):
            return None
        value, size = found
        for at in range(size, min(size + 3, len(words)) if value % 1 else 0):
            if words[at] in self._numbers.scales and (whole := self._numbers.whole(words[at:])):
                return (value * whole[0]).normalize() + 0, at + whole[1]
            if words[at] not in (*self._articles, *self._of):
                break
        return found

    def _mixed(self, words: Sequence[str]) -> tuple[Decimal, int] | None:
        """A number, a fraction, or both: "two and a half", "1 1/2", "a million and a half"."""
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
            scale = self._numbers.scales.get(words[size - 1], 1)
            return value + more[0] * (1 if scale == 100 else scale), size + is_joined + more[1]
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
    apart = unicodedata.normalize("NFD", text.lower().translate(_MINUS_SIGNS))
    plain = _SILENT.sub(" ", "".join(c for c in apart if not unicodedata.combining(c)))
    return [word for word in _WORD.findall(plain) if word not in _PUNCTUATION]
