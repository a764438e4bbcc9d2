"""The day of a holiday, by the rules of a language's holidays.toml."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from functools import cache, lru_cache

from sonia_tui.config.languages import Language, alternatives, language_data

_FIXED = re.compile(r"(\d\d)-(\d\d)")
_LISTED = re.compile(r"([A-Z]{2}) (.+?)(?: ([+-]\d+))?")


@cache
def holiday_names(language: Language) -> Mapping[str, str]:
    """Each name's rule."""
    rules = language_data(language, "holidays")["rules"]
    return {name: rule for rule, names in rules.items() for name in alternatives(names)}


@cache
def nations(language: Language) -> Mapping[str, str]:
    """The country's code for each word such as "Canadian"."""
    table = language_data(language, "holidays")["nations"]
    return {word: code for code, words in table.items() for word in alternatives(words)}


def holiday_in(year: int, name: str, nation: str | None, language: Language) -> date | None:
    """Its first day. None where that country does not keep it, or the year is not known."""
    rule = holiday_names(language)[name]
    if fixed := _FIXED.fullmatch(rule):
        return None if nation else date(year, int(fixed[1]), int(fixed[2]))
    listed = _LISTED.fullmatch(rule)
    assert listed
    day = _holidays_of(nations(language)[nation] if nation else listed[1], year).get(listed[2])
    return day and day + timedelta(days=int(listed[3] or 0))


@lru_cache(maxsize=64)
def _holidays_of(country: str, year: int) -> Mapping[str, date]:
    import holidays

    kinds = getattr(holidays, country).supported_categories
    found = holidays.country_holidays(
        country, years=year, categories=kinds, language="en_US", observed=False
    )
    latest_first = sorted(found, reverse=True)
    return {name.split(" (")[0]: day for day in latest_first for name in found.get_list(day)}
