"""What names mean, so that "la luce in cucina" finds "Kitchen Lights"."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from sonia_tui.config.languages import (
    DEFAULT_LANGUAGE,
    LANGUAGES,
    Language,
    alternatives,
    language_data,
)
from sonia_tui.tools.mcp.home.devices import Device
from sonia_tui.tools.mcp.wording import as_words
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.words import words_of

_SORTS = ("kinds", "quantities", "rooms", "outdoors", "things")
_LONGEST_PHRASE = 4
_OF_DOMAIN = {
    "light": "light brightness", "fan": "fan speed", "lock": "lock door", "switch": "plug",
    "climate": "thermostat temperature", "cover": "position", "valve": "valve position",
    "media_player": "player",
}  # fmt: skip
_OF_CLASS = {
    "shade": "blind", "shutter": "blind", "garage": "garage door", "garage_door": "garage door",
    "outlet": "plug",
}  # fmt: skip
# What a word may also stand for, where nothing has the word itself.
BROADER = {"lamp": "light", "curtain": "covering", "blind": "covering"}
_WAYS_IN = {"door", "gate", "garage", "lock"}
_NO_WAY_IN = {"covering", "awning", "window"}
_OPEN_NOTHING = ("light", "fan", "climate", "media_player", "humidifier")
_ARE_WHAT_THEY_SAY = ("switch", "input_boolean", "valve")


@dataclass(frozen=True)
class Term:
    meaning: str  # a key of the grammar's tables, or else the word's stem
    sort: str  # the table that has it, if any
    stems: tuple[str, ...]  # of the words as they were said
    is_plural: bool = False

    @property
    def is_place(self) -> bool:
        return self.sort in ("rooms", "outdoors")


TEMPERATURE = Term("temperature", "quantities", ("temperatur",))


@dataclass(frozen=True)
class Profile:
    """All that a device may be called by."""

    names: Sequence[Sequence[Term]]
    rooms: Sequence[Sequence[Term]]
    meanings: frozenset[str]
    stems: frozenset[str]

    def has(self, term: Term) -> bool:
        # "The ceiling light" is no name for a fan on the ceiling.
        is_spelt = term.sort != "kinds" and self.stems.issuperset(term.stems)
        return term.meaning in self.meanings or is_spelt


def grammar(language: Language) -> dict[str, Any]:
    return language_data(language, "grammar/home")


@cache
def forms(language: Language, name: str) -> tuple[str, ...]:
    """A list of words in the grammar's [forms]."""
    return alternatives(grammar(language)["forms"][name])


def terms_of(words: Sequence[str], languages: Iterable[Language]) -> list[Term]:
    own = tuple(dict.fromkeys([*languages, DEFAULT_LANGUAGE]))
    phrases, small = _phrases(own), _small_words(own)
    terms, at = list[Term](), 0
    while at < len(words):
        size = phrase_length(words[at:], own) or 1
        part, at = words[at : at + size], at + size
        stems = tuple(_stem(word, own) for word in part if word not in small)
        is_plural = any(part[0] in forms(each, "plurals") for each in own)
        if known := phrases.get(" ".join(part)):
            terms += [Term(meaning, sort, stems, is_plural) for meaning, sort in known]
        elif stems:
            terms.append(Term(stems[0], "", stems))
    return terms


def phrase_length(words: Sequence[str], languages: tuple[Language, ...]) -> int:
    """Of the longest noun of the grammar's that the words start with."""
    sizes = range(min(_LONGEST_PHRASE, len(words)), 0, -1)
    return next((size for size in sizes if " ".join(words[:size]) in _phrases(languages)), 0)


@lru_cache(maxsize=4096)
def profile_of(device: Device) -> Profile:
    spellings = dict.fromkeys([*device.names, *map(as_words, device.names)])  # "HeatPump"
    names = [terms_of(words_of(name), LANGUAGES) for name in spellings]
    rooms = [terms_of(words_of(room), LANGUAGES) for room in device.rooms]
    own = _OF_CLASS.get(device.device_class, device.device_class)
    meanings = {*_OF_DOMAIN.get(device.domain, "").split(), *own.split()}
    terms = [term for name in names for term in name]
    meanings |= {term.meaning for term in terms}
    terms += [term for room in rooms for term in room]
    meanings |= {term.meaning for term in terms if term.sort != "kinds"}
    meanings |= {BROADER[each] for each in meanings & BROADER.keys()}
    stems = frozenset(stem for term in terms for stem in term.stems)
    return Profile(names, rooms, frozenset(meanings), stems)


def may_be_a_way_in(device: Device) -> bool:
    """True of a scene, a group and a cover that does not say what it is, too."""
    if device.domain in _OPEN_NOTHING:
        return False
    profile = profile_of(device)
    named = {term.meaning for name in profile.names for term in name}
    own = _OF_CLASS.get(device.device_class, device.device_class).split()
    if not _WAYS_IN.isdisjoint([*named, *own]):
        return True
    if device.domain == "cover":
        return _NO_WAY_IN.isdisjoint(profile.meanings)
    return device.domain not in _ARE_WHAT_THEY_SAY


def _stem(word: str, languages: Sequence[Language]) -> str:
    numbers = (numbers_in(each).whole([word]) for each in languages)
    if number := next(filter(None, numbers), None):
        return str(number[0])
    return re.sub(r"(?<=...)(?:e?s|[aeio])$", "", word)


@cache
def _phrases(languages: tuple[Language, ...]) -> dict[str, list[tuple[str, str]]]:
    """A phrase that stands under several keys means them all, as "plafoniera" does."""
    found: dict[str, list[tuple[str, str]]] = {}
    for language in reversed(languages):
        own: dict[str, list[tuple[str, str]]] = {}
        for sort in _SORTS:
            for meaning, phrases in grammar(language)[sort].items():
                for phrase in alternatives(phrases):
                    own.setdefault(phrase, []).append((meaning, sort))
        found |= own
    return found


@cache
def _small_words(languages: tuple[Language, ...]) -> frozenset[str]:
    return frozenset(w for each in languages for w in forms(each, "small"))
