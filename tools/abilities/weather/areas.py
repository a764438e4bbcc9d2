"""States, provinces and countries, by name or abbreviation. The regions are ISO 3166-2's."""

import gettext
import re
from dataclasses import dataclass
from functools import cache

from sonia_tui.config.languages import LANGUAGES, alternatives, language_data
from sonia_tui.tools.abilities.dates.places import country_names
from sonia_tui.tools.words import words_of

# Where people name the state with the town, often by its abbreviation.
FEDERATIONS = ("US", "CA", "AU")


@dataclass(frozen=True)
class Region:
    country: str
    code: str
    names: frozenset[str]  # as `key_of` gives them


def spelt_out(name: str) -> str:
    """Its plain words: "St. Louis" is "saint louis". At the end, "MT" is a state and no mount."""
    words = words_of(name)
    return " ".join([*(_table("spelt_out").get(word, word) for word in words[:-1]), *words[-1:]])


def spellings(town: str) -> list[str]:
    """The atlas has "St Louis", "St. Petersburg" and "Saint Paul"."""
    first, _, rest = town.partition(" ")
    for short, full in _table("spelt_out").items():
        if rest and words_of(first) in ([short], [full]):
            return [f"{start.title()} {rest}" for start in (short, f"{short}.", full)]
    return [town]


def key_of(name: str) -> str:
    """An area's name as it is compared: "N.Y." is "ny", and "Provincia di Como" is "como"."""
    words = re.sub(r"(?<=\b\w) (?=\w\b)", "", spelt_out(name)).split()
    generic = _words("before_areas") | _words("kinds_of_areas")
    return " ".join([word for word in words if word not in generic] or words)


def leads_to_an_area(word: str) -> bool:
    return spelt_out(word) in _words("before_areas")


def regions_named(key: str) -> list[Region]:
    return _regions().get(key, [])


def country_named(key: str, by_code: bool = True) -> str | None:
    """Its two-letter code."""
    return _countries().get(key) or (_country_codes().get(key) if by_code else None)


@cache
def _regions() -> dict[str, list[Region]]:
    import pycountry

    tongues = [
        gettext.translation("iso3166-2", pycountry.LOCALES_DIR, [language], fallback=True)
        for language in LANGUAGES
    ]
    regions: dict[str, list[Region]] = {}
    for each in pycountry.subdivisions:
        written = {each.name, *(tongue.gettext(each.name) for tongue in tongues)}
        written |= {name for name, code in _table("regions").items() if code == each.code}
        # Other names stand in brackets, as in "Wales [Cymru GB-CYM]".
        parts = (part for name in written for part in re.split(r"\[|\b[A-Z]{2}-\w+\]", name))
        country, _, code = each.code.partition("-")
        region = Region(country, code.lower(), frozenset(filter(None, map(key_of, parts))))
        for key in {*region.names, *([region.code] if code.isalpha() else [])}:
            regions.setdefault(key, []).append(region)
    return regions


@cache
def _countries() -> dict[str, str]:
    return {key_of(name): code for name, code in country_names().items()}


@cache
def _country_codes() -> dict[str, str]:
    import pycountry

    return {x.lower(): c.alpha_2 for c in pycountry.countries for x in (c.alpha_2, c.alpha_3)}


@cache
def _table(name: str) -> dict[str, str]:
    tables = (language_data(language, "grammar/weather")[name] for language in LANGUAGES)
    return {key: value for table in tables for key, value in table.items()}


@cache
def _words(name: str) -> frozenset[str]:
    lists = (language_data(language, "grammar/weather")[name] for language in LANGUAGES)
    return frozenset(word for text in lists for word in alternatives(text))
