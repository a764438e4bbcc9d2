"""The user's day: what is on, whether they are free, what is next, and the morning's briefing."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time
from typing import TYPE_CHECKING

from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.config.settings.places import in_use
from sonia_tui.tools.abilities.agenda.briefing import begin_lines, greeting
from sonia_tui.tools.abilities.agenda.entries import AHEAD, Entry, holds, rings
from sonia_tui.tools.abilities.agenda.inquiry import OF_A_PERIOD, OF_ONE_ENTRY, Inquiry
from sonia_tui.tools.abilities.agenda.periods import DAY, periods_in
from sonia_tui.tools.abilities.agenda.reader import TOOL, AgendaReader
from sonia_tui.tools.abilities.agenda.sentences import sentence_in
from sonia_tui.tools.abilities.agenda.wording import Words
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.defining import FLAG, LABEL, both_ends, failed, read_tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.online import quoted_for_a_model
from sonia_tui.tools.provider.reader import Reader
from sonia_tui.tools.reading.names import stems_of
from sonia_tui.tools.reading.wording import is_said
from sonia_tui.tools.schedule.clocks import local_time
from sonia_tui.tools.words import folded

if TYPE_CHECKING:
    from sonia_tui.tools.abilities.agenda.calendars.keeper import Keeper

_PARAMETERS: dict[str, Mapping[str, object]] = {
    "ask": {"enum": [*OF_A_PERIOD, *OF_ONE_ENTRY, "after", "briefing"]},
    "when": {**LABEL, "description": "the user's words, such as 'Friday after 3'"},
    "about": {**LABEL, "description": "words of a title"},
    "past": FLAG,
    "again": {**FLAG, "description": "about what was last told"},
}


class Agenda(ToolProvider):
    tier = Tier.EVERYDAY
    priority = -4  # "when is Easter" is the clock's, though a calendar may have it too
    request_kind = "agenda"

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._lock = threading.Lock()
        self._kept: tuple[tuple[str, ...], Keeper | None] = ((), None)
        self._told: tuple[Sequence[Entry], Mapping[str, str]] = ((), {})  # with their calendars

    def tools(self) -> list[Tool]:
        about = "Read the user's calendar, with their reminders and alarms. It changes nothing."
        tool = read_tool(TOOL, about, self._tell, (), **_PARAMETERS)
        # Anyone who can send an invitation can write a title.
        return [replace(tool, risk="fetch" if self._places else "read", offered=bool(self._places))]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        follows = bool(self._told[0]) and self.context.topic.is_about(self)
        calls = sentence_in(self.name, words, language, follows, self._now, self._is_ours)
        return [call for call in calls if self.keeps(call, language)]

    def last_resort(self, words: str, language: Language) -> Sequence[ToolCall]:
        """A greeting before a request is only a courtesy, so it is no sentence of the grammar."""
        if not is_said(self.name, "greeting", words, language):
            return ()
        today = (self._now, datetime.combine(self._now, time()) + DAY)
        has_news = bool(self._places or rings(self.context.scheduler, [today]))
        has_news = has_news or bool(self.context.providers.briefings(language))
        return [ToolCall(TOOL, {"ask": "briefing"})] if has_news else []

    def open_reader(self) -> Reader:
        return AgendaReader(self.context, self._is_ours)

    def keeps(self, call: ToolCall, language: Language) -> bool:
        return bool(self._places or call.arguments.get("again")) or not self.has_a_rival()

    def warm_up(self) -> None:
        self._keeper()

    def reconfigure(self, settings: Settings) -> None:
        if self._kept[0] != self._places:
            threading.Thread(target=self._keeper, name="calendar", daemon=True).start()

    def forget(self) -> None:
        self._told = (), {}

    def close(self) -> None:
        if keeper := self._kept[1]:
            keeper.close()

    def _tell(self, arguments: Arguments, language: Language) -> ToolResult:
        ask, when = arguments.get("ask", "list"), arguments.get("when", "").strip()
        is_past, is_briefing = arguments.get("past", False), ask == "briefing"
        if not (periods := periods_in(when, language, self._now, is_past)) and when:
            return failed(self.text(language, "which_day"))
        others = begin_lines(self.context.providers.briefings(language) if is_briefing else ())
        if keeper := self._keeper():
            keeper.catch_up()
        words, (told, places) = Words(language, self._now), self._told
        about = arguments.get("about", "")
        inquiry = Inquiry(keeper, self.context.scheduler, words, about, is_past)
        if arguments.get("again") and told and ask in OF_ONE_ENTRY:
            answer = inquiry.again(ask, told)
            places = inquiry.found.places or (places if any(e.calendar for e in told) else {})
        else:
            answer = inquiry.answer("list" if is_briefing else ask, periods)
            places = inquiry.found.places
        self._told = answer.told, places
        if places:
            self.context.emit(inquiry.source(answer, places))
        parts = [answer.words, *inquiry.doubts()]
        if is_briefing:  # one who has no calendar need not hear so every morning
            lines = others()
            own = parts if keeper or not (answer.told or lines) else parts[:1] * bool(answer.told)
            parts = [greeting(words), *own, *lines]
        spoken = " ".join(parts)
        text = both_ends("\n".join([spoken, *inquiry.lines()]), language)
        return ToolResult(True, quoted_for_a_model(text, "a calendar") if keeper else text, spoken)

    def _keeper(self) -> "Keeper | None":
        """Made at the first need, since its libraries are slow to import."""
        with self._lock:
            if (places := self._places) != self._kept[0] and not self.context.closing.cancelled:
                from sonia_tui.tools.abilities.agenda.calendars.keeper import Keeper

                self.close()
                keeper = Keeper(places, self.context.emit, self.context.clock) if places else None
                self._kept = places, keeper
            return self._kept[1]

    def _is_ours(self, name: str, language: Language, is_an_event: bool) -> bool:
        """Whether to look for a name here, and not among the user's notes or in the world."""
        if is_said(self.name, "anybodys", name, language):
            return False
        if self._is_known(name, language):
            return is_an_event or not self._is_noted(name, language)
        return is_an_event and not self._is_noted(name, language)

    def _is_known(self, name: str, language: Language) -> bool:
        keeper, year = self._kept[1], (self._now, self._now + AHEAD)
        own = [each.title for each in rings(self.context.scheduler, [year])]
        return _any_holds([*own, *(keeper.names() if keeper else ())], name, language)

    def _is_noted(self, name: str, language: Language) -> bool:
        return _any_holds(self.context.providers.contents(language), name, language)

    @property
    def _places(self) -> tuple[str, ...]:
        return in_use("calendar", self.context.settings.calendar)

    @property
    def _now(self) -> datetime:
        return local_time(self.context.clock).replace(microsecond=0)


def _any_holds(texts: Sequence[str], name: str, language: Language) -> bool:
    """There may be thousands, so most are ruled out without being cut into words."""
    start = max(stems_of(name, language), key=len)[:3]
    likely = (t for t in texts if start in (t.lower() if t.isascii() else folded(t)))
    return any(holds(text, name, language) for text in likely)
