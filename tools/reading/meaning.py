"""What the named groups of one form of dates.toml mean."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.reading.durations import DURATION
from sonia_tui.tools.reading.holidays import holiday_in
from sonia_tui.tools.reading.terms import DAY_SECONDS, DAYS
from sonia_tui.tools.reading.when import Clock, Repeat, When

_LONGEST_SECONDS = 200 * 365 * DAY_SECONDS
_YEARS_SEARCHED = 9  # up to the next 29 February


@dataclass(frozen=True)
class Standpoint:
    language: Language
    today: date
    looks_back: bool = False  # a day with no year is the last such day, and not the next


class Meaning:
    """Raises ValueError for a time that no clock shows."""

    def __init__(
        self, groups: Mapping[str, str], lengths: Sequence[int], standpoint: Standpoint
    ) -> None:
        self._groups, self._today, self._language = groups, standpoint.today, standpoint.language
        self._length = lengths[0] if lengths else 0
        self._words = language_data(self._language, "dates")["words"]
        self._looks_back = standpoint.looks_back or self._word("turn") == "last"
        self._way = -1 if "back" in groups else 1
        if self._length > _LONGEST_SECONDS:
            raise ValueError

    def when(self) -> When:
        groups, way = self._groups, self._way
        part = self._words["part"].get(groups.get("part") or groups.get("every"))  # "every night"
        when = When(self._clock(), part, self._days(), repeat=self._repeat())
        when |= When(zone=self._word("zone"), week=self._word("week"), shift=self._shift())
        if "weekday" in groups:
            turn = self._word("turn") or ("next" if "turn" in groups else "")
            turn = turn or ("last" if self._looks_back else "")
            when |= When(weekday=(self._word("weekday"), turn))
        if "hop_days" in groups:
            count = self._number("hops") if "hops" in groups else 1
            when |= When(hop=(way * (count + ("further" in groups)), self._weekdays("hop_days")))
        if "whole_month" in groups:
            when |= When(month=next(self._months_from(self._today.replace(day=1))))
        if "seconds" in groups:
            when |= When(seconds=way * self._length)
        if "minutes" in groups:
            when |= When(seconds=60 * self._number("minutes"))
        if "count" in groups:
            when |= When(count=self._number("count"))
        if "lasts" in groups and when.shift:
            return When(lasts=relativedelta(months=when.shift[0], days=when.shift[1]))
        return when

    def _word(self, group: str) -> Any:
        return self._words[group].get(self._groups.get(group))

    def _number(self, group: str) -> int:
        words = self._groups.get(group, "0")
        if words in (DURATION, DAYS):
            return self._length // 60
        known: int | None = (self._words["amount"] | self._words["nth"]).get(words)
        return int(words.removesuffix("th")) if known is None else known

    def _weekdays(self, group: str) -> tuple[int, ...]:
        named = self._words["weekday"] | self._words["weekday_set"]
        found = re.findall(rf"\b({'|'.join(sorted(named, reverse=True))})", self._groups[group])
        sets = ([days] if isinstance(days := named[name], int) else days for name in found)
        return tuple(sorted({day for each in sets for day in each}))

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

    def _shift(self) -> tuple[int, int] | None:
        months, days = self._word("period") or (0, 0)
        months += self._number("months") + 12 * self._number("years")
        days += self._length // DAY_SECONDS if "shift" in self._groups else 0
        is_said = not self._groups.keys().isdisjoint({"period", "months", "years", "shift"})
        return (self._way * months, self._way * days) if is_said else None

    def _days(self) -> tuple[date, ...] | None:
        groups, today = self._groups, self._today
        if "offset" in groups or "today" in groups:
            return (today + timedelta(days=self._word("offset") or 0),)
        if "holiday" in groups:
            name, nation = groups["holiday"], groups.get("nation")
            return self._nearest(holiday_in(y, name, nation, self._language) for y in self._years())
        if "either" in groups:  # 3/4, where either number may be the month
            pair = self._number("either"), self._number("other")
            is_day_first = language_data(self._language, "dates")["day_first"]
            orders = [pair, pair[::-1]] if is_day_first else [pair[::-1], pair]
            return tuple(day for order in orders if all(order) for day in self._on(*order))
        if "nth" in groups and "monthly" not in groups:
            weekdays = self._weekdays("among") if "among" in groups else ()
            months = self._months(self._month())
            return self._nearest(_nth_day(month, weekdays, self._nth()[0]) for month in months)
        return self._on(self._number("day"), self._month()) if "day" in groups else None

    def _nth(self) -> tuple[int, ...]:
        way = -1 if "from_end" in self._groups else 1
        return tuple(way * self._number(n) for n in ("nth", "other_nth") if n in self._groups)

    def _month(self) -> int:
        return int(self._word("month") or self._number("month"))

    def _on(self, day: int, month: int) -> tuple[date, ...]:
        return self._nearest(_nth_day(first, (), day) for first in self._months(month))

    def _years(self) -> Sequence[int]:
        if said := self._groups.get("year"):
            year = "".join(part if part.isdecimal() else "0" for part in said.split())
            return [int(year) + 2000 * (len(year) == 2)]
        if "near_year" in self._groups:
            return [self._today.year + self._words["near"][self._groups["near_year"]]]
        way = -1 if self._looks_back else 1
        return range(self._today.year, self._today.year + way * _YEARS_SEARCHED, way)

    def _months(self, month: int) -> Iterator[date]:
        """The first day of each that may be meant, in the order of the search."""
        if "near" in self._groups:
            yield self._today.replace(day=1) + relativedelta(months=self._word("near"))
            return
        for year in self._years():
            for each in [month] if month else range(1, 13)[:: -1 if self._looks_back else 1]:
                with suppress(ValueError):
                    yield date(year, each, 1)

    def _months_from(self, first: date) -> Iterator[date]:
        return (each for each in self._months(self._month()) if self._fits(each, first))

    def _nearest(self, days: Iterable[date | None]) -> tuple[date, ...]:
        return next(((day,) for day in days if day and self._fits(day, self._today)), ())

    def _fits(self, day: date, now: date) -> bool:
        is_fixed = not self._groups.keys().isdisjoint({"year", "near_year", "near"})
        return is_fixed or (day <= now if self._looks_back else day >= now)

    def _repeat(self) -> Repeat | None:
        groups, step = self._groups, self._number("step") or 1
        if "monthly" in groups:
            weekdays = self._weekdays("among") if "among" in groups else ()
            return Repeat("month", step, weekdays, self._nth())
        if "every" in groups:
            unit, size = self._word("every")
            return Repeat(unit, size * step)
        if "interval" in groups:
            in_days = groups["interval"] == DAYS
            size = self._length // DAY_SECONDS if in_days else self._length
            return Repeat("day" if in_days else "second", size * step)
        if "weekdays" in groups:
            return Repeat("week", step, self._weekdays("weekdays"))
        if "first" in groups:
            first, last = (self._words["weekday"][groups[end]] for end in ("first", "last"))
            days = (day % 7 for day in range(first, first + (last - first) % 7 + 1))
            return Repeat("week", 1, tuple(sorted(days)))
        return None


def _nth_day(month: date, weekdays: Sequence[int], nth: int) -> date | None:
    days = [month.replace(day=at + 1) for at in range(monthrange(month.year, month.month)[1])]
    days = [day for day in days if not weekdays or day.weekday() in weekdays]
    return days[nth - (nth > 0)] if 0 < abs(nth) <= len(days) else None
