"""Ending a ring: the words that do, and what "cancel it" means while one sounds."""

import re
from functools import cache

from sonia_tui.config.languages import Language, words_in_any
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments, ToolResult
from sonia_tui.tools.defining import done, failed
from sonia_tui.tools.schedule.changing import next_ring
from sonia_tui.tools.schedule.entries import Timer
from sonia_tui.tools.schedule.picking import Picker
from sonia_tui.tools.schedule.scheduler import Scheduler
from sonia_tui.tools.schedule.wording import name_of
from sonia_tui.tools.words import words_of

_LONGEST_DISMISSAL_WORDS = 8


def silence(scheduler: Scheduler, timer: Timer, language: Language) -> str:
    """End its ring, and say when it comes next. Hold the scheduler's lock."""
    words = tr_in(language, "schedule.stopped", name=name_of(timer, language))
    scheduler.end_ring(timer)
    is_over = timer.id not in scheduler.timers
    return words if is_over else f"{words} {next_ring(scheduler, timer, language)}"


def cancel_or_silence(scheduler: Scheduler, timer: Timer, language: Language) -> str:
    """Cancelling a daily alarm while it rings must not cost tomorrow's."""
    if timer.repeats and (timer.ring or timer.snoozed):
        return silence(scheduler, timer, language)
    scheduler.cancel(timer)
    return tr_in(language, "schedule.cancelled", timer=name_of(timer, language))


def is_dismissal(utterance: str) -> bool:
    words = words_of(utterance)
    if len(words) > _LONGEST_DISMISSAL_WORDS:
        return False
    rest, count = _any_of("dismissals").subn("", " ".join(words))
    return count > 0 and not _any_of("courtesy").sub("", rest).strip()


@cache
def _any_of(kind: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(words_in_any(kind), key=len, reverse=True))})\b")


def to_cancel(
    scheduler: Scheduler, picker: Picker, picked: tuple[list[Timer], bool], arguments: Arguments,
    language: Language,
) -> tuple[list[Timer], bool] | ToolResult:  # fmt: skip
    """Those of the `picked` that a call to cancel means, and whether it means them all."""
    timers, is_group = picked
    if keep := arguments.get("keep"):
        timers, unknown = picker.all_but(keep, timers)
        if unknown or not timers:
            key = "asking.none_to_keep" if unknown else "asking.no_other"
            return failed(tr_in(language, key, name=unknown))
    if is_group or arguments.get("all") or keep:
        return timers, True
    label = arguments.get("label")
    if ringing := [each for each in scheduler.ringing() if each in timers or not label]:
        return ringing[:1], False
    if timers and not label and (ended := scheduler.take_just_ended()):  # that one was meant
        return done(tr_in(language, "schedule.already_over", timer=name_of(ended, language)))
    return timers, False
