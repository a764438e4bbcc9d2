"""The rule of a repeat, with its exceptions, its start and its end. Pure."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from sonia_tui.config import limits
from sonia_tui.tools.reading.moments import days_of, period_of, times_of
from sonia_tui.tools.reading.when import When
from sonia_tui.tools.schedule.rules import SHORTEST_STEP_SECONDS, Rule, rule_from

_DAY = timedelta(days=1)
_LAST_MOMENT = time(23, 59, 59)
_LONGEST_STEP = 1_000
_WEEK = tuple(range(7))


class Unplanned(Exception):
    """Its argument is the key of the words that say why."""


def repeating(when: When, since: timedelta, now: datetime) -> Rule:
    """`since` is its time, from the start of each day that was named."""
    assert when.repeat
    repeat, today = when.repeat, now.date()
    if not 1 <= repeat.step <= _LONGEST_STEP:
        raise Unplanned("schedule.too_far")
    period, named = period_of(when, today), days_of(when, today)
    start = max(period[0], today) if period else named[0] if named else today
    if start.year > now.year + limits.ALARM_YEARS:
        raise Unplanned("schedule.too_far")
    if len(repeat.nth) == 1 and 0 < repeat.nth[0] <= 31 and not repeat.weekdays:
        while start.day != repeat.nth[0]:  # a day of the month, which a shorter one has too
            start += _DAY
        repeat = replace(repeat, nth=())
    days = repeat.weekdays or ((start.weekday(),) if repeat.unit == "week" else ())
    unit, days, skips = _less_skips(when, days, today)
    # "Every Friday night at 1" rings on Saturdays.
    late = timedelta(days=0 if repeat.nth else since.days)
    weekdays = tuple(sorted((day + late.days) % 7 for day in days))
    first = datetime.combine(start, time()) + (since if named else since % _DAY)
    skips = tuple(day + late for day in skips)
    rule = _sane(Rule(first, unit, 1, weekdays, when.zone or "", repeat.nth, skips))
    if repeat.step > 1:
        rule = replace(rule, first=rule.after(now) or first, step=repeat.step)
    if last := _last_day(when, rule, now):
        end = datetime.combine(last, _LAST_MOMENT) + late * bool(when.end or period)
        rule = replace(rule, end=end)
    return _still_to_ring(rule, now)


def interval(when: When, start: float, timestamp: float) -> Rule:
    """Kept in UTC, so that "every 2 hours" is 2 hours on the night when the clocks change."""
    assert when.repeat
    if not SHORTEST_STEP_SECONDS <= when.repeat.step <= limits.TIMER_SECONDS:
        raise Unplanned("schedule.too_often")
    if when.skips or when.week is not None or when.month:
        raise Unplanned("schedule.no_such_repeat")
    rule = Rule(datetime.min, "second", when.repeat.step, zone="UTC")
    end = _interval_end(when, datetime.fromtimestamp(round(start)), timestamp)
    rule = replace(rule, first=rule.local(round(start)), end=end and rule.local(end.timestamp()))
    return _still_to_ring(rule, rule.local(timestamp))


def _less_skips(
    when: When, days: tuple[int, ...], today: date
) -> tuple[str, tuple[int, ...], tuple[date, ...]]:
    """The unit, the weekdays that are left, and the single days that are left out."""
    assert when.repeat
    weekdays, dates = set[int](), set[date]()
    for skip in when.skips or ():
        if skip.repeat:
            weekdays.update(skip.repeat.weekdays)
        elif skip.given == {"weekday"} and skip.weekday and not skip.weekday[1]:
            weekdays.add(skip.weekday[0])
        elif period := period_of(skip, today):
            dates.update(period[0] + timedelta(days=ahead) for ahead in _WEEK)
        elif found := days_of(skip, today):
            dates.add(found[0])
        else:
            raise Unplanned("schedule.no_such_day")
    unit = when.repeat.unit
    if weekdays:
        is_daily = (unit, when.repeat.step) == ("day", 1)
        days = tuple(day for day in days or _WEEK if day not in weekdays)
        if not days or not (is_daily or unit == "week"):
            raise Unplanned("schedule.no_such_repeat")
        unit = "week"
    return unit, days, tuple(sorted(dates))


def _last_day(when: When, rule: Rule, now: datetime) -> date | None:
    first = _still_to_ring(rule, now).after(now)
    assert first
    if when.count is not None:
        last: datetime | None = first
        for _ in range(when.count - 1):
            last = last and rule.after(last)
        return last.date() if last and when.count else date.min
    if when.lasts is not None:
        if when.lasts.hours or when.lasts.minutes or when.lasts.seconds:
            raise Unplanned("schedule.no_such_repeat")
        return _within_reach(first.date() + when.lasts - _DAY, now)
    if when.end:
        # "From next Monday until Friday" ends on the Friday after that Monday.
        is_a_weekday = when.end.given == {"weekday"}
        days = days_of(when.end, first.date() if is_a_weekday else now.date())
        if not days or when.end.clock or period_of(when.end, now.date()):
            raise Unplanned("schedule.which_last_day")
        return _within_reach(days[0], now)
    period = period_of(when, now.date())
    return period[1] if period and not when.starts else None


def _interval_end(when: When, first: datetime, timestamp: float) -> datetime | None:
    assert when.repeat
    now, midnight = datetime.fromtimestamp(timestamp), datetime.combine(first, time())
    if when.count is not None:
        return first + timedelta(seconds=when.repeat.step * (when.count - 1))
    if when.lasts is not None:
        _within_reach(now.date() + when.lasts, now)
        end: datetime = (first if when.clock else now + timedelta(seconds=1)) + when.lasts
        return end
    if when.end and when.end.clock:
        ends = (midnight + since % _DAY for since in times_of(when.end))
        return min(end if end >= first else end + _DAY for end in ends)
    if when.end:
        if not (days := days_of(when.end, now.date())):
            raise Unplanned("schedule.which_last_day")
        return datetime.combine(_within_reach(days[0], now), _LAST_MOMENT)
    is_for_one_day = days_of(when, now.date()) and not when.starts
    return datetime.combine(first, _LAST_MOMENT) if is_for_one_day else None


def _within_reach(day: date, now: datetime) -> date:
    if day.year > now.year + limits.ALARM_YEARS:
        raise Unplanned("schedule.too_far")
    return day


def _sane(rule: Rule) -> Rule:
    """No month has a ninth Monday."""
    try:
        return rule_from(rule.record())
    except ValueError:
        raise Unplanned("schedule.no_such_day") from None


def _still_to_ring(rule: Rule, now: datetime) -> Rule:
    if not rule.after(now):
        raise Unplanned("schedule.past")
    return rule
