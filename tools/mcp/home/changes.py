"""What can be done to a device, and what a clause asks of one."""

from dataclasses import dataclass, replace

from sonia_tui.tools.mcp.home.clauses import DIRECTIONS, Amount, Clause, Unreadable
from sonia_tui.tools.mcp.home.devices import Device
from sonia_tui.tools.mcp.home.terms import profile_of

_SWITCHED = ("light", "switch", "fan", "climate", "media_player", "input_boolean", "humidifier")
_MOVED = ("cover", "valve")
# What each verb does to a device of each domain.
_DEEDS = {
    "on": dict.fromkeys((*_SWITCHED, "scene"), "on") | {"valve": "open"},
    "off": dict.fromkeys(_SWITCHED, "off") | {"valve": "close"},
    "start": dict.fromkeys(("switch", "fan", "climate", "humidifier", "scene"), "on"),
    "stop": dict.fromkeys(("switch", "fan", "climate", "humidifier"), "off") | {"cover": "stop"},
    "open": dict.fromkeys(_MOVED, "open") | {"lock": "unlock"},
    "close": dict.fromkeys(_MOVED, "close") | {"lock": "lock"},
    "lock": {"lock": "lock"},
    "unlock": {"lock": "unlock"},
}
LEVEL_OF = {"light": "brightness", "fan": "speed", "climate": "temperature"}
LEVEL_OF |= dict.fromkeys(_MOVED, "position")
_ONLY_FOR = {"brighter": "light", "dimmer": "light", "warmer": "climate", "cooler": "climate"}
# Words that make one verb together, as in "shut off" and "lock up".
_PAIRS = {
    frozenset(pair.split()): verb
    for pair, verb in {
        "close off": "off", "kill off": "off", "start on": "on", "start up": "start",
        "open up": "open", "close down": "close", "close up": "close", "lock up": "lock",
        "close lock": "lock", "open unlock": "unlock", "dimmer down": "dimmer",
        "brighter up": "brighter", "warmer up": "warmer", "cooler down": "cooler", "kill": "off",
    }.items()
}  # fmt: skip
_STEPS = {"light": 20, "fan": 33, "climate": 1, "cover": 20, "valve": 20}
_CELSIUS, _FAHRENHEIT = (5, 35), (40, 95)


@dataclass(frozen=True)
class Change:
    device: Device
    deed: str  # a value of _DEEDS or of LEVEL_OF
    level: float | None = None
    step: float = 0  # if the level was asked for as so much more than it is


def verb_of(clause: Clause) -> str:
    """Empty if it has only an amount. Raises Unreadable."""
    actions = clause.actions
    if len(actions) > 1 and actions not in _PAIRS:
        raise Unreadable
    return _PAIRS.get(actions) or next(iter(actions), "")


def is_able(device: Device, clause: Clause) -> bool:
    verb, amount, domain = verb_of(clause), clause.amount, device.domain
    if _is_a_plain_verb(verb, amount):
        return domain in _DEEDS[verb]
    if verb in _DEEDS and (domain not in _DEEDS[verb] or verb in ("off", "stop")):
        return False
    if amount and amount.unit and (amount.unit == "percent") == (domain == "climate"):
        return False
    return domain in LEVEL_OF and _ONLY_FOR.get(verb, domain) == domain


def change_of(device: Device, clause: Clause) -> Change:
    """For a device that is able. Raises Unreadable."""
    verb, amount = verb_of(clause), clause.amount
    if _is_a_plain_verb(verb, amount):
        return Change(device, _DEEDS[verb][device.domain])
    is_all_the_way = not amount or _is_full(amount)
    if device.domain in _MOVED and verb in DIRECTIONS and is_all_the_way:
        if "awning" in profile_of(device).meanings:
            raise Unreadable  # one that is lowered is open
        if amount or "little" not in clause.parts:
            return Change(device, "open" if verb == "up" else "close")
    return checked(_leveled(device, verb, amount), amount.unit if amount else "")


def renewed(change: Change, device: Device) -> Change:
    """For the device as it is now. Raises Unreadable."""
    return checked(_stepped(device, change.step)) if change.step else replace(change, device=device)


def checked(change: Change, unit: str = "") -> Change:
    """Raises Unreadable for a level that no such device has."""
    device, (least, most) = change.device, (0, 100)
    if change.deed == "temperature":
        least, most = _FAHRENHEIT if device.is_fahrenheit else _CELSIUS
    is_other_scale = unit == ("celsius" if device.is_fahrenheit else "fahrenheit")
    if change.level is not None and (is_other_scale or not least <= change.level <= most):
        raise Unreadable("out_of_range")
    if change.level == 0 and change.deed in ("brightness", "speed"):
        return Change(device, "off", step=change.step)
    return change


def _is_a_plain_verb(verb: str, amount: Amount | None) -> bool:
    """There is no level in "close it all the way"."""
    return verb in _DEEDS and (not amount or (_is_full(amount) and verb not in ("on", "start")))


def _is_full(amount: Amount) -> bool:
    return amount.is_word and amount.number == 100


def _leveled(device: Device, verb: str, amount: Amount | None) -> Change:
    direction, deed = DIRECTIONS.get(verb, 0), LEVEL_OF[device.domain]
    if amount and _is_full(amount) and direction < 0:
        return Change(device, deed, 1)
    if amount and (amount.link in ("to", "at") or not (direction or amount.link)):
        if verb == "close" and not amount.link:
            raise Unreadable  # 30 percent closed, or open?
        return Change(
            device, deed, amount.number if deed == "temperature" else round(amount.number)
        )
    if not direction or (amount and not (amount.link or amount.unit)):
        raise Unreadable  # "turn it up 25" may be by or to
    return _stepped(device, direction * (amount.number if amount else _STEPS[device.domain]))


def _stepped(device: Device, step: float) -> Change:
    deed = LEVEL_OF[device.domain]
    now = 0 if device.state == "off" and deed != "temperature" else device.level
    if now is None:
        raise Unreadable
    level = now + step if deed == "temperature" else round(min(max(now + step, min(now, 1)), 100))
    return Change(device, deed, level, step)
