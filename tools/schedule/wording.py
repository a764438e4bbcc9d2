"""What a timer, alarm or reminder is called, and what it says when it rings."""

import math
from datetime import datetime

from sonia_tui.config.languages import Language, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.defining import listed
from sonia_tui.tools.reading.saying import (
    at_time,
    clock_face,
    date_fields,
    day_and_time,
    near_date,
    spoken_duration,
    weekday_name,
)
from sonia_tui.tools.schedule.entries import Timer
from sonia_tui.tools.schedule.rules import Rule

_NAMED_WEEKS = {(0, 1, 2, 3, 4): "schedule.weekdays", (5, 6): "schedule.weekends"}
_DAY_KINDS = {(0, 1, 2, 3, 4): "schedule.working_day", (5, 6): "schedule.weekend_day"}


def name_of(timer: Timer, language: Language) -> str:
    if timer.label:
        return tr_in(language, f"schedule.{timer.kind}_by_label", label=timer.label)
    if timer.kind != "timer":
        return tr_in(language, f"schedule.{timer.kind}_by_time", time=_time_of(timer, language))
    length = spoken_duration(timer.seconds, language)
    return tr_in(language, "schedule.timer_by_length", length=length)


def panel_label(timer: Timer) -> str:
    label = timer.label or _time_of(timer, timer.language)
    if timer.paused_with is None:
        return label
    return tr_in(timer.language, "schedule.paused_label", label=label)


def ring_words(timer: Timer, late: float, now: datetime) -> str:
    language, name = timer.language, name_of(timer, timer.language)
    if timer.missed:
        ago = spoken_duration(math.ceil(late) if late < 60 else int(late // 60 * 60), language)
        if timer.kind == "timer":
            return tr_in(language, "schedule.timer_missed", timer=name, ago=ago)
        return tr_in(language, "schedule.missed", name=name, ago=ago)
    if timer.kind != "timer":
        what = timer.label or clock_face(now, language)
        return tr_in(language, f"schedule.{timer.kind}_ring", what=what)
    words = tr_in(language, "schedule.timer_ring", timer=name)
    if timer.label:
        words = tr_in(language, "schedule.timer_ring_label", label=timer.label)
    for step in timer.then[:1]:
        words += f" {tr_in(language, 'schedule.next_step', step=step_words(*step, language))}"
    return words


def step_words(seconds: int, label: str, language: Language) -> str:
    length = spoken_duration(seconds, language)
    return f"{length} ({label})" if label else length


def repeat_words(rule: Rule, language: Language) -> str:
    """As in "every weekday at 7 AM"."""
    if rule.unit == "second":
        return tr_in(language, "schedule.every", period=spoken_duration(rule.step, language))
    if rule.unit == "day" and rule.step > 1:
        period = spoken_duration(rule.step * 86_400, language)
        days = tr_in(language, "schedule.every", period=period)
    elif rule.unit == "day" or len(rule.weekdays) == 7:
        days = tr_in(language, "schedule.daily")
    elif rule.unit == "week":
        days = _days_of_the_week(rule.weekdays, language)
    elif rule.nth:
        days = _days_of_the_month(rule, language)
    else:
        days = tr_in(language, f"schedule.each_{rule.unit}", **date_fields(rule.first, language))
    if rule.unit != "day" and rule.step > 1:
        days = tr_in(language, f"schedule.apart_{rule.unit}", days=days, step=rule.step)
    zone = rule.zone.rpartition("/")[2].replace("_", " ")
    return f"{days} {at_time(rule.first, language)}" + f" ({zone})" * bool(zone)


def bounds_words(rule: Rule, now: datetime, language: Language) -> str:
    """As in ", until Friday, March 26th". Empty if it has no end and no exception."""
    words = ""
    if rule.end and rule.unit == "second":
        end = datetime.fromtimestamp(rule.timestamp(rule.latest(rule.end) or rule.end, 0))
        words = tr_in(language, "schedule.until", when=day_and_time(end, now, language))
    elif rule.end:
        last = (rule.latest(rule.end) or rule.end).date()
        words = tr_in(language, "schedule.until", when=near_date(last, now.date(), language))
    if skips := [near_date(day, now.date(), language) for day in rule.skips if day >= now.date()]:
        words += tr_in(language, "schedule.except", days=listed(skips, language))
    return words


def _days_of_the_week(weekdays: tuple[int, ...], language: Language) -> str:
    if len(weekdays) == 6:
        [left_out] = set(range(7)).difference(weekdays)
        return tr_in(language, "schedule.daily_but", day=weekday_name(left_out, language))
    names = listed([weekday_name(day, language) for day in weekdays], language)
    return tr_in(language, _NAMED_WEEKS.get(weekdays, "schedule.every"), period=names)


def _days_of_the_month(rule: Rule, language: Language) -> str:
    saying = language_data(language, "dates")["saying"]
    names, day = saying["nth"], tr_in(language, _DAY_KINDS.get(rule.weekdays, "schedule.any_day"))
    if len(rule.weekdays) == 1:
        names = saying["nth_on"].get(str(rule.weekdays[0]), names)
        day = weekday_name(rule.weekdays[0], language)
    places = [names.get(str(nth)) or saying["day"].format(day=nth) for nth in rule.nth]
    return tr_in(language, "schedule.each_nth", places=listed(places, language), day=day)


def _time_of(timer: Timer, language: Language) -> str:
    if not timer.rule or not timer.next:
        return spoken_duration(timer.seconds, language)
    return clock_face(datetime.fromtimestamp(timer.rule.timestamp(timer.next, 0)), language)
