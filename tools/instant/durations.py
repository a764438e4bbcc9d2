"""Finds numbers and lengths of time among words: "two and a half hours", "un'ora e un quarto"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sonia_tui.config.strings import Language
from sonia_tui.tools.instant.tokens import Token

DURATION = "0s"  # stands for a length of time in a grammar; no utterance yields this word


def _english_numbers() -> dict[str, int]:
    small = (
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
        "fifteen sixteen seventeen eighteen nineteen"
    )
    tens = "twenty thirty forty fifty sixty seventy eighty ninety"
    numbers = {word: value for value, word in enumerate(small.split())}
    for ten, word in enumerate(tens.split(), 2):
        numbers[word] = ten * 10
        numbers |= {f"{word} {small.split()[unit]}": ten * 10 + unit for unit in range(1, 10)}
    below_hundred = list(numbers.items())[1:]
    for hundreds, word in [(1, "a"), *enumerate(small.split()[1:10], 1)]:
        numbers[f"{word} hundred"] = hundreds * 100
        for rest, value in below_hundred:
            for joint in ("hundred", "hundred and"):
                numbers[f"{word} {joint} {rest}"] = hundreds * 100 + value
    return numbers


def _italian_numbers() -> dict[str, int]:
    small = (
        "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici "
        "quattordici quindici sedici diciassette diciotto diciannove"
    )
    tens = "venti trenta quaranta cinquanta sessanta settanta ottanta novanta"
    numbers = {word: value for value, word in enumerate(small.split())}
    for ten, word in enumerate(tens.split(), 2):
        numbers |= {word: ten * 10, word[:-1]: ten * 10, f"{word[:-1]}un": ten * 10 + 1}
        for value, unit in enumerate(small.split()[1:10], 1):
            stem = word[:-1] if unit[0] in "uo" else word
            numbers[stem + unit] = numbers[f"{word} {unit}"] = ten * 10 + value
    below_hundred = list(numbers.items())[1:]
    for hundreds, word in enumerate(["", *small.split()[2:10]], 1):
        numbers[f"{word}cento"] = hundreds * 100
        for rest, value in below_hundred:
            for joint in ("cento", "cento ", "cent"):
                numbers[f"{word}{joint}{rest}"] = hundreds * 100 + value
    return numbers


_NUMBERS = {"en": _english_numbers(), "it": _italian_numbers()}
_LONGEST_NUMBER_WORDS = 5
_THOUSANDS = {"en": r"[1-9]\d{0,2}(,\d{3})+", "it": r"[1-9]\d{0,2}(\.\d{3})+"}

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
        self._language = language
        self._meanings = {
            word: (letter, value)
            for letter, words in vocabulary.items()
            for word, value in words.items()
        }

    def number(self, words: str) -> float | None:
        if re.fullmatch(_THOUSANDS[self._language], words):
            words = re.sub("[.,]", "", words)
        if re.fullmatch(r"[0-9]{0,12}[.,]?[0-9]{1,12}", words):
            return float(words.replace(",", "."))
        return _NUMBERS[self._language].get(words)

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
        for size in range(len(words), 0, -1):
            if (value := self.number(" ".join(words[:size]))) is not None:
                return _Term("N", value, ahead[:size])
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
