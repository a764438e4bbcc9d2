"""Which devices a question is about, and what of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from sonia_tui.config.languages import Language
from sonia_tui.tools.mcp.home.clauses import pieces, says
from sonia_tui.tools.mcp.home.devices import Device
from sonia_tui.tools.mcp.home.marking import Mark
from sonia_tui.tools.mcp.home.targets import find
from sonia_tui.tools.mcp.home.terms import TEMPERATURE, Term, profile_of, terms_of

# The state that each word asks about.
_STATES = {
    "on": "on", "is_on": "on", "off": "off", "is_off": "off", "open": "open", "is_open": "open",
    "up": "open", "close": "closed", "is_closed": "closed", "down": "closed", "lock": "locked",
    "is_locked": "locked", "unlock": "unlocked", "is_unlocked": "unlocked",
}  # fmt: skip
_SWITCHED = ("light", "switch", "fan", "climate", "media_player", "input_boolean", "humidifier")
_MOVED = ("cover", "valve", "binary_sensor")
# The domains that can be in each state, the likeliest first.
_DOMAINS: dict[str, Sequence[Sequence[str]]] = {
    **dict.fromkeys(("on", "off"), (_SWITCHED, ("valve", "binary_sensor"))),
    **dict.fromkeys(("open", "closed"), (_MOVED, ("lock",))),
    **dict.fromkeys(("locked", "unlocked"), (("lock",), _MOVED)),
}


@dataclass(frozen=True)
class Inquiry:
    devices: Sequence[Device]
    about: str = ""  # "setting", a quantity, "temperatures" for both, or nothing for their state
    only: str = ""  # the state that those to be named are in


def inquiry_in(
    marks: Sequence[Mark], language: Language, house: Sequence[Device], earlier: Sequence[Device]
) -> Inquiry | None:
    parts = {mark.part for mark in marks}
    states = [_STATES[mark.part] for mark in marks if mark.part in _STATES]
    names = (
        [m for m in each if m.part in ("name", "number")]
        for each in pieces(marks, "joint", "sequel")
    )
    groups = [[t for m in each for t in terms_of(m.words, [language])] for each in names if each]
    if "number" in parts:  # "is it set to 21?" names no device
        groups = [
            [t for t in each if _is_had(t, house) or not t.meaning.isdecimal()] for each in groups
        ]
    if parts & {"degrees", "warmth", "feeling"}:
        groups = [[*each, TEMPERATURE] for each in groups or [[]]]
    terms = [term for each in groups for term in each]
    quantity = next((term.meaning for term in terms if term.sort == "quantities"), "")
    about = "setting" if parts & {"setting", "set", "percent"} and not states else quantity
    is_asked = states or about or "status" in parts or says("after_a_device", marks, language)
    is_asked = is_asked or (marks[0].part == "copula" and _has_a_sensor(terms, house))
    if not is_asked or says("how_to", marks, language):
        return None
    if not all(term.sort or _is_had(term, house) for term in terms):
        return None
    is_listing = bool(parts & {"which", "anything"}) or says("listing", marks, language)
    is_counted = is_listing or "all" in parts
    only = states[0] if is_listing and len(set(states)) == 1 else ""
    is_of_all = states and parts & {"anything", "all"}
    is_vague = all(term.sort == "quantities" for term in terms)
    if is_vague and earlier and "indoors" not in parts:
        is_theirs = all(profile_of(each).has(term) for each in earlier for term in terms)
        can_be = (each.domain in chain(*_DOMAINS[state]) for each in earlier for state in states)
        return Inquiry(earlier, about) if is_theirs and all(can_be) else None
    if is_vague and not ("indoors" in parts or (about == "setting" and terms) or is_of_all):
        return None  # the weather's, or the computer's
    state = states[-1] if states else ""
    found = [_asked_of(each, state, about, house, is_counted) for each in groups or [[]]]
    if about == "temperature" and any(term.meaning == "thermostat" for term in terms):
        about = "temperatures"  # either may be meant
    if all(found):
        return Inquiry([*dict.fromkeys(device for each in found for device in each)], about, only)
    sorts = {term.sort for term in terms}
    is_indoors = "rooms" in sorts or "indoors" in parts
    is_ours = ("kinds" in sorts and states) or (is_indoors and sorts & {"kinds", "quantities"})
    return Inquiry(()) if is_ours else None


def _asked_of(
    terms: Sequence[Term], state: str, about: str, house: Sequence[Device], is_all: bool
) -> Sequence[Device]:
    """Several may fit, and then she tells of each."""
    meanings = {term.meaning for term in terms}
    tiers = _DOMAINS.get(state, ())
    if about == "temperature":
        tiers = [("climate",)] if "thermostat" in meanings else [("sensor",), ("climate",)]
        tiers = [("sensor", "climate")] if len(meanings) == 1 else tiers
    elif about == "setting" or "thermostat" in meanings:
        tiers = [("climate", "light", "fan", "cover", "valve"), *tiers]
    elif "door" in meanings and state in ("open", "closed"):
        tiers = [(*_MOVED, "lock")]
    pools = [[each for each in house if each.domain in tier] for tier in tiers] or [list(house)]
    if about in ("temperature", "humidity"):  # and not the battery of that sensor
        pools = [[each for each in pool if _measures(each, about)] for pool in pools]
    if about == "temperature" and not meanings & {"outside", "garden"}:
        pools = [[x for x in pool if "outside" not in profile_of(x).meanings] for pool in pools]
    return next(filter(None, (find(terms, pool, house, is_all).devices for pool in pools)), ())


def _has_a_sensor(terms: Sequence[Term], house: Sequence[Device]) -> bool:
    """Its name may hold the state, as in "is the basement floor wet?"."""
    sensors = (each for each in house if each.domain == "binary_sensor")
    return any(list(terms) in profile_of(each).names for each in sensors)


def _measures(device: Device, quantity: str) -> bool:
    return device.domain != "sensor" or device.device_class in (quantity, "")


def _is_had(term: Term, house: Sequence[Device]) -> bool:
    return any(profile_of(each).has(term) for each in house)
