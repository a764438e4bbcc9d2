"""Moves an alarm or a reminder, or changes single rings of one that repeats."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from sonia_tui.config import limits
from sonia_tui.tools.reading.moments import days_of, period_of
from sonia_tui.tools.reading.when import When
from sonia_tui.tools.schedule.clocks import local_time
from sonia_tui.tools.schedule.entries import Timer
from sonia_tui.tools.schedule.planning import NoTime, moved, shifted
from sonia_tui.tools.schedule.repeating import Unplanned
from sonia_tui.tools.schedule.rules import Rule
from sonia_tui.tools.schedule.scheduler import Scheduler

Target = When | int  # a new time, or the seconds to move by

_LONGEST_SECONDS = limits.ALARM_YEARS * 365 * 86_400
_TICK = timedelta(seconds=1)


def move(scheduler: Scheduler, timer: Timer, to: Target) -> None:
    rule = timer.rule or Rule(datetime.min)
    due = timer.next or rule.local(round(scheduler.due_at(timer)))
    scheduler.move(timer, _moved(scheduler, rule, due, to))


def move_once(scheduler: Scheduler, timer: Timer, days: Sequence[date], to: Target) -> Timer:
    """Returns the alarm that stands in for that day's ring."""
    assert timer.rule
    now = local_time(scheduler.clocks)
    dues = [datetime.combine(day, timer.rule.first.time()) for day in days]
    dues = [due for due in dues if due > now]
    if not dues or len(days) > 2:
        raise Unplanned("schedule.which_day")
    once = _moved(scheduler, Rule(dues[0], zone=timer.rule.zone), dues[0], to)
    leave_out(scheduler, timer, [dues[0].date()])
    return scheduler.add_rule(once, timer.label, timer.language, timer.kind)


def leave_out(scheduler: Scheduler, timer: Timer, days: Sequence[date]) -> list[date]:
    """Returns those on which it would have rung. Of "Monday" said on a Monday, only one."""
    assert timer.rule
    rule, now = timer.rule, local_time(scheduler.clocks)
    dues = (rule.after(max(datetime.combine(day, time()) - _TICK, now)) for day in days)
    hit = [day for day, due in zip(days, dues, strict=True) if due and due.date() == day]
    hit = hit[:1] if len(hit) == 2 and (hit[1] - hit[0]).days == 7 else hit
    skips = tuple(sorted(day for day in {*rule.skips, *hit} if day >= now.date()))
    if (rule := replace(rule, skips=skips)).after(now):
        scheduler.move(timer, rule)
    else:
        scheduler.cancel(timer)
    return hit


def days_named(whens: Sequence[When], today: date) -> list[date]:
    days = list[date]()
    for when in whens:
        if period := period_of(when, today):
            span = (period[0] + timedelta(at) for at in range((period[1] - period[0]).days + 1))
            days += [d for d in span if not when.repeat or d.weekday() in when.repeat.weekdays]
        elif not when.repeat:
            days += days_of(when, today)
    return days


def length_of(when: When, today: date) -> int | None:
    """The seconds of "in an hour". None for a time of day."""
    if when.seconds is None or when.repeat:
        return None
    if not 1 <= when.seconds <= _LONGEST_SECONDS:
        raise Unplanned("schedule.too_far" if when.seconds > 0 else "schedule.past")
    if when.days not in (None, (today,)):
        raise NoTime
    return when.seconds


def _moved(scheduler: Scheduler, rule: Rule, due: datetime, to: Target) -> Rule:
    now = scheduler.clocks.wall()
    if isinstance(to, When):
        if length := length_of(to, local_time(scheduler.clocks).date()):
            return Rule(Rule(datetime.min).local(round(now + length)))
        return moved(to, rule, due, now)
    rule = shifted(rule, due, timedelta(seconds=to))
    if not rule.after(rule.local(now)):
        raise Unplanned("schedule.past")
    return rule
