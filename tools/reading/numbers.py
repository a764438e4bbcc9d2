"""Numbers in digits or in words, read and written as a language does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from sonia_tui.config.languages import Language, alternatives, language_data

_LONGEST_WORD = 60
_PLAIN_BELOW = Decimal(10) ** 21
_GROUPED_FROM = 10_000


@dataclass(frozen=True)
class _Count:
    """A number so far. Each part must be smaller than the last: "twenty twenty" is two numbers."""

    total: Decimal = Decimal(0)
    group: Decimal = Decimal(0)  # what the next thousand or million would multiply
    room: int = 100  # the next plain value must be below this
    scale: float = float("inf")

    def plus(self, value: int) -> "_Count | None":
        if value >= self.room or (not value and self != _Count()):
            return None
        return replace(self, group=self.group + value, room=10 if value >= 20 else 0)

    def times(self, scale: int) -> "_Count | None":
        if scale < 1000:
            group = (self.group or Decimal(1)) * scale
            return replace(self, group=group, room=100) if self.group < 100 else None
        total = self.total + (self.group or 1) * scale
        return _Count(total, scale=scale) if scale < self.scale else None


class Numbers:
    def __init__(self, language: Language) -> None:
        data, marks = language_data(language, "numbers"), language_data(language, "language")
        self.ordinals: dict[str, int] = data["ordinals"]
        self.fractions: dict[str, int] = data["fractions"]  # by their denominator
        self.suffixes = alternatives(data["ordinal_suffixes"])
        self._values: dict[str, int] = data["values"]
        self.scales: dict[str, int] = data["scales"]
        self._ones, self._joints, self._points, self._noughts = (
            alternatives(data[name]) for name in ("one", "joint", "point", "nought")
        )
        self._parts = sorted([*self._values, *self.scales, *self._ones], key=len, reverse=True)
        self._starts = tuple(self._parts)
        self._decimal_mark, self._thousands_mark = marks["decimal_mark"], marks["thousands_mark"]
        self._groups_digits = marks["groups_digits"]
        thousands, point = re.escape(self._thousands_mark), re.escape(self._decimal_mark)
        self._grouped = re.compile(rf"[1-9]\d{{0,2}}({thousands}\d{{3}})+({point}\d+)?")

    def digits(self, word: str) -> Decimal | None:
        if self._grouped.fullmatch(word):
            word = word.replace(self._thousands_mark, "")
        if re.fullmatch(r"[0-9]{0,30}[.,]?[0-9]{1,30}", word):
            return Decimal(word.replace(",", "."))
        return None

    def whole(self, words: Sequence[str]) -> tuple[Decimal, int] | None:
        """The longest number that the words start with, and how many words it takes."""
        count: _Count | None = _Count()
        found = before_joint = None
        for at, word in enumerate(words):
            assert count
            following = words[at + 1] if at + 1 < len(words) else ""
            if at == 0 and (value := self.digits(word)) is not None:
                count = _Count(group=value, room=0)
            elif at == 0 and word in self._ones and following in self.scales:
                continue
            elif word in self._joints and found and count.room == 100:
                before_joint = found
                continue
            elif not (count := self._joined(count, word)):
                # "Two hundred and three hundred" does not start with 203.
                return before_joint if word in self.scales and before_joint else found
            found = count.total + count.group, at + 1
        return found

    def decimal(self, words: Sequence[str]) -> tuple[Decimal, int] | None:
        """As `whole`, with "point one four" too."""
        value, size = self.whole(words) or (Decimal(0), 0)
        places, end = "", size + 1
        if size < len(words) and words[size] in self._points:
            while rest := words[end:]:
                if rest[0] in self._noughts:
                    places, end = f"{places}0", end + 1
                elif rest[0].isdecimal():
                    places, end = places + rest[0], end + 1
                elif rest[0] not in self.scales and (part := self.whole(rest[:1])):
                    value_of, length = (self.whole(rest[:2]) if part[0] >= 20 else None) or part
                    places, end = places + str(int(value_of)), end + length
                else:
                    break
        if not places:
            return (value, size) if size else None
        value += Decimal(f"0.{places}")
        if end < len(words) and words[end] in self.scales:
            return value * self.scales[words[end]], end + 1
        return value, end

    def written(self, value: Decimal, places: int, least_digits: int) -> str:
        """Rounded to so many places, but keeping so many significant digits."""
        if value and not 1 / _PLAIN_BELOW < abs(value) < _PLAIN_BELOW:
            return f"{value:.{least_digits}e}".replace(".", self._decimal_mark)
        places = max(places, least_digits - 1 - value.adjusted()) if value else 0
        is_grouped = self._groups_digits and abs(value) >= _GROUPED_FROM
        whole, _, rest = f"{value + 0:{',' * is_grouped}.{places}f}".partition(".")
        whole = whole.replace(",", self._thousands_mark)
        return f"{whole}{self._decimal_mark}{rest}" if (rest := rest.rstrip("0")) else whole

    def _joined(self, count: _Count, word: str) -> _Count | None:
        parts = self._split(word) if len(word) < _LONGEST_WORD and word not in self._ones else None
        result: _Count | None = count if parts else None
        for part in parts or ():
            if result and part in self.scales:
                result = result.times(self.scales[part])
            elif result:
                result = result.plus(self._values.get(part, 1))
        return result

    def _split(self, word: str) -> list[str] | None:
        """Some languages write a number as one word: "duemilaventuno"."""
        if word in self._values or word in self.scales:
            return [word]
        for part in self._parts if word.startswith(self._starts) else ():
            if part == word and len(part) > 1:
                return [part]
            if len(part) > 2 and word.startswith(part) and (rest := self._split(word[len(part) :])):
                return [part, *rest]
        return None


@cache
def numbers_in(language: Language) -> Numbers:
    return Numbers(language)
