"""From what was said about a time to the rule that rings then. Pure."""

from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from sonia_tui.config import limits
from sonia_tui.tools.reading.moments import days_of, moments_of, period_of, times_of
from sonia_tui.tools.reading.when import BOUNDS, DAY_FIELDS, ONE_DAY_FIELDS, Clock, Repeat, When
from sonia_tui.tools.schedule.repeating import Unplanned, interval, repeating
from sonia_tui.tools.schedule.rules import Rule

_DAY = timedelta(days=1)
_USUAL_HOURS = {"morning": 8, "afternoon": 15, "evening": 19, "night": 21}


class NoTime(Exception):
    """The time of day has to be asked for."""


@dataclass(frozen=True)
class Leaning:
    """Which half of the day a bare "at 5" is in."""

    wakes: bool = False  # the morning, unless it is a nap
    is_reminder: bool = False  # waking hours


def planned(when: When, timestamp: float, leaning: Leaning) -> Rule:
    zone = when.zone or ""
    now = Rule(datetime.min, zone=zone).local(timestamp)
    if when.given & ONE_DAY_FIELDS and not days_of(when, now.date()):
        raise Unplanned("schedule.no_such_day")
    if when.repeat and when.repeat.unit == "second":
        return interval(when, _interval_start(when, timestamp, leaning), timestamp)
    if not when.repeat and period_of(when, now.date()) and not when.starts:
        raise Unplanned("schedule.which_day")
    if not when.repeat and when.count is not None:
        raise Unplanned("schedule.no_such_repeat")
    is_one_day = when.given & BOUNDS == {"skips"} and when.given & ONE_DAY_FIELDS  # "not Sunday"
    if not when.repeat and when.given & BOUNDS and not is_one_day:  # "at 7 until Friday"
        when = replace(when, repeat=Repeat("day"))
    when = _with_clock(when, now, leaning)
    times = _likeliest_first(when, now, leaning)
    if when.repeat:
        return repeating(when, times[0], now)
    for since in times:
        for moment in moments_of(when, since, now):
            rule = _within_reach(Rule(moment, zone=zone), now)
            if rule.timestamp(moment, timestamp) > timestamp:
                return rule
    raise Unplanned("schedule.past")


def moved(when: When, old: Rule, due: datetime, timestamp: float) -> Rule:
    """A new time keeps the old day and repeat, and a new day the old time."""
    if when.end and not old.unit and not when.repeat:  # "put it off until Friday"
        when = replace(when, end=None) | when.end
    # "Every night" keeps a time that is at night already.
    is_in_its_part = when.repeat and (when.part == "morning") == (due.hour < 12)
    keeps_its_time = not when.part or is_in_its_part
    clock = when.clock or (Clock(due.hour, due.minute, is_literal=True) if keeps_its_time else None)
    when = replace(when, clock=clock, zone=when.zone or old.zone or None)
    if len(times := times_of(when)) > 1:
        was = due - datetime.combine(due, time())
        nearest = min(times, key=lambda since: abs(since - was)) % _DAY
        when = replace(when, clock=Clock(*divmod(nearest.seconds // 60, 60), is_literal=True))
    reminder = Leaning(is_reminder=True)
    if old.unit and when.given & BOUNDS and not when.repeat:  # "except on Fridays"
        when = replace(when, repeat=Repeat(old.unit, old.step, old.weekdays, old.nth))
    repeat = when.repeat
    is_placed = not repeat or repeat.unit in ("second", "day") or repeat.weekdays or repeat.nth
    if not is_placed and not when.given & ONE_DAY_FIELDS:  # "make it weekly" keeps its day
        when = replace(when, days=(due.date(),))
    if when.given & DAY_FIELDS:
        return planned(when, timestamp, reminder)
    if old.unit == "second":
        when = replace(when, repeat=Repeat(old.unit, old.step), zone=None)
        return replace(planned(when, timestamp, reminder), end=old.end)
    if old.unit:
        since = times_of(_with_clock(when, due, reminder))[0] % _DAY
        return replace(old, first=datetime.combine(old.first, time()) + since, zone=when.zone or "")
    try:
        return planned(replace(when, days=(due.date(),)), timestamp, reminder)
    except Unplanned:
        return planned(when, timestamp, reminder)


def shifted(rule: Rule, due: datetime, by: timedelta) -> Rule:
    days = timedelta(days=((due + by).date() - due.date()).days)
    if days and rule.nth:
        raise Unplanned("schedule.which_day")
    weekdays = tuple(sorted((day + days.days) % 7 for day in rule.weekdays))
    skips, end = tuple(day + days for day in rule.skips), rule.end and rule.end + days
    return replace(rule, first=due + by, weekdays=weekdays, skips=skips, end=end)


def _with_clock(when: When, now: datetime, leaning: Leaning) -> When:
    if when.clock:
        return when
    if when.part and leaning.is_reminder:
        return replace(when, clock=Clock(_USUAL_HOURS[when.part], is_literal=True))
    if when.given <= {"shift", "repeat", "starts"} and when.shift:  # "in three days"
        return replace(when, clock=Clock(now.hour, now.minute, is_literal=True))
    raise NoTime


def _likeliest_first(when: When, now: datetime, leaning: Leaning) -> list[timedelta]:
    times = times_of(when)
    if len(times) < 2:
        return times
    hour, has_day = times[0].seconds // 3600, bool(when.given & DAY_FIELDS)
    soonest = sorted(times, key=lambda since: moments_of(When(), since, now)[0])
    if leaning.wakes:
        is_nap = not has_day and hour < 5 and 11 <= now.hour < hour + 13
        return soonest if is_nap else times
    if has_day:
        return times[::-1] if hour < (7 if leaning.is_reminder else 4) else times
    is_asleep = hour < 6 and not now.hour < hour <= now.hour + 2
    return times[::-1] if leaning.is_reminder and is_asleep else soonest


def _interval_start(when: When, timestamp: float, leaning: Leaning) -> float:
    assert when.repeat
    today = Rule(datetime.min).local(timestamp).date()
    if when.clock:
        once = planned(when.only(ONE_DAY_FIELDS | {"clock", "part", "zone"}), timestamp, leaning)
        return once.timestamp(once.first, timestamp)
    if when.part or days_of(when, today) not in ([], [today]):
        raise NoTime
    return timestamp + (when.seconds or when.repeat.step)


def _within_reach(rule: Rule, now: datetime) -> Rule:
    if rule.first.year > now.year + limits.ALARM_YEARS:
        raise Unplanned("schedule.too_far")
    if rule.first.year < now.year - 1:
        raise Unplanned("schedule.past")
    return rule
