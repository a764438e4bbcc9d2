"""Home Assistant's own tools, as a model that has tools may call them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from sonia_tui.config.languages import LANGUAGES
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolResult, Trait, Turn
from sonia_tui.tools.mcp.home.acting import INTENTS, action_for
from sonia_tui.tools.mcp.home.changes import LEVEL_OF, Change, checked
from sonia_tui.tools.mcp.home.clauses import Unreadable
from sonia_tui.tools.mcp.home.devices import Device, number_in
from sonia_tui.tools.mcp.home.house import House, intent_of
from sonia_tui.tools.mcp.home.inquiry import Inquiry
from sonia_tui.tools.mcp.home.reading import Doubt, HomeReader
from sonia_tui.tools.mcp.home.terms import may_be_a_way_in
from sonia_tui.tools.mcp.outcomes import refusal
from sonia_tui.tools.understanding.choosing import is_a_question

_FOR_DEVICES = {intent for intent, _ in INTENTS.values()}
# These can reach no door, and a small model may fill them in.
_HARMLESS = ("HassMedia", "HassSetVolume", "HassList", "HassShoppingList", "HassVacuum")
_NARROW = ("HassLightSet", "HassFanSetSpeed", "HassClimate", "HassHumidifier", *_HARMLESS)
_TARGETS = {"name", "area", "domain", "device_class"}
_SWITCHING = {
    "HassTurnOn": {"lock": "lock", "cover": "open", "valve": "open", "": "on"},
    "HassTurnOff": {"lock": "unlock", "cover": "close", "valve": "close", "": "off"},
    "HassStopMoving": {"cover": "stop", "valve": "stop", "": ""},
}
_SENSORS = ("sensor", "binary_sensor")

_Prepare = Callable[[Arguments, Turn], Action | ToolResult]


def guarded(tool: Tool, house: House, write: _Prepare, asking: _Prepare) -> Tool:
    """`write` prepares it as any server's write, and `asking` as one that must be approved."""
    intent = intent_of(tool.spec.name)
    traits = tool.traits if intent.startswith(_HARMLESS) else Trait.MODELS_OWN
    if tool.risk == "read" and intent not in _FOR_DEVICES:
        return replace(tool, traits=traits)
    prepare = partial(_prepare, intent, house, write, asking)
    return replace(tool, prepare=prepare, traits=traits, risk="write")


def _prepare(
    intent: str, house: House, write: _Prepare, asking: _Prepare, arguments: Arguments, turn: Turn
) -> Action | ToolResult:
    language, usual = turn.language, write(arguments, turn)
    if isinstance(usual, ToolResult):
        return usual
    given = {name: value for name, value in arguments.items() if value not in (None, "", [])}
    level = next((name for each, name in INTENTS.values() if each == intent), "")
    if intent not in _FOR_DEVICES or given.keys() - _TARGETS != {level} - {""}:
        # A script, an action or a whole floor may hold a door.
        is_safe = intent.startswith(_NARROW) and turn.model_has_tools
        return usual if is_safe else asking(arguments, turn)
    if (devices := house.look()) is None:
        return refusal(tr_in(language, "mcp.no_answer", server=house.server))
    try:
        changes = _changes(intent, given, number_in(given.get(level)), devices)
    except Unreadable as error:
        return refusal(tr_in(language, f"home.{error.key}"))
    if not changes:  # not final: the model may look the name up, and try again
        words = tr_in(language, "home.not_found", words=given.get("name") or given.get("area", ""))
        return ToolResult(False, words, words)
    meanings = (HomeReader(devices).meaning(turn.words, each) for each in LANGUAGES)
    is_doubted = any(isinstance(each, Doubt | Inquiry) for each in meanings)
    is_doubted |= is_a_question(turn.words, language)
    return action_for(house, changes, language, bool(usual.confirm) or is_doubted)


def _changes(
    intent: str, given: Arguments, level: float | None, house: Sequence[Device]
) -> list[Change]:
    """Raises Unreadable."""
    wanted = {key: _values(given[key]) for key in _TARGETS & given.keys()}
    if wanted.get("name") == {"all"}:
        del wanted["name"]
    fitting = [each for each in house if each.domain not in _SENSORS and _fits(each, wanted)]
    if wanted.keys() <= {"area"}:  # the server would unlock a room's door with its lights
        fitting = [each for each in fitting if not may_be_a_way_in(each)]
    deeds = {each: _deed(intent, each) for each in fitting}
    changes = [checked(Change(each, deed, level)) for each, deed in deeds.items() if deed]
    is_one_meant = "name" in wanted or not wanted or intent == INTENTS["temperature"][0]
    if (is_one_meant and len(changes) > 1) or (not wanted and level is None):
        raise Unreadable
    return changes


def _deed(intent: str, device: Device) -> str:
    if deeds := _SWITCHING.get(intent):
        return deeds.get(device.domain, deeds[""])
    deed = LEVEL_OF.get(device.domain, "")
    return deed if deed and INTENTS[deed][0] == intent else ""


def _fits(device: Device, wanted: dict[str, set[str]]) -> bool:
    own = {"name": device.names, "area": device.rooms, "domain": [device.domain]}
    return all(_values(own.get(key, [device.device_class])) & each for key, each in wanted.items())


def _values(value: object) -> set[str]:
    values = value if isinstance(value, list | tuple) else [value]
    return {str(each).strip().casefold() for each in values}
