"""The devices that Home Assistant lists."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sonia_tui.tools.mcp.failures import decoded

_FULL_BRIGHTNESS = 255
_LEVELS = {"light": "brightness", "cover": "current_position", "valve": "current_position"}
_LEVELS |= {"fan": "percentage", "climate": "temperature"}
_WARMEST_ROOM_CELSIUS = 45


@dataclass(frozen=True)
class Device:
    """Equal to itself in any state. The server gives no ids."""

    names: tuple[str, ...]  # and aliases
    domain: str
    rooms: tuple[str, ...] = ()  # its one area's name and aliases
    device_class: str = ""
    state: str = field(default="", compare=False)
    attributes: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def room(self) -> str:
        return self.rooms[0] if self.rooms else ""

    @property
    def level(self) -> float | None:
        """Its brightness, position or speed in percent, or the temperature that it is set to."""
        value = self.number(_LEVELS.get(self.domain, ""))
        return round(100 * value / _FULL_BRIGHTNESS) if value and self.domain == "light" else value

    @property
    def is_fahrenheit(self) -> bool:
        unit = str(self.attributes.get("temperature_unit", ""))
        known = self.level or self.number("current_temperature") or 0
        return "F" in unit if unit else known > _WARMEST_ROOM_CELSIUS

    def number(self, attribute: str) -> float | None:
        return number_in(self.attributes.get(attribute))


def number_in(text: object) -> float | None:
    try:
        value = float(str(text))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def devices_in(answer: str) -> list[Device] | None:
    """From GetLiveContext: JSON around a heading and a YAML list. None if it is not that."""
    import yaml

    body = decoded(answer)
    if not isinstance(body, dict) or not isinstance(body.get("result"), str):
        return None
    # These loaders keep every value as text, where others would make False of "off".
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        rows = yaml.load(body["result"].partition("\n")[2], loader)
    except yaml.YAMLError:
        return None
    if not isinstance(rows, list):
        return None
    return [_device(row) for row in rows if isinstance(row, dict) and _listed(row.get("names"))]


def _device(row: Mapping[str, Any]) -> Device:
    attributes = row["attributes"] if isinstance(row.get("attributes"), dict) else {}
    return Device(
        _listed(row["names"]), str(row.get("domain")), _listed(row.get("areas")),
        str(attributes.get("device_class", "")), str(row.get("state")), attributes,
    )  # fmt: skip


def _listed(text: object) -> tuple[str, ...]:
    return tuple(filter(None, text.split(", "))) if isinstance(text, str) else ()
