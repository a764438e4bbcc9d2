"""An utterance in any wording, searched with the `[loose]` patterns of an ability's grammar.

The patterns are regular expressions over the words that sentences are matched on, in which
`@name` stands for another pattern. One that finds a value has it in its group `it`.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import groupby
from typing import Any

from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language, alternatives, language_data
from sonia_tui.tools.reading.durations import DURATION
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.pieces import is_inside, pieces_in
from sonia_tui.tools.reading.said import Phrase, Said, durations_in
from sonia_tui.tools.reading.when import Piece
from sonia_tui.tools.words import words_of

_NUMBER_WORDS = 8
_LISTS = ("filler", "small_talk", "turning")  # of words, where the rest of [loose] is patterns


class Wording:
    def __init__(self, said: Said, ability: str = "common") -> None:
        self.said, self.language, self._ability = said, said.language, ability
        self.words = [token.word for token in said.tokens]
        self._line = " ".join(self.words)

    @property
    def text(self) -> str:
        """As it was said, less the courtesies."""
        return self.whole.text if self.words else ""

    @property
    def whole(self) -> Phrase:
        return self.between(0, len(self.words))

    @property
    def lengths(self) -> list[int]:
        return [token.seconds or 0 for token in self.said.tokens if token.word == DURATION]

    def knows(self, name: str) -> bool:
        return name in _table(self._ability, self.language)

    def has(self, name: str) -> bool:
        return any(each.search(self._line) for each in self._patterns(name))

    def phrases(self, name: str) -> Iterator[Phrase]:
        """The values that those patterns find, the first pattern's first."""
        return (value for _, value in self.finds(name) if value.span)

    def finds(self, name: str) -> Iterator[tuple[Phrase, Phrase]]:
        """Each whole match, and its value, which may have no words."""
        for pattern in self._patterns(name):
            for found in pattern.finditer(self._line):
                value = found.span("it") if found.groupdict().get("it") else (0, 0)
                yield self._phrase(*found.span()), self._phrase(*value)

    def numbers(self) -> list[tuple[float, Phrase]]:
        """Those that are not part of a length of time."""
        found, at = [], 0
        while at < len(self.words):
            number = numbers_in(self.language).decimal(self.words[at : at + _NUMBER_WORDS])
            if number:
                found.append((float(number[0]), self.between(at, at + number[1])))
            at += number[1] if number else 1
        return found

    def number(self, name: str) -> float | None:
        """The first that starts or ends where that pattern has its value."""
        numbers = self.numbers()
        places = (phrase.span.start for phrase in self.phrases(name))
        return next((n for at in places for n, phrase in numbers if at in phrase.span), None)

    def wholes(self, name: str) -> list[Phrase]:
        """Each whole match of those patterns."""
        return [whole for whole, _ in self.finds(name)]

    def between(self, start: int, stop: int) -> Phrase:
        """Of the words from one place up to another."""
        return Phrase(self.said, range(start, stop))

    def times(self, today: date) -> list[Piece]:
        return pieces_in(self.said.plain, self.said.text, self.language, today)

    def without_times(self, pieces: Iterable[Piece]) -> "Wording":
        pieces = list(pieces)
        rest = [token for token in self.said.plain if not is_inside(token, pieces)]
        tokens = tuple(durations_in(self.language).marked(rest))
        return Wording(replace(self.said, plain=tuple(rest), tokens=tokens), self._ability)

    def is_filler(self, word: str, intent: str, spare: Container[str] = ()) -> bool:
        """A word that only tells the intent is one too, but never one that turns the meaning."""
        if word in _listed("common", self.language, "turning"):
            return False
        cues = self._patterns(intent) if self.knows(intent) else ()
        lists = [_listed(self._ability, self.language, kind) for kind in _LISTS]
        is_listed = word in spare or any(word in each for each in lists)
        return is_listed or any(cue.fullmatch(word) for cue in cues)

    def runs(self, within: Phrase | None = None, skip: Sequence[int] = ()) -> list[Phrase]:
        """Each stretch of words that are neither filler nor the ability's own."""
        filler = _listed(self._ability, self.language, "filler")
        filler |= _listed("common", self.language, "turning")

        def tells(at: int) -> bool:
            return self.words[at] not in filler and at not in skip

        groups = (list(ats) for told, ats in groupby((within or self.whole).span, tells) if told)
        return [self.between(ats[0], ats[-1] + 1) for ats in groups]

    def core(self, phrase: Phrase) -> Phrase | None:
        """Less the filler at both ends."""
        runs = self.runs(phrase)
        return self.between(runs[0].span.start, runs[-1].span.stop) if runs else None

    def _patterns(self, name: str) -> Sequence[re.Pattern[str]]:
        return patterns_of(self._ability, self.language, name)

    def _phrase(self, start: int, end: int) -> Phrase:
        first = len(self._line[:start].split())
        return self.between(first, first + len(self._line[start:end].split()))


@cache
def patterns_of(ability: str, language: Language, name: str) -> Sequence[re.Pattern[str]]:
    table = _table(ability, language)

    def expanded(form: str) -> str:
        form = "|".join(form.strip().splitlines())
        return re.sub(r"@(\w+)", lambda other: f"(?:{expanded(str(table[other[1]]))})", form)

    forms = [forms] if isinstance(forms := table[name], str) else forms
    return [re.compile(rf"(?<!\S)(?:{expanded(form)})(?!\S)") for form in forms]


def is_said(ability: str, name: str, text: str, language: Language) -> bool:
    """Whether that pattern is found among the bare words of a text, courtesies and all."""
    line = " ".join(words_of(text))
    return any(each.search(line) for each in patterns_of(ability, language, name))


def compile_all(ability: str, language: Language) -> None:
    for name in _loose(ability, language).keys() - {*_LISTS}:
        patterns_of(ability, language, name)


@cache
def _table(ability: str, language: Language) -> dict[str, str | list[str]]:
    tables = (_loose(each, language) for each in ("common", ability))
    return {name: forms for table in tables for name, forms in table.items()}


@cache
def _listed(ability: str, language: Language, kind: str) -> frozenset[str]:
    tables = (_loose(each, language) for each in ("common", ability))
    return frozenset(word for table in tables for word in alternatives(table.get(kind, "")))


def _loose(ability: str, language: Language) -> dict[str, Any]:
    """A plug-in's reader may ask for a pattern in a language that the plug-in lacks."""
    own, english = (language_data(x, f"grammar/{ability}") for x in (language, DEFAULT_LANGUAGE))
    return dict((own or english).get("loose", {}))
