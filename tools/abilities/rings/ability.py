"""Stopping and snoozing whatever rings."""

import re
from collections.abc import Sequence
from functools import cache

from sonia_tui.config import limits
from sonia_tui.config.languages import Language, words_in_any
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.time.ability import spoken_duration
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.defining import done, failed, tool
from sonia_tui.tools.provider.host import Ability, first_call
from sonia_tui.tools.schedule.changing import changing, next_ring
from sonia_tui.tools.schedule.entries import Timer
from sonia_tui.tools.schedule.scheduler import Scheduler
from sonia_tui.tools.words import words_of

SNOOZE_SECONDS = 600
_LONGEST_DISMISSAL_WORDS = 8


class Rings(Ability):
    name = "rings"
    _kind = "alarm"
    _rank = 99

    def tools(self) -> list[Tool]:
        seconds = {"type": "integer", "minimum": 1, "maximum": limits.TIMER_SECONDS}
        stop, snooze = (changing(self.house.scheduler, run) for run in (self._stop, self._snooze))
        return [
            tool("stop_ring", "Silence what is ringing.", stop),
            tool("snooze_ring", "Have what is ringing ring later.", snooze, seconds=seconds),
        ]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        return first_call(self.name, words, language, bool(self.house.scheduler.ringing()))

    def summary(self, language: Language) -> str:
        return ""

    def _stop(self, arguments: Arguments, language: Language) -> ToolResult:
        scheduler = self.house.scheduler
        if not (ringing := scheduler.ringing()):
            return failed(tr_in(language, "rings.none"))
        return done(" ".join(silence(scheduler, timer, language) for timer in ringing))

    def _snooze(self, arguments: Arguments, language: Language) -> ToolResult:
        scheduler, seconds = self.house.scheduler, int(arguments.get("seconds", SNOOZE_SECONDS))
        if not (ringing := scheduler.ringing()):
            return failed(tr_in(language, "rings.none"))
        for timer in ringing:
            scheduler.wind(timer, seconds, paused=False)
        return done(tr_in(language, "rings.snoozed", length=spoken_duration(seconds, language)))


def silence(scheduler: Scheduler, timer: Timer, language: Language) -> str:
    """End its ring, and say when it comes next. Hold the scheduler's lock."""
    words = tr_in(language, "rings.stopped", name=timer.name(language))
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
        return done(tr_in(language, "timers.already_over", timer=ended.name(language)))
    return fitting


def cancel_or_silence(scheduler: Scheduler, timer: Timer, language: Language) -> str:
    """Cancelling a daily alarm while it rings must not cost tomorrow's."""
    if timer.repeats and (timer.ring or timer.snoozed):
        return silence(scheduler, timer, language)
    scheduler.cancel(timer)
    return tr_in(language, "timers.cancelled", timer=timer.name(language))


def is_dismissal(utterance: str) -> bool:
    words = words_of(utterance)
    if len(words) > _LONGEST_DISMISSAL_WORDS:
        return False
    rest, count = _any_of("dismissals").subn("", " ".join(words))
    return count > 0 and not _any_of("courtesy").sub("", rest).strip()


@cache
def _any_of(kind: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(words_in_any(kind), key=len, reverse=True))})\b")
