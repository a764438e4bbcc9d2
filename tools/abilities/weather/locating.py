"""From a place as it was said to a spot on the map, by Open-Meteo's search.

That search matches the start of a town's name, and knows no state or province, not even after a
comma. So it is sent the town alone, and the rest of the words choose among its results.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.abilities.weather.areas import (
    FEDERATIONS,
    country_named,
    key_of,
    leads_to_an_area,
    regions_named,
    spellings,
    spelt_out,
)
from sonia_tui.tools.provider.online import fetch_json, plain
from sonia_tui.tools.words import words_of

_RESULTS = 100  # the most that it gives
_WORDS = 10
_SEARCHES = 5
_CITY, _LARGE_CITY, _METROPOLIS = 30_000, 500_000, 2_000_000  # inhabitants
_LOOSELY = 0.05  # "Richmond, CA" is in California, though Canada's is larger


@dataclass(frozen=True)
class Spot:
    name: str
    latitude: float
    longitude: float
    kind: str  # GeoNames' feature code
    population: int
    country_code: str
    country: str
    region: str
    districts: tuple[str, ...]

    @property
    def is_a_country(self) -> bool:
        return self.kind.startswith(("PCL", "CONT"))  # or a continent

    @property
    def is_well_known(self) -> bool:
        return self.kind == "PPLC" or self.population >= _METROPOLIS

    @property
    def title(self) -> str:
        """Says which of its namesakes it is, so that a wrong one is heard to be wrong."""
        area = (self.country_code in FEDERATIONS and self.region) or self.country
        is_plain = self.is_well_known or area in ("", self.name)
        return self.name if is_plain else f"{self.name}, {area}"


class TooWide(Exception):
    """The place is a region or a country, which has no one weather."""


def locate(place: str, server: str, language: Language) -> Spot | None:
    """Raises TooWide, and as `fetch_json` does."""
    place = language_data(language, "grammar/dates")["cities"].get(key_of(place), place)
    for town, area in list(_readings(place))[:_SEARCHES]:
        found = [spot for name in spellings(town) for spot in _search(name, server, language)]
        spots = [spot for spot in found if _is_called(spot, town) and _fit(spot, area)]
        if area or len(spellings(town)) > 1:  # else the server's own order is the best
            spots.sort(key=_likeliest(town, area), reverse=True)
        if _is_wide(town, area, spots):
            raise TooWide
        if spots := [spot for spot in spots if not spot.is_a_country]:
            return spots[0]
    return None


def _readings(place: str) -> Iterator[tuple[str, list[str]]]:
    """A town and the words of its area, the longest town first. Speech has no comma."""
    before, _, after = place.partition(",")
    words = before.split()
    for size in range(len(words), 0, -1) if len(place.split()) <= _WORDS else ():
        if size == len(words) or not leads_to_an_area(words[size - 1]):
            yield " ".join(words[:size]), words_of(" ".join([*words[size:], after]))


def _search(name: str, server: str, language: Language) -> list[Spot]:
    query = {"name": name, "count": _RESULTS, "language": language}
    return [_spot(each) for each in fetch_json(server, "/v1/search", query).get("results") or ()]


def _spot(found: Any) -> Spot:
    """The server leaves out whatever is empty or zero, even a longitude."""

    def text(field: str) -> str:
        return plain(found.get(field) or "", 60)

    return Spot(
        plain(found["name"], 60), float(found.get("latitude", 0)), float(found.get("longitude", 0)),
        text("feature_code"), int(found.get("population") or 0), text("country_code"),
        text("country"), text("admin1"), (text("admin2"), text("admin3"), text("admin4")),
    )  # fmt: skip


def _rest_of_name(spot: Spot, town: str) -> str:
    """Empty if it was found by its whole name, or by another such as a postcode."""
    name, said = spelt_out(spot.name), spelt_out(town)
    return name[len(said) :] if name.startswith(said) else ""


def _is_called(spot: Spot, town: str) -> bool:
    """So "Frankfurt" finds Frankfurt am Main and "Milan" Milano, but "Paris" no Parish."""
    rest = _rest_of_name(spot, town)
    return rest[:1] in ("", " ") or (len(rest) <= 2 and spot.population >= _CITY)


def _likeliest(town: str, area: list[str]) -> Callable[[Spot], tuple[bool, float]]:
    return lambda spot: (not _rest_of_name(spot, town), _fit(spot, area) * (spot.population + 1))


def _fit(spot: Spot, words: list[str]) -> float:
    """How surely it lies in all the areas that these words name, as in "Texas USA". 0 is not."""
    if not words:
        return 1
    fits = ((_lies_in(spot, key_of(" ".join(words[:n]))), n) for n in range(1, len(words) + 1))
    return max((fit * _fit(spot, words[size:]) for fit, size in fits if fit), default=0)


def _lies_in(spot: Spot, area: str) -> float:
    regions = [each for each in regions_named(area) if each.country == spot.country_code]
    names = {area, *(name for each in regions for name in each.names)}
    region, is_federal = key_of(spot.region), spot.country_code in FEDERATIONS
    if region in names:
        return 1
    if regions and is_federal:  # a state is meant, and not a county of its name
        return _LOOSELY * (area in region.split()[1:] and len(area) == 2)  # "Washington, D.C."
    if not names.isdisjoint(map(key_of, spot.districts)):
        return 1
    is_clipped = is_federal and len(area) > 2 and region.startswith(area)  # "Calif."
    is_its_country = area == key_of(spot.country) or country_named(area) == spot.country_code
    return _LOOSELY * (is_clipped or is_its_country)


def _is_wide(town: str, area: list[str], spots: list[Spot]) -> bool:
    """Many a small town bears a region's name, and many a province that of its chief town."""
    if any(_fit(spot, area) == 1 for spot in spots if area):
        return False  # "Ontario, CA"
    name, within = key_of(town), country_named(key_of(" ".join(area)))
    towns = [spot for spot in spots if spot.kind.startswith("PPL")]
    namesakes = [spot for spot in towns if not _rest_of_name(spot, town).startswith(" ")]
    found = next((spot.country_code for spot in spots[:1] if spot.is_a_country), None)
    country = country_named(name, by_code=False) if found is None else found
    if not area and country is not None:
        # Singapore is a town too, and in Italian Monaco is also Munich.
        return not any(
            spot.population >= _LARGE_CITY or (spot.kind, spot.country_code) == ("PPLC", country)
            for spot in namesakes
        )
    countries = {
        each.country
        for each in regions_named(name)
        if (name in each.names or each.country in FEDERATIONS)
        and (not area or each.country == within)
    }
    if not countries or any(spot.population >= _METROPOLIS for spot in towns):
        return False
    if not countries.isdisjoint(FEDERATIONS):
        return not any(spot.population >= _LARGE_CITY for spot in namesakes)
    return not any(spot.country_code in countries or spot.population >= _CITY for spot in namesakes)
