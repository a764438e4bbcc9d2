"""Makes changes, one named device at a time, and says what state the house then reports."""

import time
from collections.abc import Sequence
from functools import partial

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Action, Arguments, ToolResult
from sonia_tui.tools.mcp.failures import decoded
from sonia_tui.tools.mcp.home.changes import Change
from sonia_tui.tools.mcp.home.devices import Device
from sonia_tui.tools.mcp.home.house import House
from sonia_tui.tools.mcp.home.terms import may_be_a_way_in
from sonia_tui.tools.mcp.home.wording import MOST_NAMED, Wording, state_of
from sonia_tui.tools.mcp.outcomes import refusal, write_result
from sonia_tui.tools.mcp.replies import Reply

# Each deed's intent, and the argument that takes its level.
INTENTS = {
    **dict.fromkeys(("on", "open", "lock"), ("HassTurnOn", "")),
    **dict.fromkeys(("off", "close", "unlock"), ("HassTurnOff", "")),
    "stop": ("HassStopMoving", ""),
    "brightness": ("HassLightSet", "brightness"),
    "position": ("HassSetPosition", "position"),
    "speed": ("HassFanSetSpeed", "percentage"),
    "temperature": ("HassClimateSetTemperature", "temperature"),
}
_GOALS = {
    "on": ("on",), "off": ("off", "standby"), "open": ("open", "opening"), "lock": ("locked",),
    "close": ("closed", "closing"), "unlock": ("unlocked", "open"), "stop": ("open", "closed"),
}  # fmt: skip
_SECURING = ("lock", "close", "stop")
_LEEWAY = {"brightness": 1, "position": 5, "speed": 17, "temperature": 0.5}  # a fan has few speeds
_PAUSES_SECONDS = (0, 0.2, 0.4, 0.8, 1.2)


def action_for(
    house: House, changes: Sequence[Change], language: Language, asks: bool
) -> Action | ToolResult:
    """`house.devices` are fresh. A way in asks, whatever `asks` says."""
    wording = Wording(house.devices, language)
    for change in changes:
        [name] = wording.names([change.device])
        if not house.tool_for(INTENTS[change.deed][0]):
            return refusal(tr_in(language, "home.no_tool", action=wording.doing([change])))
        if change.device.state == "unavailable" and len(changes) == 1:
            return refusal(wording.states([(change.device, "")]))
        if _namesakes(change.device, house.devices) != [change.device]:
            return refusal(tr_in(language, "home.namesakes", name=name))
    doors = [each for each in changes if may_be_a_way_in(each.device)]
    opened = (INTENTS[each.deed][0] for each in doors if each.deed not in _SECURING)
    doors_first = sorted(changes, key=lambda each: each not in doors)  # a long question is cut
    return Action(
        partial(_make, house, changes, language), writes=True,
        confirm=wording.doing(doors_first) if asks or doors else None,
        needs_word=any(map(house.is_destructive, opened)),
    )  # fmt: skip


def _namesakes(device: Device, house: Sequence[Device]) -> list[Device]:
    """All that the server would take a call to this one for. To it, "all" is no name."""
    return [
        each
        for each in house
        if each.domain == device.domain
        and device.room in ("", *each.rooms)
        and device.name.casefold() in ("all", *map(str.casefold, each.names))
    ]


def _make(house: House, changes: Sequence[Change], language: Language) -> ToolResult:
    made, failure = list[Change](), None
    for change in changes:
        reply = house.call(INTENTS[change.deed][0], _arguments(change))
        if _was_taken(reply):
            made.append(change)
            continue
        reply = Reply("failed", reply.text) if reply.ok else reply
        why = write_result(reply, "", house.server, language).spoken
        action = Wording(house.devices, language).doing([change])
        failure = failure or f"{tr_in(language, 'home.tried', action=action)} {why}"
        if reply.outcome != "failed":  # the others would each wait as long
            break
    is_done, words = _outcome(house, made, language) if made else (False, "")
    words = f"{words} {failure or ''}".strip()
    return ToolResult(is_done and not failure, words, words, final=True)


def _arguments(change: Change) -> Arguments:
    """Never an area alone, nor a name alone: either may take in a lock."""
    device, level = change.device, INTENTS[change.deed][1]
    arguments: dict[str, object] = {"name": device.name}
    arguments |= {"area": device.room} if device.room else {}
    arguments |= {} if change.deed == "temperature" else {"domain": [device.domain]}
    return arguments | ({level: change.level} if level else {})


def _was_taken(reply: Reply) -> bool:
    body = decoded(reply.text)
    data = body.get("data") if isinstance(body, dict) else None
    return isinstance(data, dict) and bool(data.get("success")) and not data.get("failed")


def _outcome(house: House, changes: Sequence[Change], language: Language) -> tuple[bool, str]:
    """The server reports success even for a lock that then jams, so the states are read back."""
    wording, now = Wording(house.devices, language), dict[Device, Device]()
    for pause in _PAUSES_SECONDS:
        time.sleep(pause)
        now = {each: each for each in house.look() or ()}
        if any(each.device not in now for each in changes):
            return False, tr_in(language, "home.unseen", action=wording.doing(changes))
        if not (behind := [each for each in changes if not _has_come(now[each.device], each)]):
            break

    def states(some: Sequence[Change]) -> str:
        told = some[:MOST_NAMED]
        return wording.states([(now[each.device], _quantity(each)) for each in told])

    if behind:
        words = tr_in(language, "home.tried", action=wording.doing(behind[:MOST_NAMED]))
        done = [each for each in changes if each not in behind]
        return False, f"{states(done) if done else ''} {words} {states(behind)}".strip()
    if len(changes) > MOST_NAMED:
        return True, tr_in(language, "home.changed", count=len(changes))
    if any(each.device.domain == "scene" for each in changes):
        return True, tr_in(language, "home.asked", action=wording.doing(changes))
    return True, states(changes)


def _quantity(change: Change) -> str:
    return "" if change.level is None else "setting"


def _has_come(device: Device, change: Change) -> bool:
    if change.level is None:
        return device.domain == "scene" or state_of(device) in _GOALS[change.deed]
    is_near = device.level is not None and abs(device.level - change.level) <= _LEEWAY[change.deed]
    return is_near or device.state in ("opening", "closing")
