"""Days, periods and entries in a language's fixed words."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.agenda.entries import Entry
from sonia_tui.tools.abilities.agenda.periods import DAY, Period
from sonia_tui.tools.defining import listed
from sonia_tui.tools.reading.saying import at_time, clock_face, near_date
from sonia_tui.tools.schedule.wording import repeat_words

_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}


class Words:
    def __init__(self, language: Language, now: datetime) -> None:
        self.language, self.now, self.today = language, now, now.date()

    def __call__(self, key: str, /, **fields: object) -> str:
        return tr_in(self.language, f"agenda.{key}", **fields)

    def of(self, table: str, key: str, /, **fields: object) -> str:
        return tr_in(self.language, f"agenda.{table}.{key}", **fields)

    def sentence(self, key: str, /, **fields: object) -> str:
        words = self(key, **fields)
        return words[0].upper() + words[1:]

    def all(self, parts: Sequence[str]) -> str:
        return listed(parts, self.language)

    def day(self, day: date) -> str:
        near = _NEAR_DAYS.get((day - self.today).days)
        return self.of("near", near) if near else near_date(day, self.today, self.language)

    def on(self, day: date) -> str:
        is_near = (day - self.today).days in _NEAR_DAYS
        return self.day(day) if is_near else self("on_day", day=self.day(day))

    def hours(self, start: datetime | None, end: datetime | None) -> str:
        """As in "from 9 AM to 10 AM". Either end may be open."""
        key = "between" if start and end else "from" if start else "until"
        ends = {"start": start, "end": end}
        faces = {name: clock_face(each, self.language) for name, each in ends.items() if each}
        return self.of("hours", key, **faces)

    def period(self, period: Period) -> str:
        """With its date and its half of the day, so that a wrong reading is noticed."""
        days, (start, end) = period.days, period.spans[0]
        if period.part and days in ((self.today,), (self.today + DAY,)):
            return self.of("today" if days[0] == self.today else "tomorrow", period.part)
        if len(days) > 2 and days[-1] - days[0] == DAY * (len(days) - 1):
            when = self("days", first=self.day(days[0]), last=self.day(days[-1]))
        else:
            when = self.all([self.on(day) for day in days])
        if period.part:
            return f"{when} {self.of('during', period.part)}"
        if start == end:
            return f"{when} {at_time(start, self.language)}"
        ends = start if period.start else None, end if period.end != DAY else None
        return f"{when} {self.hours(*ends)}" if any(ends) else when

    def name(self, entry: Entry) -> str:
        return self.of("titled" if entry.title else "untitled", entry.kind, title=entry.title)

    def timed(self, entry: Entry, day: date, in_full: bool = False) -> str:
        """Its name and its time, to one who knows that `day` is meant."""
        return f"{self.name(entry)} {self._time(entry, day, in_full)}"

    def dated(self, entry: Entry, in_full: bool = False) -> str:
        """Its day and its time."""
        if _last_day(entry) > entry.start.date() and (entry.is_all_day or in_full):
            start = "" if entry.is_all_day else f", {clock_face(entry.start, self.language)},"
            first = self.day(entry.start.date()) + start
            return self("days", first=first, last=self._end(entry))
        return f"{self.on(entry.start.date())} {self._time(entry, entry.start.date(), in_full)}"

    def line(self, entry: Entry) -> str:
        """All that she knows of it, for the screen and for a model."""
        fields = {"name": self.name(entry), "when": self.dated(entry, in_full=True)}
        key = "line_with_place" if entry.location else "line"
        return self.sentence(key, place=entry.location, **fields)

    def repeating(self, entry: Entry) -> str:
        return f"{self.name(entry)} {repeat_words(entry.rule, self.language)}" if entry.rule else ""

    def _time(self, entry: Entry, day: date, in_full: bool) -> str:
        goes_on = _last_day(entry) > day
        if entry.is_all_day or entry.start.date() < day:
            if goes_on:
                return self("until_day", day=self._end(entry))
            return self("all_day") if entry.is_all_day else self.hours(None, entry.end)
        if in_full and entry.end - entry.start >= DAY:
            return f"{self.hours(entry.start, None)} {self('until_day', day=self._end(entry))}"
        is_under_way = entry.start <= self.now < entry.end
        if (in_full or is_under_way) and entry.start < entry.end < entry.start + DAY:
            return self.hours(entry.start, entry.end)
        return at_time(entry.start, self.language)

    def _end(self, entry: Entry) -> str:
        if entry.is_all_day or entry.end.time() == time():
            return self.day(_last_day(entry))
        return f"{self.day(entry.end.date())}, {at_time(entry.end, self.language)}"


def _last_day(entry: Entry) -> date:
    return max(entry.start, entry.end - timedelta(seconds=1)).date()
