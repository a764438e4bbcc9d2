"""From what was said about a time to the rule that rings then. Pure."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from sonia_tui.config import limits
from sonia_tui.tools.reading.moments import DAY_FIELDS, days_of, moments_of, times_of
from sonia_tui.tools.reading.when import Clock, Repeat, When
from sonia_tui.tools.schedule.rules import SHORTEST_STEP_SECONDS, Rule

_DAY = timedelta(days=1)
_USUAL_HOURS = {"morning": 8, "afternoon": 15, "evening": 19, "night": 21}
_LONGEST_STEP = 1_000


class Unplanned(Exception):
    """Its argument is the key of the words that say why."""


class NoTime(Exception):
    """The time of day has to be asked for."""


@dataclass(frozen=True)
class Leaning:
    """Which half of the day a bare "at 5" is in."""

    wakes: bool = False  # the morning, unless it is a nap
    is_errand: bool = False  # waking hours


def planned(when: When, timestamp: float, leaning: Leaning) -> Rule:
    zone, repeat = when.zone or "", when.repeat
    now = Rule(datetime.min, zone=zone).local(timestamp)
    if repeat and repeat.unit == "second":
        return _interval(when, repeat, timestamp, leaning)
    if when.given & DAY_FIELDS - {"repeat"} and not days_of(when, now.date()):
        raise Unplanned("alarms.no_such_day")
    when = _with_clock(when, now, leaning)
    times = _likeliest_first(when, now, leaning)
    if repeat:
        return _repeating(when, repeat, times[0], now)
    for since in times:
        for moment in moments_of(when, since, now):
            if (rule := _within_reach(Rule(moment, zone=zone), now)).timestamp(
                moment, timestamp
            ) > timestamp:
                return rule
    raise Unplanned("alarms.past")


def moved(when: When, old: Rule, due: datetime, timestamp: float) -> Rule:
    """A new time keeps the old day and repeat, and a new day the old time."""
    clock = when.clock or (None if when.part else Clock(due.hour, due.minute, is_literal=True))
    when = replace(when, clock=clock, zone=when.zone or old.zone or None)
    if len(times := times_of(when)) > 1:
        was = due - datetime.combine(due, time())
        nearest = min(times, key=lambda since: abs(since - was)) % _DAY
        when = replace(when, clock=Clock(*divmod(nearest.seconds // 60, 60), is_literal=True))
    if when.given & DAY_FIELDS:
        return planned(when, timestamp, Leaning(is_errand=True))
    if old.unit:
        start = (old.first.date(),) if old.step > 1 or old.unit in ("month", "year") else None
        when = replace(when, repeat=Repeat(old.unit, old.step, old.weekdays), days=start)
        return planned(when, timestamp, Leaning(is_errand=True))
    try:
        return planned(replace(when, days=(due.date(),)), timestamp, Leaning(is_errand=True))
    except Unplanned:
        return planned(when, timestamp, Leaning(is_errand=True))


def shifted(rule: Rule, due: datetime, by: timedelta) -> Rule:
    days = ((due + by).date() - due.date()).days
    weekdays = tuple(sorted((day + days) % 7 for day in rule.weekdays))
    return replace(rule, first=due + by, weekdays=weekdays)


def _with_clock(when: When, now: datetime, leaning: Leaning) -> When:
    if when.clock:
        return when
    if when.part and leaning.is_errand:
        return replace(when, clock=Clock(_USUAL_HOURS[when.part], is_literal=True))
    if when.given <= {"shift", "repeat"} and when.shift:  # "in three days"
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
        return times[::-1] if hour < (7 if leaning.is_errand else 4) else times
    is_asleep = hour < 6 and not now.hour < hour <= now.hour + 2
    return times[::-1] if leaning.is_errand and is_asleep else soonest


def _repeating(when: When, repeat: Repeat, since: timedelta, now: datetime) -> Rule:
    if not 1 <= repeat.step <= _LONGEST_STEP:
        raise Unplanned("alarms.too_far")
    named = days_of(when, now.date())
    start: date = named[0] if named else now.date()
    if start.year > now.year + limits.ALARM_YEARS:
        raise Unplanned("alarms.too_far")
    days = repeat.weekdays or ((start.weekday(),) if repeat.unit == "week" else ())
    # "Every Friday night at 1" rings on Saturdays.
    weekdays = tuple(sorted((day + since.days) % 7 for day in days))
    first = datetime.combine(start, time()) + (since if named else since % _DAY)
    rule = Rule(first, repeat.unit, 1, weekdays, when.zone or "")
    if repeat.step == 1:
        return rule
    return replace(rule, first=rule.after(now) or first, step=repeat.step)


def _interval(when: When, repeat: Repeat, timestamp: float, leaning: Leaning) -> Rule:
    """Kept in UTC, so that "every 2 hours" is 2 hours on the night when the clocks change."""
    if not SHORTEST_STEP_SECONDS <= repeat.step <= limits.TIMER_SECONDS:
        raise Unplanned("alarms.too_often")
    start = timestamp + (when.seconds or repeat.step)
    if when.clock:
        once = planned(replace(when, repeat=None), timestamp, leaning)
        start = once.timestamp(once.first, timestamp)
    rule = Rule(datetime.min, "second", repeat.step, zone="UTC")
    return replace(rule, first=rule.local(round(start)))


def _within_reach(rule: Rule, now: datetime) -> Rule:
    if rule.first.year > now.year + limits.ALARM_YEARS:
        raise Unplanned("alarms.too_far")
    if rule.first.year < now.year - 1:
        raise Unplanned("alarms.past")
    return rule
