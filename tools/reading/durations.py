"""Finds numbers and lengths of time among words: "two and a half hours", "un'ora e un quarto"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sonia_tui.config.languages import Language
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.tokens import Token

DURATION = "0s"  # stands for a length of time in a grammar; no utterance yields this word
_LONGEST_NUMBER_WORDS = 8

# Each word becomes one letter: Number, Article, Fraction, Unit, & "and", O "of", P "point",
# and D for a fraction in digits.
_PART = re.compile(
    r"(?:(?P<whole>N)(?:&|(?=[AD])))?(?P<times>[AN])?"  # two and a...
    r"(?P<fraction>[FD])O?A?(?P<unit>U)"  # ...half hours
    r"|(?P<amount>[AN])(?:P(?P<decimal>N))?(?P<its_unit>U)"  # an hour...
    r"(?:&(?P<more_times>[AN])?(?P<more>[FD])(?!O?A?U))?"  # ...and a half
)
_REMAINDER = re.compile(r"&?N(?![UFDP&])")  # "an hour twenty"


@dataclass(frozen=True)
class _Term:
    letter: str
    value: float
    tokens: Sequence[Token]


class Durations:
    def __init__(self, language: Language, vocabulary: Mapping[str, Mapping[str, float]]) -> None:
        """`vocabulary` gives, for each of the letters above, its words and their values."""
        self._numbers = numbers_in(language)
        self._meanings = {
            word: (letter, value)
            for letter, words in vocabulary.items()
            for word, value in words.items()
        }

    def number(self, words: str) -> float | None:
        parts = words.split()
        number = self._numbers.whole(parts)
        return float(number[0]) if number and number[1] == len(parts) else None

    def marked(self, tokens: list[Token]) -> list[Token]:
        """The same words, with each length of time as one token."""
        terms = self._terms(tokens)
        letters = "".join(term.letter for term in terms)
        result: list[Token] = []
        at = 0
        while at < len(terms):
            seconds, end = _length_at(terms, letters, at)
            if end > at:
                start, stop = terms[at].tokens[0].start, terms[end - 1].tokens[-1].end
                result.append(Token(DURATION, start, stop, round(seconds)))
            else:
                result += terms[at].tokens
            at = max(end, at + 1)
        return result

    def _terms(self, tokens: list[Token]) -> list[_Term]:
        terms = []
        at = 0
        while at < len(tokens):
            terms.append(self._term(tokens[at : at + _LONGEST_NUMBER_WORDS]))
            at += len(terms[-1].tokens)
        return terms

    def _term(self, ahead: list[Token]) -> _Term:
        words = [token.word for token in ahead]
        if number := self._numbers.whole(words):
            return _Term("N", float(number[0]), ahead[: number[1]])
        return _Term(*self._meanings.get(words[0], (".", 0)), ahead[:1])


def _length_at(terms: list[_Term], letters: str, start: int) -> tuple[float, int]:
    """The seconds and the end of the length at `start`. Its parts must get smaller."""
    total, unit, end = 0.0, float("inf"), start
    while part := _PART.match(letters, end + (end > start and letters[end : end + 1] == "&")):
        seconds, its_unit = _part_seconds(part, terms)
        if seconds >= unit:
            return total, end
        total, unit, end = total + seconds, its_unit, part.end()
    rest = _REMAINDER.match(letters, end)
    # Not 1, which ends "the five minute one".
    if rest and unit in (60, 3600) and 1 < (amount := terms[rest.end() - 1].value) < 60:
        return total + amount * unit / 60, rest.end()
    return total, end


def _part_seconds(part: re.Match[str], terms: list[_Term]) -> tuple[float, float]:
    def value(group: str, absent: float = 0) -> float:
        return terms[part.start(group)].value if part[group] else absent

    if part["unit"]:
        amount = value("whole") + value("times", 1) * value("fraction")
        return amount * value("unit"), value("unit")
    amount = value("amount") + float(f"0.{int(value('decimal'))}")
    amount += value("more_times", 1) * value("more")
    return amount * value("its_unit"), value("its_unit")
