"""Devices, their states and their changes, in words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.defining import brief, listed
from sonia_tui.tools.mcp.home.changes import Change
from sonia_tui.tools.mcp.home.devices import Device, number_in
from sonia_tui.tools.mcp.home.inquiry import Inquiry
from sonia_tui.tools.mcp.home.terms import grammar
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.words import folded

MOST_NAMED = 6
_NAME_CHARACTERS = 60
_STATES = (
    "on", "off", "open", "closed", "opening", "closing", "locked", "unlocked", "locking",
    "unlocking", "jammed", "unavailable",
)  # fmt: skip
_OPENINGS = ("door", "garage_door", "window", "opening")
_UNITS = {"%": "percent", "°C": "degrees", "°F": "degrees"}


@dataclass(frozen=True)
class _Noun:
    text: str
    is_plural: bool
    is_feminine: bool


def state_of(device: Device) -> str:
    """One of the plain states, if it is in one."""
    state = "unavailable" if device.state == "unknown" else device.state
    if device.domain == "binary_sensor" and device.device_class in _OPENINGS:
        return {"on": "open", "off": "closed"}.get(state, state)
    if device.domain == "binary_sensor" and device.device_class == "lock":
        return {"on": "unlocked", "off": "locked"}.get(state, state)
    has_modes = device.domain in ("climate", "media_player")
    return "on" if has_modes and state not in ("off", "standby", "unavailable") else state


def named_in(inquiry: Inquiry) -> list[Device]:
    """Those that are the answer to it."""
    return [each for each in inquiry.devices if inquiry.only in ("", state_of(each))]


class Wording:
    def __init__(self, house: Sequence[Device], language: Language) -> None:
        self._house, self._language = house, language

    def names(self, devices: Iterable[Device]) -> list[str]:
        return [self._noun(each).text for each in devices]

    def doing(self, changes: Sequence[Change]) -> str:
        """As in "turn off the lamp and the fan, and lock the front door"."""
        alike: dict[tuple[str, float | None], list[Device]] = {}
        for change in changes:
            alike.setdefault((change.deed, change.level), []).append(change.device)
        phrases = []
        for (deed, level), devices in alike.items():
            names, value = listed(self.names(devices), self._language), self._number(level or 0)
            phrases.append(tr_in(self._language, f"home.to.{deed}", names=names, value=value))
        return listed(phrases, self._language)

    def answer(self, inquiry: Inquiry) -> str:
        devices = named_in(inquiry)
        if not devices and len(inquiry.devices) > MOST_NAMED:
            states = listed([*dict.fromkeys(self._told(inquiry.devices))], self._language)
            return self._text("home.none_of", count=len(inquiry.devices), states=states)
        devices = devices or list(inquiry.devices)
        words = self.states([(each, inquiry.about) for each in devices[:MOST_NAMED]])
        more = len(devices) - MOST_NAMED
        return f"{words} {self._text('home.more', count=more)}" if more > 0 else words

    def states(self, asked: Sequence[tuple[Device, str]]) -> str:
        """One sentence on the devices, each with the quantity that is wanted of it."""
        alike: dict[str, list[_Noun]] = {}
        for device, about in asked:
            alike.setdefault(self._forms(device, about), []).append(self._noun(device))
        phrases = []
        for forms, nouns in alike.items():
            is_plural = len(nouns) > 1 or nouns[0].is_plural
            at, choices = is_plural + 2 * all(each.is_feminine for each in nouns), forms.split("|")
            names = listed([each.text for each in nouns], self._language)
            phrases.append(f"{names} {choices[at % len(choices)]}")
        sentence = "; ".join(phrases)
        return f"{sentence[:1].upper()}{sentence[1:]}."

    def _told(self, devices: Sequence[Device]) -> list[str]:
        return [self._forms(each, "").split("|")[1] for each in devices]

    def _forms(self, device: Device, about: str) -> str:
        """What is said of it, in the singular and the plural, and then in their feminines."""
        state, level = state_of(device), device.level
        if device.domain == "climate" and state != "unavailable":
            measured = device.number("current_temperature")
            if measured is not None and level is not None and about == "temperatures":
                values = {"value": self._number(level), "measured": self._number(measured)}
                return self._text("home.is.set_and_measuring", **values)
            if measured is not None and (about == "temperature" or (about and level is None)):
                return self._text("home.is.measuring", value=self._number(measured))
            if level is not None and (about or state == "on"):
                key = "home.is.set_to" if about else "home.is.on_and_set_to"
                return self._text(key, value=self._number(level))
        if state == "on" and level and about:
            return self._text("home.is.at", value=self._number(level))
        if state == "open" and level and (about or level < 100):
            return self._text("home.is.open_by", value=self._number(level))
        if state in _STATES:
            return tr_in(self._language, f"home.is.{state}")
        return self._text("home.is.reading", value=self._reading(device).replace("|", " "))

    def _reading(self, device: Device) -> str:
        value, unit = number_in(device.state), str(device.attributes.get("unit_of_measurement", ""))
        text = device.state.replace("_", " ") if value is None else self._number(value)
        spoken = tr_in(self._language, f"home.unit.{_UNITS[unit]}") if unit in _UNITS else unit
        return brief(f"{text} {spoken}", _NAME_CHARACTERS)

    def _noun(self, device: Device) -> _Noun:
        name = brief(device.name, _NAME_CHARACTERS)
        name = " ".join(word.lower() if word.istitle() else word for word in name.split())
        rules = grammar(self._language)["articles"]
        rule = next(each for each in rules if re.search(each["name"], folded(name)))
        text = f"{rule['article']}{name}"
        if device.room and any(each.name == device.name and each != device for each in self._house):
            text = self._text("home.in_room", name=text, room=brief(device.room, _NAME_CHARACTERS))
        return _Noun(text, rule.get("plural", False), rule.get("feminine", False))

    def _number(self, value: float) -> str:
        return numbers_in(self._language).written(Decimal(str(value)), 2, 1)

    def _text(self, key: str, **fields: object) -> str:
        return tr_in(self._language, key, **fields)
