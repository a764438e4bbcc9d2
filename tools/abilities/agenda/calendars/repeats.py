"""Keeps out the rules of repetition that would take without end to expand."""

from calendar import monthrange
from datetime import MAXYEAR, UTC, date, datetime, time, timedelta
from itertools import islice

from dateutil.rrule import rrulestr
from icalendar import Component, vRecur

from sonia_tui.config import limits

_SAMPLE = 30
_CYCLE_YEARS = 28  # in which each date falls on each weekday


def tame_rules(event: Component, horizon: date) -> None:
    """Raises ValueError for one that is too dense. One that never matches is taken out."""
    given, start = event.pop("RRULE", []), event["DTSTART"].dt
    for rule in filter(None, given if isinstance(given, list) else [given]):
        if not isinstance(rule, vRecur):
            raise ValueError(rule)
        if sample := _sample(rule, _naive(start)):
            _check_density(rule, sample, _naive(start), horizon)
            _end_with_the_day(rule, start)
            event.add("RRULE", rule)


def _sample(rule: vRecur, start: datetime) -> list[datetime]:
    """Its first times, had it begun in a like year just before the last that Python has.

    dateutil looks for a next time until that year, so there the search for a 30 February is short.
    """
    [unit], [step] = rule["FREQ"], rule.get("INTERVAL", [1])
    if unit in ("SECONDLY", "MINUTELY") or (unit == "HOURLY" and "BYSETPOS" in rule) or step < 1:
        raise ValueError(rule)
    years = range(MAXYEAR - _CYCLE_YEARS, 0, -1)
    year = next(each for each in years if monthrange(each, 2) == monthrange(start.year, 2))
    endless = vRecur({part: rule[part] for part in rule if part not in ("UNTIL", "COUNT")})
    return [*islice(rrulestr(endless.to_ical().decode(), dtstart=start.replace(year)), _SAMPLE)]


def _check_density(rule: vRecur, sample: list[datetime], start: datetime, horizon: date) -> None:
    gap = (sample[-1] - sample[0]) / (len(sample) - 1) if sample[1:] else timedelta.max
    count = (min(map(_naive, [horizon, *rule.get("UNTIL", ())])) - start) / gap
    if min([count, *(each for each in rule.get("COUNT", ()) if each > 0)]) > limits.EVENT_REPEATS:
        raise ValueError(rule)


def _end_with_the_day(rule: vRecur, start: date) -> None:
    """An UNTIL with no time would be taken for the midnight before the last meeting."""
    for last in rule.get("UNTIL", ()):
        if isinstance(start, datetime) and not isinstance(last, datetime) and last.year < MAXYEAR:
            end = datetime.combine(last, time(23, 59, 59), start.tzinfo)
            rule["UNTIL"] = [end.astimezone(UTC) if start.tzinfo else end]


def _naive(moment: date) -> datetime:
    return datetime.combine(moment, moment.time() if isinstance(moment, datetime) else time())
