"""Stopping and snoozing whatever rings."""

from collections.abc import Sequence

from sonia_tui.config import limits
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.rings.reader import RingReader
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult, Trait
from sonia_tui.tools.defining import done, failed, marked, tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.reading.saying import spoken_duration
from sonia_tui.tools.reading.sentences import first_call
from sonia_tui.tools.schedule.changing import changing
from sonia_tui.tools.schedule.ringing import silence

SNOOZE_SECONDS = 600


class Rings(ToolProvider):
    tier = Tier.EVERYDAY
    priority = 3
    request_kind = "alarm"
    reader_class = RingReader

    def tools(self) -> list[Tool]:
        seconds = {"type": "integer", "minimum": 1, "maximum": limits.TIMER_SECONDS}
        stop, snooze = (changing(self.context.scheduler, run) for run in (self._stop, self._snooze))
        tools = [
            tool("stop_ring", "Silence what is ringing.", stop),
            tool("snooze_ring", "Have what is ringing ring later.", snooze, seconds=seconds),
        ]
        return [marked(each, Trait.ENDS_A_RING) for each in tools]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        return first_call(self.name, words, language, bool(self.context.scheduler.ringing()))

    def _stop(self, arguments: Arguments, language: Language) -> ToolResult:
        scheduler = self.context.scheduler
        if not (ringing := scheduler.ringing()):
            return failed(tr_in(language, "rings.none"))
        return done(" ".join(silence(scheduler, timer, language) for timer in ringing))

    def _snooze(self, arguments: Arguments, language: Language) -> ToolResult:
        scheduler, seconds = self.context.scheduler, int(arguments.get("seconds", SNOOZE_SECONDS))
        if not (ringing := scheduler.ringing()):
            return failed(tr_in(language, "rings.none"))
        for timer in ringing:
            scheduler.wind(timer, seconds, paused=False)
        return done(tr_in(language, "rings.snoozed", length=spoken_duration(seconds, language)))
