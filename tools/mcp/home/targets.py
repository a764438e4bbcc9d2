"""Which of the listed devices some words name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sonia_tui.tools.mcp.home.devices import Device
from sonia_tui.tools.mcp.home.terms import BROADER, Term, profile_of


@dataclass(frozen=True)
class Found:
    devices: Sequence[Device]
    is_sure: bool = True  # else the user meant just one of them, or may have


def find(
    terms: Sequence[Term], able: Sequence[Device], house: Sequence[Device], is_all: bool = False
) -> Found:
    """`able` are those of the `house` that the request makes sense for."""
    fitting = _fitting(terms, able)
    if not fitting:
        terms = [replace(each, meaning=BROADER.get(each.meaning, each.meaning)) for each in terms]
        fitting = _fitting(terms, able)
    is_just_a_place = all(_is_place(term, house) for term in terms)
    if not (is_all or is_just_a_place) and (named := _called(terms, fitting, _stems)):
        return Found(named, len(named) == 1)
    fitting = _in_the_room(terms, fitting, house)
    if is_all:
        return Found(fitting)
    if is_just_a_place:  # "turn off the kitchen" may not be meant for the fridge
        return Found(fitting, len(fitting) == 1 and _is_what_a_room_means(fitting[0]))
    has_place = any(_is_place(term, house) for term in terms)
    if any(term.is_plural for term in terms) and has_place and _share_a_room(fitting):
        return Found(fitting)
    if not all(term.sort == "kinds" for term in terms):  # "the light" is not the one called "Lamp"
        fitting = _called(terms, fitting, _meanings) or fitting
    return Found(fitting, len(fitting) == 1)


def _fitting(terms: Sequence[Term], devices: Sequence[Device]) -> list[Device]:
    fitting = (each for each in devices if all(map(profile_of(each).has, terms)))
    return [each for each in fitting if _is_one(terms, each) or _called(terms, [each], _stems)]


def _is_one(terms: Sequence[Term], device: Device) -> bool:
    """A "Door Light" is no door, and a scene called "Lights Out" is no light."""
    kinds = {term.meaning for term in terms if term.sort == "kinds"}
    if device.domain == "light":
        return not kinds or not kinds.isdisjoint(("light", "lamp"))
    return device.domain not in ("scene", "input_boolean")


def _called(
    terms: Sequence[Term], devices: Sequence[Device], key: Callable[[Sequence[Term]], set[str]]
) -> list[Device]:
    """Those that have just this name, said with or without their room."""

    def is_called(device: Device) -> bool:
        profile = profile_of(device)
        rooms = [[], *profile.rooms]
        return any(key([*name, *room]) == key(terms) for name in profile.names for room in rooms)

    named = [each for each in devices if is_called(each)]
    # "The lights in the hall" are more than the one called "Light" there.
    is_plural = any(term.is_plural for term in terms)
    singular = (not any(t.is_plural for t in profile_of(each).names[0]) for each in named)
    return [] if is_plural and len(devices) > 1 and all(singular) else named


def _stems(terms: Sequence[Term]) -> set[str]:
    return {stem for term in terms for stem in term.stems}


def _meanings(terms: Sequence[Term]) -> set[str]:
    """The brightness of a lamp is the lamp's, but a temperature may be a sensor's name."""
    return {term.meaning for term in terms} - {"brightness", "position", "speed"}


def _in_the_room(
    terms: Sequence[Term], devices: Sequence[Device], house: Sequence[Device]
) -> list[Device]:
    """Where there is a Bedroom, "the bedroom" is not the Guest Bedroom too."""
    rooms = {each.room: profile_of(each).rooms for each in house if each.room}
    for key in (_stems, _meanings):
        said = {
            room: max(sizes)
            for room, names in rooms.items()
            if (sizes := [len(key(name)) for name in names if name and key(name) <= key(terms)])
        }
        if meant := {room for room, size in said.items() if size == max(said.values())}:
            return [each for each in devices if each.room in ("", *meant)]
    return list(devices)


def _is_place(term: Term, house: Sequence[Device]) -> bool:
    rooms = (room for each in house for room in profile_of(each).rooms)
    return term.is_place or (not term.sort and any(term in room for room in rooms))


def _share_a_room(devices: Sequence[Device]) -> bool:
    return len({each.room for each in devices}) == 1 and bool(devices[0].room)


def _is_what_a_room_means(device: Device) -> bool:
    return device.domain in ("light", "climate", "lock") or "door" in profile_of(device).meanings
