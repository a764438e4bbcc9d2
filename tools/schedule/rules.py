"""When an alarm or reminder is due: a time on the wall clock, and how it repeats."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

UNITS = ("", "second", "day", "week", "month", "year")
SHORTEST_STEP_SECONDS = 60
FIELDS_OF_FORMAT_2 = frozenset({"nth", "skips", "end"})
_TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class Rule:
    first: datetime  # as a clock in the zone shows it
    unit: str = ""  # empty if it does not repeat
    step: int = 1
    weekdays: tuple[int, ...] = ()  # Monday is 0
    zone: str = ""  # empty for wherever the machine is at the time
    nth: tuple[int, ...] = ()  # which of those weekdays in a month, or of its days. -1 is the last
    skips: tuple[date, ...] = ()
    end: datetime | None = None

    def local(self, timestamp: float) -> datetime:
        return datetime.fromtimestamp(timestamp, self._zone).replace(tzinfo=None, fold=0)

    def timestamp(self, moment: datetime, since: float) -> float:
        """A time that the clocks skip comes an hour later. One shown twice is the next of them."""
        both = [moment.replace(tzinfo=self._zone, fold=fold).timestamp() for fold in (0, 1)]
        return both[0] if both[0] > since else max(both)

    def after(self, moment: datetime) -> datetime | None:
        found: datetime | None
        if self.unit == "second":
            step = timedelta(seconds=self.step)
            found = self.first + step * max(0, (moment - self.first) // step + 1)
        elif not self.unit:
            found = self.first if self.first > moment else None
        else:
            found = next(filter(self._is_kept, self._series().xafter(moment)), None)
        return None if found and self.end and found > self.end else found

    def latest(self, moment: datetime) -> datetime | None:
        """The last repeat that is not later."""
        moment = min(moment, self.end or moment)
        if self.unit == "second":
            return self.after(moment - timedelta(seconds=self.step))
        found: datetime | None = self._series().before(moment + _TICK)
        return found if not found or self._is_kept(found) else self.latest(found - _TICK)

    def record(self) -> dict[str, object]:
        record = {**vars(self), "first": self.first.isoformat(), "weekdays": list(self.weekdays)}
        record |= {"nth": list(self.nth), "skips": [day.isoformat() for day in self.skips]}
        record["end"] = self.end and self.end.isoformat()
        return {name: v for name, v in record.items() if v or name not in FIELDS_OF_FORMAT_2}

    def _is_kept(self, moment: datetime) -> bool:
        return moment.date() not in self.skips

    def _series(self) -> Any:
        from dateutil import rrule

        options: dict[str, Any] = {"byweekday": self.weekdays or None}
        if self.nth:
            options = {"byweekday": self.weekdays or range(7), "bysetpos": self.nth}
        elif self.unit in ("month", "year"):  # the 31st is the last day of a shorter month
            month = self.first.month if self.unit == "year" else None
            options = {"bymonth": month, "bymonthday": (self.first.day, -1), "bysetpos": 1}
        kinds = {"day": rrule.DAILY, "week": rrule.WEEKLY, "month": rrule.MONTHLY}
        return rrule.rrule(kinds.get(self.unit, rrule.YEARLY), self.first, self.step, **options)

    @property
    def _zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.zone) if self.zone else None


def rule_from(record: Any) -> Rule:
    """Raises KeyError, TypeError or ValueError."""
    weekdays = tuple(record["weekdays"])
    parsed = {
        "first": moment_from(record["first"]),
        "weekdays": weekdays,
        "nth": tuple(record.get("nth", ())),
        "skips": tuple(map(date.fromisoformat, record.get("skips", ()))),
        "end": moment_from(record["end"]) if record.get("end") else None,
    }
    rule = Rule(**{**record, **parsed})
    least = SHORTEST_STEP_SECONDS if rule.unit == "second" else 1
    is_sane = (
        rule.unit in UNITS
        and type(rule.step) is int
        and least <= rule.step < 10**8
        and all(type(day) is int and 0 <= day < 7 for day in weekdays)
        and (rule.unit == "week" or rule.nth or not weekdays)
        and all(type(nth) is int and 0 < abs(nth) <= _most_in_a_month(rule) for nth in rule.nth)
        and (rule.unit == "month" or not rule.nth)
    )
    if not is_sane:
        raise ValueError(record)
    try:
        rule.local(0)
    except OSError as error:  # a zone such as "Europe" is a folder
        raise ValueError(record) from error
    return rule


def _most_in_a_month(rule: Rule) -> int:
    return min(4 * len(rule.weekdays) + 1, 31) if rule.weekdays else 31


def moment_from(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo or not 1970 < moment.year < 3000:
        raise ValueError(text)
    return moment
