"""The battery, the disk and the memory."""

from decimal import Decimal
from pathlib import Path

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.machine.reader import MachineReader
from sonia_tui.tools.contract import Arguments, Tool, ToolResult
from sonia_tui.tools.defining import done, read_tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.saying import spoken_duration


class Machine(ToolProvider):
    tier = Tier.EVERYDAY
    request_kind = "machine"
    reader_class = MachineReader

    def tools(self) -> list[Tool]:
        part = {"enum": ["battery", "disk", "memory"]}
        return [read_tool("get_machine_status", "This computer's state.", _tell, part=part)]


def _tell(arguments: Arguments, language: Language) -> ToolResult:
    parts = {"battery": _battery, "disk": _disk, "memory": _memory}
    wanted = [parts[arguments["part"]]] if "part" in arguments else parts.values()
    return done(" ".join(tell(language) for tell in wanted))


def _battery(language: Language) -> str:
    import psutil

    try:
        battery = psutil.sensors_battery()
    except FileNotFoundError:  # a container may have no power_supply folder
        battery = None
    if battery is None:
        return tr_in(language, "machine.no_battery")
    percent = round(battery.percent)
    if battery.power_plugged:
        return tr_in(language, "machine.plugged_in", percent=percent)
    if battery.secsleft < 60:  # negative when the system does not know
        return tr_in(language, "machine.battery", percent=percent)
    left = spoken_duration(int(battery.secsleft) // 60 * 60, language)
    return tr_in(language, "machine.battery_left", percent=percent, left=left)


def _disk(language: Language) -> str:
    import psutil

    home = Path.home()
    usage = psutil.disk_usage(str(home if home.is_dir() else home.anchor))
    return _free("machine.disk", usage.free / 10**9, usage.total / 10**9, language)


def _memory(language: Language) -> str:
    import psutil

    memory = psutil.virtual_memory()
    return _free("machine.memory", memory.available / 2**30, memory.total / 2**30, language)


def _free(key: str, free: float, total: float, language: Language) -> str:
    figures = [numbers_in(language).written(Decimal(n), 1, 2) for n in (free, total)]
    return tr_in(language, key, free=figures[0], total=figures[1])
