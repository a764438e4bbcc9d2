"""What was said about a day, a time or a repeat."""

from dataclasses import dataclass, fields, replace
from datetime import date

from dateutil.relativedelta import relativedelta

BOUNDS = frozenset({"starts", "end", "lasts", "count", "skips", "month"})  # of a repeat
ONE_DAY_FIELDS = frozenset({"days", "weekday", "shift", "week", "hop"})
DAY_FIELDS = ONE_DAY_FIELDS | BOUNDS | {"repeat"}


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
    nth: tuple[int, ...] = ()  # which of those weekdays in a month, or of its days. -1 is the last

    def on_days_of(self, other: "Repeat") -> "Repeat | None":
        """What "every two weeks" and "on Tuesdays" make together."""
        weeks, days = divmod(self.step * {"day": 1, "week": 7}.get(self.unit, 0), 7)
        is_weekly = (weeks and not days) or self == Repeat("day")
        if not is_weekly or self.weekdays or other != Repeat("week", 1, other.weekdays):
            return None
        return replace(other, step=weeks or 1) if other.weekdays else None


@dataclass(frozen=True)
class When:
    """What was said, and None for what was not."""

    clock: Clock | None = None
    part: str | None = None  # morning, afternoon, evening or night
    days: tuple[date, ...] | None = None  # each reading, the likeliest first; () for no such day
    weekday: tuple[int, str] | None = None  # and "this", "next", "last" or ""
    shift: tuple[int, int] | None = None  # months and days, from the day or else from today
    hop: tuple[int, tuple[int, ...]] | None = None  # so many of those weekdays further, or back
    week: int | None = None  # 1 for "next week"
    month: date | None = None  # the first day of one that is named as a whole
    seconds: int | None = None  # from now
    zone: str | None = None
    repeat: Repeat | None = None
    starts: bool | None = None  # its day is only the first of a repeat
    end: "When | None" = None
    lasts: relativedelta | None = None
    count: int | None = None
    skips: "tuple[When, ...] | None" = None

    @property
    def given(self) -> set[str]:
        return {each.name for each in fields(self) if getattr(self, each.name) is not None}

    def only(self, names: frozenset[str]) -> "When":
        return When(**{name: getattr(self, name) for name in names})

    def clashes(self, other: "When") -> bool:
        """Whether both say the same thing, so that they are not about one time."""
        shared = self.given & other.given
        if self.part == other.part:
            shared.discard("part")
        if self._repeat_with(other):
            shared.discard("repeat")
        return bool(shared)

    def __or__(self, other: "When") -> "When":
        both = replace(self, **{name: getattr(other, name) for name in other.given})
        return replace(both, repeat=self._repeat_with(other) or both.repeat)

    def _repeat_with(self, other: "When") -> Repeat | None:
        if not self.repeat or not other.repeat:
            return None
        return self.repeat.on_days_of(other.repeat) or other.repeat.on_days_of(self.repeat)


@dataclass(frozen=True)
class Piece:
    """One phrase of an utterance. With nothing given, it is the "and" between two."""

    when: When
    start: int  # in characters
    end: int
    is_weak: bool  # a time only where one is expected, as a bare "7" is
    role: str = ""  # what it does to the phrase after it, as "except" or "two days before" does
