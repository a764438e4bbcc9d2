"""The date, the time and lengths of time, as people say them."""

import time
from dataclasses import replace
from datetime import datetime

from sonia_tui.config.languages import language_data
from sonia_tui.config.strings import Language, tr_in
from sonia_tui.tools.contract import Arguments, Tool, ToolResult
from sonia_tui.tools.defining import acting, listed, tool
from sonia_tui.tools.reading.saying import clock_face, full_date

UNIT_SECONDS = (86_400, 3_600, 60, 1)


def datetime_tool() -> Tool:
    telling = tool(
        "get_datetime",
        "The user's local date and time now.",
        acting(_tell),
        part={"enum": ["time", "date", "both"]},
    )
    return replace(
        telling, risk="read", foretell=lambda arguments, language: _tell(arguments, language).spoken
    )


def _tell(arguments: Arguments, language: Language) -> ToolResult:
    time.tzset()  # the zone may have changed since the app started
    now = datetime.now().astimezone()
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


def spoken_duration(seconds: int, language: Language) -> str:
    singulars = tr_in(language, "clock.one_of_each_unit").split(", ")
    plurals = tr_in(language, "clock.units").split()
    parts = []
    for size, singular, plural in zip(UNIT_SECONDS, singulars, plurals, strict=True):
        amount, seconds = divmod(seconds, size)
        if amount:
            parts.append(singular if amount == 1 else f"{amount} {plural}")
    return listed(parts or [f"0 {plurals[-1]}"], language)
