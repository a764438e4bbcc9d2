"""Ending a ring: the words that do, and what "cancel it" means while one sounds."""

import re
from functools import cache

from sonia_tui.config.languages import Language, words_in_any
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import ToolResult
from sonia_tui.tools.defining import done
from sonia_tui.tools.schedule.changing import next_ring
from sonia_tui.tools.schedule.entries import Timer
from sonia_tui.tools.schedule.scheduler import Scheduler
from sonia_tui.tools.words import words_of

_LONGEST_DISMISSAL_WORDS = 8


def silence(scheduler: Scheduler, timer: Timer, language: Language) -> str:
    """End its ring, and say when it comes next. Hold the scheduler's lock."""
    words = tr_in(language, "schedule.stopped", name=timer.name(language))
    scheduler.end_ring(timer)
    return (
        f"{words} {next_ring(scheduler, timer, language)}"
        if timer.id in scheduler.timers
        else words
    )


def ringing_first(
    scheduler: Scheduler, fitting: list[Timer], label: str, language: Language
) -> list[Timer] | ToolResult:
    """What "cancel it" means: the one that rings, or else nothing if one has only just stopped."""
    if ringing := [each for each in scheduler.ringing() if each in fitting or not label]:
        return ringing[:1]
    if fitting and not label and (ended := scheduler.take_just_ended()):
        return done(tr_in(language, "schedule.already_over", timer=ended.name(language)))
    return fitting


def cancel_or_silence(scheduler: Scheduler, timer: Timer, language: Language) -> str:
    """Cancelling a daily alarm while it rings must not cost tomorrow's."""
    if timer.repeats and (timer.ring or timer.snoozed):
        return silence(scheduler, timer, language)
    scheduler.cancel(timer)
    return tr_in(language, "schedule.cancelled", timer=timer.name(language))


def is_dismissal(utterance: str) -> bool:
    words = words_of(utterance)
    if len(words) > _LONGEST_DISMISSAL_WORDS:
        return False
    rest, count = _any_of("dismissals").subn("", " ".join(words))
    return count > 0 and not _any_of("courtesy").sub("", rest).strip()


@cache
def _any_of(kind: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(words_in_any(kind), key=len, reverse=True))})\b")
