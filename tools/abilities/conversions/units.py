"""The sizes of units, from pint, and what a cup of an ingredient weighs."""

import re
import tomllib
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any


@cache
def _tables() -> dict[str, dict[str, Any]]:
    text = Path(__file__).with_name("units.toml").read_text(encoding="utf-8")
    return tomllib.loads(text, parse_float=Decimal)


def ingredients() -> Mapping[str, Any]:
    return _tables()["ingredients"]


def kind_of(unit: str) -> str:
    """As in "[mass]". Units convert into those of their own kind."""
    return str(_one(unit).dimensionality)


def converted(amount: Decimal, source: str, target: str, is_difference: bool = False) -> Decimal:
    """A difference of temperatures takes no account of where their scales start."""
    if kind_of(source) != "[temperature]":
        return Decimal((amount * _one(source) / _one(target)).to("").magnitude)
    end, start = (_registry().Quantity(n, source).to(target) for n in (amount, Decimal(0)))
    return Decimal(end.magnitude - start.magnitude if is_difference else end.magnitude)


def weighed(amount: Decimal, source: str, target: str, ingredient: str) -> Decimal:
    """From a volume to a mass, or the other way."""
    grams_in_a_cup = Decimal(ingredients()[ingredient])
    if kind_of(source) == "[mass]":
        return converted(converted(amount, source, "gram") / grams_in_a_cup, "cup", target)
    return converted(converted(amount, source, "cup") * grams_in_a_cup, "gram", target)


@cache
def _one(unit: str) -> Any:
    spelt = re.sub(r"^(square|cubic)_", r"\1 ", unit).replace("_per_", " / ")
    return _registry().Quantity(_tables()["meanings"].get(unit, spelt))


@cache
def _registry() -> Any:
    """Loaded at the first conversion, since it takes nearly half a second."""
    import pint

    return pint.UnitRegistry(non_int_type=Decimal)
