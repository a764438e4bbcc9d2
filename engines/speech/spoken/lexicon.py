"""A language's spoken.toml, with what its other files already say."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from sonia_tui.config.languages import Language, alternatives, language_data, words_in

RANGE = "‥"  # stands for a dash that was found to join the two ends of a range

_MACROS = {
    "start": r"(?<!\w)(?<!\d[.,:/])",
    "end": r"(?!\w|[.,:/]\d)",
    "number": r"\d++(?:[.,]\d++)*+",
    "dash": r" ?[-–—] ?",
    "hour": r"[01]?\d|2[0-4]",
    "sixty": r"[0-5]\d",
    "day": r"3[01]|[12]\d|0?[1-9]",
    "twelve": r"1[0-2]|0?[1-9]",
}


class Lexicon:
    def __init__(self, language: Language) -> None:
        self.data: dict[str, Any] = language_data(language, "spoken")
        self.words: dict[str, str] = self.data["words"]
        self.decimal_mark: str = language_data(language, "language")["decimal_mark"]
        self.months: list[str] = language_data(language, "strings/clock")["months"].split()
        self.weekdays: list[str] = language_data(language, "strings/clock")["weekdays"].split()
        self.units, self.scales, self.money, self.per = map(
            self._table, ("units", "scales", "money", "per")
        )
        small = words_in(language, "phrase_openers") + words_in(language, "leaning")
        self._macros: dict[str, str] = {
            **_MACROS,
            "month_name": any_of(self.months),
            "weekday": any_of(self.weekdays),
            "small_word": any_of(small),
            "unit": any_of(self.units),
            "currency": any_of(self.money),
            "scale": any_of(self.scales),
            **self.data["macros"],
        }

    def compile(self, pattern: str) -> re.Pattern[str]:
        return re.compile(self._expanded(pattern))

    def _expanded(self, pattern: str) -> str:
        def macro(name: re.Match[str]) -> str:
            return f"(?:{self._expanded('|'.join(self._macros[name[1]].splitlines()))})"

        return re.sub(r"@([a-z_]+)", macro, pattern)

    def _table(self, name: str) -> dict[str, tuple[str, ...]]:
        rows = self.data[name].items()
        return {key: alternatives(said) for keys, said in rows for key in alternatives(keys)}


@cache
def lexicon(language: Language) -> Lexicon:
    return Lexicon(language)


def any_of(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
