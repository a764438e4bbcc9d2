"""The date, the time and lengths of time, as people say them."""

import time
from dataclasses import replace
from datetime import datetime

from sonia_tui.config.strings import Language, tr_in
from sonia_tui.tools.builtin.defining import acting, listed, tool
from sonia_tui.tools.contract import Arguments, Tool, ToolResult

UNIT_SECONDS = (86_400, 3_600, 60, 1)


def datetime_tool() -> Tool:
    telling = tool(
        "get_datetime",
        "The user's local date and time now.",
        acting(_tell),
        part={"enum": ["time", "date", "both"]},
    )
    return replace(telling, foretell=lambda arguments, language: _tell(arguments, language).spoken)


def _tell(arguments: Arguments, language: Language) -> ToolResult:
    time.tzset()  # the zone may have changed since the app started
    now = datetime.now().astimezone()
    said = {"time": spoken_time(now, language), "date": spoken_date(now, language)}
    said["both"] = f"{said['time']} {said['date']}"
    text = f"{said['both']} ({now.isoformat(timespec='seconds')})"
    return ToolResult(True, text, said[arguments.get("part", "both")])


def spoken_time(now: datetime, language: Language) -> str:
    if language == "en":
        minutes = f":{now.minute:02}" if now.minute else ""
        clock = f"{now.hour % 12 or 12}{minutes} {'AM' if now.hour < 12 else 'PM'}"
        return tr_in(language, "clock.time", time=clock)
    minutes = f" e {now.minute}" if now.minute else ""
    if hour := {0: "mezzanotte", 1: "l'una", 12: "mezzogiorno"}.get(now.hour):
        return tr_in(language, "clock.time_singular", time=hour + minutes)
    return tr_in(language, "clock.time", time=f"{now.hour}{minutes}")


def spoken_date(now: datetime, language: Language) -> str:
    if language == "en":
        endings = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
        day = f"{now.day}{endings.get(now.day, 'th')}"
    else:
        day = "primo" if now.day == 1 else str(now.day)
    weekday = tr_in(language, "clock.weekdays").split()[now.weekday()]
    month = tr_in(language, "clock.months").split()[now.month - 1]
    return tr_in(language, "clock.date", weekday=weekday, day=day, month=month, year=now.year)


def spoken_duration(seconds: int, language: Language) -> str:
    singulars = tr_in(language, "clock.one_of_each_unit").split(", ")
    plurals = tr_in(language, "clock.units").split()
    parts = []
    for size, singular, plural in zip(UNIT_SECONDS, singulars, plurals, strict=True):
        amount, seconds = divmod(seconds, size)
        if amount:
            parts.append(singular if amount == 1 else f"{amount} {plural}")
    return listed(parts or [f"0 {plurals[-1]}"], language)
