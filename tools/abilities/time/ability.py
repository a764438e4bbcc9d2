"""The time and the date, here and now."""

from dataclasses import replace
from datetime import datetime

from sonia_tui.config.languages import Language, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.time.reader import TimeReader
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.defining import read_tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.reading.saying import clock_face, full_date
from sonia_tui.tools.schedule.clocks import local_time


class Time(ToolProvider):
    tier = Tier.ESSENTIAL
    request_kind = "clock"
    defers_to = "follow_up"  # "che giorno è?" may be about the day that was just named
    reader_class = TimeReader

    def tools(self) -> list[Tool]:
        telling = read_tool(
            "get_datetime", "The user's local date and time now.", self._tell,
            part={"enum": ["time", "date", "both"]},
        )  # fmt: skip
        return [replace(telling, foretell=lambda *given: self._tell(*given).spoken)]

    def defers(self, call: ToolCall) -> bool:
        """Whatever came before, "what time is it?" asks for the clock."""
        return call.arguments.get("part") != "time"

    def _tell(self, arguments: Arguments, language: Language) -> ToolResult:
        now = local_time(self.context.clock).astimezone()
        said = {"time": spoken_time(now, language), "date": spoken_date(now, language)}
        said["both"] = f"{said['time']} {said['date']}"
        text = f"{said['both']} ({now.isoformat(timespec='seconds')})"
        return ToolResult(True, text, said[arguments.get("part", "both")])


def spoken_time(now: datetime, language: Language) -> str:
    saying = language_data(language, "dates")["saying"]
    named = saying["named_hours"].get(str(now.hour))
    fields = {"hour": named or now.hour, "minute": now.minute, "time": clock_face(now, language)}
    words = saying["now" if now.minute else "now_whole_hour"].format(**fields)
    return tr_in(language, "clock.time_singular" if named else "clock.time", time=words)


def spoken_date(now: datetime, language: Language) -> str:
    return tr_in(language, "clock.date", date=full_date(now, language))
