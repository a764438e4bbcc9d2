"""The settings that list places, `library` and `calendar`: their words, and changing one entry."""

import re

from sonia_tui.config.catalogue import is_off

WIKIPEDIA = "wikipedia"  # in `library`, the small one that she fetches
MASK = "********"


def is_word(name: str, place: str) -> bool:
    """As opposed to a path. A folder of that name is written ./wikipedia."""
    return is_off(place) or (name == "library" and place.lower() == WIKIPEDIA)


def in_use(name: str, value: tuple[str, ...]) -> tuple[str, ...]:
    """What the setting stands for, with its default spelt out."""
    if name == "library" and not value:
        return (WIKIPEDIA,)
    return tuple(place for place in value if not is_off(place))


def with_place(name: str, value: tuple[str, ...], *places: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*in_use(name, value), *places)))


def without_place(name: str, value: tuple[str, ...], place: str) -> tuple[str, ...]:
    """An emptied library is `none`, since an empty one would fetch the default again."""
    rest = tuple(each for each in in_use(name, value) if each != place)
    return rest or (("none",) if name == "library" else ())


def masked(place: str) -> str:
    """Of an address, only the host: whoever has the rest can read a private calendar."""
    address = re.fullmatch(r"(\w+://)(?:[^/?#]*@)?([\w.-]*(?::\d+)?(?=[/?#]|$))?.*", place)
    return f"{address[1]}{address[2] or ''}/{MASK}" if address else place
