"""Converts between units, and between volume and weight for common ingredients."""

import re
import tomllib
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from pathlib import Path

from sonia_tui.config import limits
from sonia_tui.config.languages import Language, alternatives, language_data, starting_with
from sonia_tui.config.strings import tr_in
from sonia_tui.tools._house import Ability
from sonia_tui.tools.builtin.defining import LABEL, acting, brief, done, failed, reading, tool
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.symbols import Vocabulary

_Groups = dict[str, Sequence[Decimal | str]]

_LARGEST = 10**18
# On a line where N is a number, U a unit, I an ingredient and ? an unknown word. The
# other letters start the grammar's symbols.
_AMOUNT = r"(?P<amount>-?N(?:/N)?)?"
_OF = r"(?P<of>I|o\?{1,3})?"
_FROM = rf"{_AMOUNT}o?(?P<from>U)(?:(?P<more>N)(?P<small>U)?)?o?{_OF}"
_MEASURE = r"(?P<amount>-?N(?:/N)?)o?(?P<from>U)(?:(?P<more>N)(?P<small>U)?)?"
_FORMS = (
    rf"t*h(?P<to>U)o?(?P<early>I)?[tpo]*{_FROM}t?",  # how many cups in a gallon
    rf"t*(?P<to>U)o?(?P<early>I)?(?:t*p|t+(?=N)){_FROM}",  # cups in a gallon
    rf"[hct]*{_FROM}[thp]+(?P<to>U)o?I?",  # 2 gallons in cups
    r"[hct]*(?P<amount>-?N)[th]+(?P<to>U)",  # 70 in Celsius
)


class Conversions(Ability):
    name = "conversions"
    _kind = "convert"

    def tools(self) -> list[Tool]:
        amount = {"type": "number", "minimum": -_LARGEST, "maximum": _LARGEST}
        convert = tool(
            "convert_units", "Convert a measure. Not money.", acting(self._convert),
            ["amount", "from", "to"], **{"amount": amount, "from": LABEL, "to": LABEL, "of": LABEL},
        )  # fmt: skip
        return [reading(convert)]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        if len(words) > limits.SUM_CHARACTERS:
            return []
        symbols = _vocabulary(language).read(words)
        line = "".join(map(_letter, symbols))
        if (question := self.house.topic.question_of(self)) and re.fullmatch("o?I", line):
            return [ToolCall(question.name, {**question.arguments, "of": symbols[-1]})]
        found = next(filter(None, (re.fullmatch(form, line) for form in _FORMS)), None)
        arguments = _arguments(found, symbols) if found else None
        return [ToolCall("convert_units", arguments)] if arguments else []

    def _convert(self, arguments: Arguments, language: Language) -> ToolResult:
        source, target = (_named(arguments[end], "U", language) for end in ("from", "to"))
        if not source or not target:
            unit = brief(arguments["to" if source else "from"], 40)
            return failed(tr_in(language, "conversions.unknown", unit=unit))
        ingredient = _named(arguments.get("of", ""), "I", language)
        source, target = _beside(source, target, ingredient), _beside(target, source, ingredient)
        amount, tables = Decimal(str(arguments["amount"])), _tables()
        zeros, kinds = tables["zeros"], (_kind(source), _kind(target))
        size = (amount + zeros.get(source, 0)) * tables[kinds[0]][source]
        fields = {"source": _measure(amount, source, language)}
        if set(kinds) == {"mass", "volume"}:
            if not ingredient:
                self.house.topic.turn_to(self, ToolCall("convert_units", arguments))
                key = "conversions.no_density" if arguments.get("of") else "conversions.of_what"
                return failed(tr_in(language, key))
            density = tables["ingredients"][ingredient] / tables["volume"]["cup"]
            size = size * density if kinds[0] == "volume" else size / density
            fields["ingredient"] = _spellings(language)[ingredient][0]
        elif kinds[0] != kinds[1]:
            names = {
                "source": _spellings(language)[source][1],
                "target": _spellings(language)[target][1],
            }
            return failed(tr_in(language, "conversions.unlike", **names))
        result = size / tables[kinds[1]][target] - zeros.get(target, 0)
        key = "conversions.result_of" if "ingredient" in fields else "conversions.result"
        return done(tr_in(language, key, target=_measure(result, target, language), **fields))


def measures_among(words: str, language: Language) -> Arguments | None:
    """For words that are known to ask for a conversion. With one unit, there is no `to`."""
    symbols = _vocabulary(language).read(words[: limits.SUM_CHARACTERS])
    line = "".join(map(_letter, symbols))
    units = [at for at, letter in enumerate(line) if letter == "U" and symbols[at] != "degree"]
    measures = list(re.finditer(_MEASURE, line))
    if len(measures) > 1 or not units:
        return None
    asked = re.search(r"h[^UN]{0,2}(U)", line)
    first = next((at for at in units if not asked or at != asked.start(1)), units[0])
    source = measures[0] if measures else next(re.compile("(?P<from>U)").finditer(line, first))
    if line.count("N") != source[0].count("N"):
        return None
    own = {str(symbols[at]) for at in units if source.start() <= at < source.end()}
    others = [str(symbols[at]) for at in units if symbols[at] not in own]
    groups = _groups(source, symbols)
    if "I" in line:
        groups["of"] = [symbols[line.index("I")]]
    if not (arguments := _from_groups(groups, others[0] if others else min(own))):
        return None
    return arguments if others else {k: v for k, v in arguments.items() if k != "to"}


def _arguments(found: re.Match[str], symbols: Sequence[Decimal | str]) -> Arguments | None:
    groups = _groups(found, symbols)
    return _from_groups(groups, str(groups["to"][0]))


def _groups(found: re.Match[str], symbols: Sequence[Decimal | str]) -> _Groups:
    named = (name for name, text in found.groupdict().items() if text)
    return {name: symbols[slice(*found.span(name))] for name in named}


def _from_groups(groups: _Groups, target: str) -> Arguments | None:
    numbers = [each for each in groups.get("amount", ()) if isinstance(each, Decimal)] or [
        Decimal(1)
    ]
    if len(numbers) == 2 and not numbers[1]:
        return None
    amount = numbers[0] / (numbers[1] if len(numbers) == 2 else 1)
    amount *= -1 if "-" in groups.get("amount", ()) else 1
    source = str(groups["from"][0]) if "from" in groups else "degree"
    if source == "degree" and target in ("celsius", "fahrenheit"):
        source = "fahrenheit" if target == "celsius" else "celsius"
    if "degree" in (source, target):
        return None
    if "more" in groups:  # 5 feet 10
        sizes, small = _tables()[_kind(source)], str(groups.get("small", ["inch"])[0])
        if small not in sizes:
            return None
        amount, source = amount * sizes[source] / sizes[small] + Decimal(groups["more"][0]), small
    if abs(amount) > _LARGEST:
        return None
    of = [
        str(each).lstrip("?")
        for each in groups.get("of") or groups.get("early", ())
        if each != "of"
    ]
    return {"amount": float(amount), "from": source, "to": target} | (
        {"of": " ".join(of)[:60]} if of else {}
    )


def _beside(unit: str, other: str, ingredient: str | None) -> str:
    """Ounces are fluid beside a volume, unless they are of something that is weighed."""
    is_dry = ingredient and ingredient not in ("water", "milk", "cream", "oil")
    return "fluid_ounce" if unit == "ounce" and _kind(other) == "volume" and not is_dry else unit


def _measure(amount: Decimal, unit: str, language: Language) -> str:
    figure = numbers_in(language).written(
        round(amount, 20) if abs(amount) < 10**6 else amount, 2, 3
    )
    return f"{figure} {_spellings(language)[unit][figure != '1']}"


def _named(text: str, letter: str, language: Language) -> str | None:
    if _letter(text) == letter and text != "degree":
        return text
    for each in starting_with(language):
        symbols = _vocabulary(each).read(text.replace("_", " "))
        if len(symbols) == 1 and _letter(symbols[0]) == letter and symbols[0] != "degree":
            return str(symbols[0])
    return None


def _letter(symbol: Decimal | str) -> str:
    if isinstance(symbol, Decimal):
        return "N"
    if symbol in _tables()["ingredients"]:
        return "I"
    if _kind(symbol) or symbol == "degree":
        return "U"
    return symbol[0] if symbol in ("how", "convert", "to", "per", "of", "-", "/") else "?"


def _kind(unit: str) -> str:
    kinds = (kind for kind, units in _tables().items() if unit in units)
    return next((kind for kind in kinds if kind not in ("zeros", "ingredients")), "")


@cache
def _tables() -> dict[str, dict[str, Decimal]]:
    text = Path(__file__).with_name("units.toml").read_text(encoding="utf-8")
    tables = tomllib.loads(text, parse_float=Decimal).items()
    return {kind: {unit: Decimal(size) for unit, size in units.items()} for kind, units in tables}


@cache
def _spellings(language: Language) -> dict[str, tuple[str, ...]]:
    names = language_data(language, "grammar/conversions")["names"]
    return {unit: alternatives(text) for unit, text in names.items()}


@cache
def _vocabulary(language: Language) -> Vocabulary:
    data = language_data(language, "grammar/conversions")
    return Vocabulary(language, {"-": "-", "/": "/", **data["symbols"], **data["names"]})
