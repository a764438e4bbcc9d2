"""How an alarm or reminder is said back."""

from collections.abc import Sequence
from datetime import datetime

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.defining import listed
from sonia_tui.tools.reading.saying import day_and_time, spoken_duration
from sonia_tui.tools.schedule.clocks import local_time
from sonia_tui.tools.schedule.entries import Timer
from sonia_tui.tools.schedule.scheduler import Scheduler
from sonia_tui.tools.schedule.wording import bounds_words, repeat_words


def due_of(scheduler: Scheduler, timer: Timer) -> datetime:
    return datetime.fromtimestamp(round(scheduler.due_at(timer)))


def set_words(scheduler: Scheduler, timers: Sequence[Timer], language: Language) -> str:
    times = listed([due_words(scheduler, timer, language) for timer in timers], language)
    words = tr_in(language, f"alarms.{timers[0].kind}_set", when=times)
    return f"{words}: {timers[0].label}." if timers[0].label else f"{words}."


def described(scheduler: Scheduler, timer: Timer, language: Language) -> str:
    what = timer.label or tr_in(language, f"plain.{timer.kind}")
    return f"{what[0].upper()}{what[1:]}, {due_words(scheduler, timer, language)}."


def due_words(scheduler: Scheduler, timer: Timer, language: Language) -> str:
    rule, now = timer.rule, local_time(scheduler.clocks)
    moment = day_and_time(due_of(scheduler, timer), now, language)
    if rule and rule.unit and not timer.snoozed:
        starts_later = (rule.first.date() - now.date()).days > 1
        is_plain = rule.step == 1 and rule.unit in ("day", "week") and not rule.zone
        first = tr_in(language, "alarms.starting", when=moment) * (starts_later or not is_plain)
        return repeat_words(rule, language) + first + bounds_words(rule, now, language)
    if rule or timer.paused_with is not None:
        return moment
    left = max(round(scheduler.left(timer)), 0)
    words = tr_in(language, "alarms.after", length=spoken_duration(left, language))
    return words if left < 3600 else f"{words}, {moment}"
