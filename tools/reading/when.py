"""The one reader of spoken dates: finds what an utterance says about a day, a time or a repeat.

A language's dates.toml gives the forms. Their named groups are what this module understands.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from datetime import date, timedelta
from functools import cache
from typing import Any

from dateutil.easter import easter

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.tools.instant.durations import DURATION
from sonia_tui.tools.instant.tokens import Token
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.said import durations_in

_DAY_SECONDS = 86_400
_DAYS = "0d"  # a length that was said in days or weeks, which follow the calendar
_NUMBER_WORDS = 6
_LONGEST_SECONDS = 200 * 365 * _DAY_SECONDS


@dataclass(frozen=True)
class Clock:
    hour: int
    minute: int = 0  # negative for "ten to six"
    half: str = ""  # "am" or "pm"
    is_literal: bool = False  # "07:30", "noon": no other half of the day can be meant
    ends_day: bool = False  # "midnight"


@dataclass(frozen=True)
class Repeat:
    unit: str  # second, day, week, month or year
    step: int = 1
    weekdays: tuple[int, ...] = ()


@dataclass(frozen=True)
class When:
    """What was said, and None for what was not."""

    clock: Clock | None = None
    part: str | None = None  # morning, afternoon, evening or night
    days: tuple[date, ...] | None = None  # each reading, the likeliest first; () for no such day
    weekday: tuple[int, str] | None = None  # and "next", "last" or ""
    shift: tuple[int, int] | None = None  # months and days, from the day or else from today
    week: int | None = None  # 1 for "next week"
    seconds: int | None = None  # from now
    repeat: Repeat | None = None
    zone: str | None = None

    @property
    def given(self) -> set[str]:
        return {each.name for each in fields(self) if getattr(self, each.name) is not None}

    def __or__(self, other: "When") -> "When":
        return replace(self, **{name: getattr(other, name) for name in other.given})


@dataclass(frozen=True)
class Piece:
    """One phrase of an utterance. With nothing given, it is the "and" between two."""

    when: When
    start: int  # in characters
    end: int
    is_weak: bool  # a time only where one is expected, as a bare "7" is


def pieces_in(tokens: Sequence[Token], text: str, language: Language, today: date) -> list[Piece]:
    """`tokens` are plain ones of `text`. At each place, the longest form counts."""
    terms = _terms(tokens, text, language)
    line = "".join(f"{term.word} " for term in terms)
    starts = [found.start() for found in re.finditer(r"\S+", line)]
    forms, pieces, at = _forms(language), [], 0
    while at < len(terms):
        best: tuple[int, Piece] | None = None
        for form, is_weak in forms:
            found = form.match(line, starts[at])
            size = found[0].count(" ") if found else 0
            if found and size > (best[0] if best else 0):
                lengths = [term.seconds for term in terms[at : at + size] if term.seconds]
                groups = {name: words for name, words in found.groupdict().items() if words}
                with suppress(ValueError, OverflowError):
                    when = _Reading(groups, lengths, language, today).when()
                    best = size, Piece(when, terms[at].start, terms[at + size - 1].end, is_weak)
        pieces += [best[1]] if best else []
        at += best[0] if best else 1
    return pieces


def _terms(tokens: Sequence[Token], text: str, language: Language) -> list[Token]:
    """Numbers become digits, ordinals "21th", and lengths of time one term."""
    numbers, words = numbers_in(language), [token.word for token in tokens]
    terms, at = [], 0
    while at < len(tokens):
        word, size = words[at], 1
        if word.isdecimal() and not text[tokens[at].end - 1].isdecimal():
            word += "th" * text[tokens[at].start].isdecimal()
        elif ordinal := _ordinal(words, at, language):
            word, size = f"{ordinal[0]}th", ordinal[1]
        elif word.isalpha() and (number := numbers.whole(words[at : at + _NUMBER_WORDS])):
            word, size = str(number[0]), number[1]
        terms.append(Token(word, tokens[at].start, tokens[at + size - 1].end))
        at += size
    units = language_data(language, "numbers")["durations"]["U"]

    def is_in_days(length: Token) -> bool:
        inside = (term.word for term in terms if length.start <= term.start < length.end)
        in_days = any(units.get(word, 0) >= _DAY_SECONDS for word in inside)
        return in_days and not (length.seconds or 0) % _DAY_SECONDS

    marked = durations_in(language).marked(terms)
    return [replace(t, word=_DAYS) if t.word == DURATION and is_in_days(t) else t for t in marked]


def _ordinal(words: Sequence[str], at: int, language: Language) -> tuple[int, int] | None:
    numbers, data = numbers_in(language), language_data(language, "dates")
    tens = numbers.whole(words[at : at + 1])
    size = 2 if tens and tens[0] in (20, 30) and not words[at].isdecimal() else 1
    if at + size > len(words) or not (value := numbers.ordinals.get(words[at + size - 1])):
        return None
    # "Twenty second" is a length, unless it stands as a date does.
    if words[at + size - 1] in language_data(language, "numbers")["durations"]["U"]:
        around = {*words[max(at - 1, 0) : at], *words[at + size : at + size + 1]}
        if around.isdisjoint([*alternatives(data["around_ordinals"]), *data["words"]["month"]]):
            return None
    return (value + int(tens[0]) if tens and size == 2 else value), size


@cache
def _forms(language: Language) -> list[tuple[re.Pattern[str], bool]]:
    data = language_data(language, "dates")
    macros = {
        name: "|".join(sorted(table, key=len, reverse=True))
        for name, table in data["words"].items()
    } | data["macros"]

    def expanded(form: str) -> str:
        return re.sub(r"@(\w+)", lambda name: f"(?:{expanded(macros[name[1]])})", form)

    return [
        (re.compile(f"(?:{expanded(form)}) "), kind == "weak")
        for kind in ("sure", "weak")
        for form in data["forms"][kind]
    ]


class _Reading:
    """What one match of a form means. Raises ValueError for a time that no clock shows."""

    def __init__(
        self, groups: Mapping[str, str], lengths: Sequence[int], language: Language, today: date
    ) -> None:
        self._groups, self._today = groups, today
        self._length = lengths[0] if lengths else 0
        self._words = language_data(language, "dates")["words"]
        self._day_first = language_data(language, "dates")["day_first"]
        if self._length > _LONGEST_SECONDS:
            raise ValueError

    def when(self) -> When:
        groups, when = self._groups, When(zone=self._word("zone"), week=self._word("week"))
        when |= When(clock=self._clock(), part=self._word("part"), days=self._days())
        if "weekday" in groups:
            when |= When(weekday=(self._word("weekday"), self._word("turn") or ""))
        if "shift" in groups:
            when |= When(shift=(0, self._length // _DAY_SECONDS))
        if "months" in groups or "years" in groups:
            when |= When(shift=(self._number("months") + 12 * self._number("years"), 0))
        if "seconds" in groups:
            when |= When(seconds=self._length)
        return when | When(repeat=self._repeat())

    def _word(self, group: str) -> Any:
        return self._words[group].get(self._groups.get(group))

    def _number(self, group: str) -> int:
        words = self._groups.get(group, "0")
        if words in (DURATION, _DAYS):
            return self._length // 60
        known: int | None = self._words["amount"].get(words)
        return int(words.removesuffix("th")) if known is None else known

    def _clock(self) -> Clock | None:
        groups = self._groups
        if "hour" not in groups:
            return None
        named = self._words["named_hour"].get(groups["hour"])
        hour = self._number("hour") if named is None else named
        minute = self._number("minute") - self._number("less")
        if hour > 24 or abs(minute) > 59:
            raise ValueError
        is_literal = named is not None or groups["hour"].startswith("0") or hour > 12
        return Clock(hour % 24, minute, self._word("half") or "", is_literal, hour == 24)

    def _days(self) -> tuple[date, ...] | None:
        groups, today = self._groups, self._today
        if "offset" in groups or "today" in groups:
            return (today + timedelta(days=self._word("offset") or 0),)
        year = self._number("year")
        if "holiday" in groups:
            days = (_holiday(self._word("holiday"), each) for each in _years(year, today))
            return (next(day for day in days if year or day >= today),)
        if "either" in groups:  # 3/4, where either number may be the month
            pair = self._number("either"), self._number("other")
            orders = [pair, pair[::-1]] if self._day_first else [pair[::-1], pair]
            return tuple(day for order in orders if all(order) for day in _on(*order, year, today))
        if "day" not in groups:
            return None
        month = self._word("month") or self._number("month")
        return tuple(_on(self._number("day"), month, year, today))

    def _repeat(self) -> Repeat | None:
        groups, step = self._groups, self._number("step") or 1
        if "every" in groups:
            unit, size = self._word("every")
            return Repeat(unit, size * step)
        if "interval" in groups:
            in_days = groups["interval"] == _DAYS
            step = self._length // _DAY_SECONDS if in_days else self._length
            return Repeat("day" if in_days else "second", step)
        if "weekdays" in groups:
            named = self._words["weekday"] | self._words["weekday_set"]
            found = re.findall(rf"\b({'|'.join(sorted(named, reverse=True))})", groups["weekdays"])
            sets = ([days] if isinstance(days := named[name], int) else days for name in found)
            return Repeat("week", step, tuple(sorted({day for each in sets for day in each})))
        if "first" in groups:
            first, last = (self._words["weekday"][groups[end]] for end in ("first", "last"))
            days = (day % 7 for day in range(first, first + (last - first) % 7 + 1))
            return Repeat("week", 1, tuple(sorted(days)))
        return None


def _years(year: int, today: date) -> Sequence[int]:
    return [year] if year else range(today.year, today.year + 9)  # up to the next 29 February


def _on(day: int, month: int, year: int, today: date) -> Iterator[date]:
    """With no year or month (0), the next such day."""
    for in_year in _years(year, today):
        for in_month in [month] if month else range(1, 13):
            with suppress(ValueError):
                if (found := date(in_year, in_month, day)) >= today or year:
                    yield found
                    return


def _holiday(rule: Mapping[str, int], year: int) -> date:
    if "easter" in rule:
        sunday: date = easter(year)
        return sunday + timedelta(days=rule["easter"])
    day = date(year, rule["month"], rule["day"])
    return day + timedelta(days=(rule.get("weekday", day.weekday()) - day.weekday()) % 7)
