"""Converts between units, and between volume and weight for common ingredients."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache

from sonia_tui.config import limits
from sonia_tui.config.languages import (
    DEFAULT_LANGUAGE,
    Language,
    alternatives,
    language_data,
    starting_with,
)
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.conversions.units import converted, ingredients, kind_of, weighed
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.defining import LABEL, acting, brief, done, failed, listed, reading, tool
from sonia_tui.tools.provider.host import Ability
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.symbols import Vocabulary

_Groups = dict[str, Sequence[Decimal | str]]

_LARGEST = 10**18
_SMALL_WORDS = ("how", "convert", "to", "per", "of", "difference", "-", "/")
_SMALLER = {"foot": "inch", "stone": "pound", "pound": "ounce", "metre": "centimetre"}
_MASS, _VOLUME, _LENGTH = "[mass]", "[length] ** 3", "[length]"
# On a line where N is a number, U a unit, I an ingredient and ? an unknown word. The
# other letters start the grammar's symbols.
_AMOUNT = r"(?P<amount>-?N(?:/N)?)?"
_OF = r"(?P<of>I|o[?I]{1,3})?"
_FROM = rf"{_AMOUNT}o?(?P<from>U)(?:t?(?P<more>N)(?P<small>U)?)?o?{_OF}"
_MEASURE = r"(?P<amount>-?N(?:/N)?)o?(?P<from>U)(?:t?(?P<more>N)(?P<small>U)?)?"
_FORMS = (
    rf"t*h(?P<to>U)o?(?P<early>I)?[tpo]*(?:do?)?{_FROM}d?t?",  # how many cups in a gallon
    rf"t*(?P<to>U)o?(?P<early>I)?(?:t*p|t+(?=N)){_FROM}",  # cups in a gallon
    rf"[hct]*(?:do?)?{_FROM}d?[thp]+(?P<to>U)(?:t?(?P<rest>U))?o?I?",  # 2 gallons in cups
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
            difference={"type": "boolean"}, in_two_units={"type": "boolean"},
        )  # fmt: skip
        return [reading(convert)]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        if len(words) > limits.SUM_CHARACTERS:
            return []
        symbols = vocabulary(language).read(words)
        line = "".join(map(_letter, symbols))
        if (question := self.house.topic.question_of(self)) and re.fullmatch("o?I", line):
            return [ToolCall(question.name, {**question.arguments, "of": symbols[-1]})]
        found = next(filter(None, (re.fullmatch(form, line) for form in _FORMS)), None)
        arguments = _arguments(found, symbols) if found else None
        return [ToolCall("convert_units", arguments)] if arguments else []

    def follow_up(self, words: str, language: Language, earlier: ToolCall) -> Sequence[ToolCall]:
        """As in "and what's that in metres?"."""
        symbols = vocabulary(language).read(words[: limits.SUM_CHARACTERS])
        line = "".join(map(_letter, symbols))
        if not earlier.arguments or "degree" in symbols or not re.fullmatch("[hct]*tU|hUt*", line):
            return []
        return [ToolCall(earlier.name, {**earlier.arguments, "to": symbols[line.index("U")]})]

    def _convert(self, arguments: Arguments, language: Language) -> ToolResult:
        source, target = (_named(arguments[end], "U", language) for end in ("from", "to"))
        if not source or not target:
            unit = brief(arguments["to" if source else "from"], 40)
            return failed(tr_in(language, "conversions.unknown", unit=unit))
        ingredient = _named(arguments.get("of", ""), "I", language)
        source, target = _beside(source, target, ingredient), _beside(target, source, ingredient)
        amount, kinds = Decimal(str(arguments["amount"])), {kind_of(source), kind_of(target)}
        fields, key = {"source": _measure(amount, source, language)}, "conversions.result"
        if kinds == {_MASS, _VOLUME}:
            if not ingredient:
                self.house.topic.turn_to(self, ToolCall("convert_units", arguments))
                key = "conversions.no_density" if arguments.get("of") else "conversions.of_what"
                return failed(tr_in(language, key))
            result, key = weighed(amount, source, target, ingredient), "conversions.result_of"
            fields["ingredient"] = _spellings(language)[ingredient][0]
        elif len(kinds) > 1:
            names = {
                "source": _spellings(language)[source][1],
                "target": _spellings(language)[target][1],
            }
            return failed(tr_in(language, "conversions.unlike", **names))
        else:
            result = converted(amount, source, target, arguments.get("difference", False))
            key = "conversions.difference" if arguments.get("difference") else key
        parts = [_measure(result, target, language)]
        if arguments.get("in_two_units") and target in _SMALLER and result > 1:
            whole, rest = divmod(round(result, 6), 1)
            smaller = round(converted(rest, target, _SMALLER[target]), 2)
            parts = [
                _measure(whole, target, language),
                _measure(smaller, _SMALLER[target], language),
            ]
        return done(tr_in(language, key, target=listed(parts, language), **fields))


def described(arguments: Arguments, language: Language) -> str:
    source = _measure(Decimal(str(arguments["amount"])), arguments["from"], language)
    if ingredient := _spellings(language).get(arguments.get("of", "")):
        source += f" ({ingredient[0]})"
    target = _spellings(language)[arguments["to"]][1]
    return tr_in(language, "asking.convert", source=source, target=target)


def bare_amount(words: str, language: Language) -> Arguments:
    """Of words that are one number, with its sign."""
    symbols = [each for each in vocabulary(language).read(words) if _letter(each) not in "?t"]
    line = "".join(map(_letter, symbols))
    return (
        {"amount": float(symbols[-1]) * (1 if line == "N" else -1)} if line in ("N", "-N") else {}
    )


def measures_among(words: str, language: Language) -> Arguments | None:
    """For words that are known to ask for a conversion. With one unit, there is no `to`."""
    symbols = vocabulary(language).read(words[: limits.SUM_CHARACTERS])
    line = "".join(map(_letter, symbols))
    units = [at for at, letter in enumerate(line) if letter == "U" and symbols[at] != "degree"]
    measures = list(re.finditer(_MEASURE, line))
    if len(measures) > 1 or not units:
        return None
    asked = re.search(r"h[^UNt]{0,2}(U)", line)
    first = next((at for at in units if not asked or at != asked.start(1)), units[0])
    source = measures[0] if measures else next(re.compile("(?P<from>U)").finditer(line, first))
    if line.count("N") != source[0].count("N"):
        return None
    own = {str(symbols[at]) for at in units if source.start() <= at < source.end()}
    others = [str(symbols[at]) for at in units if symbols[at] not in own]
    groups = _groups(source, symbols)
    if len(others) == 2 and _SMALLER.get(others[0]) == others[1]:
        groups["rest"] = [others.pop()]
    if line.count("I") > 1 or len({*others}) > 1 or line.count("-") > source[0].count("-"):
        return None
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
    groups = {name: symbols[slice(*found.span(name))] for name in named}
    return groups | ({"difference": []} if "difference" in symbols else {})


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
    if "more" in groups and "small" not in groups and Decimal(groups["more"][0]) < 1:
        amount += Decimal(groups["more"][0])  # a pound and a half
    elif "more" in groups:  # 5 feet 10
        small = str(groups.get("small", [_SMALLER.get(source, "degree")])[0])
        if small == "degree" or kind_of(small) != kind_of(source):
            return None
        amount, source = (
            round(converted(amount, source, small), 20) + Decimal(groups["more"][0]),
            small,
        )
    if abs(amount) > _LARGEST:
        return None
    of = [
        str(each).lstrip("?")
        for each in groups.get("of") or groups.get("early", ())
        if each != "of"
    ]
    more = {"of": " ".join(of)[:60], "difference": "difference" in groups}
    if "rest" in groups:  # in feet and inches
        if _SMALLER.get(target) != groups["rest"][0]:
            return None
        more["in_two_units"] = True
    given = {name: value for name, value in more.items() if value}
    return {"amount": float(amount), "from": source, "to": target, **given}


def _beside(unit: str, other: str, ingredient: str | None) -> str:
    """Ounces are fluid beside a volume, unless of something that is weighed. A "5k" is a run."""
    if unit == "kelvin" and kind_of(other) == _LENGTH:
        return "kilometre"
    is_dry = ingredient and ingredient not in ("water", "milk", "cream", "oil")
    return "fluid_ounce" if unit == "ounce" and kind_of(other) == _VOLUME and not is_dry else unit


def _measure(amount: Decimal, unit: str, language: Language) -> str:
    figure = numbers_in(language).written(
        round(amount, 20) if abs(amount) < 10**6 else amount, 2, 3
    )
    return f"{figure} {_spellings(language)[unit][figure != '1']}"


def _named(text: str, letter: str, language: Language) -> str | None:
    if _letter(text) == letter and text != "degree":
        return text
    for each in starting_with(language):
        symbols = vocabulary(each).read(text.replace("_", " "))
        if len(symbols) == 1 and _letter(symbols[0]) == letter and symbols[0] != "degree":
            return str(symbols[0])
    return None


def _letter(symbol: Decimal | str) -> str:
    if isinstance(symbol, Decimal):
        return "N"
    if symbol in _spellings(DEFAULT_LANGUAGE):
        return "I" if symbol in ingredients() else "U"
    return symbol[0] if symbol in _SMALL_WORDS else "?"


@cache
def _spellings(language: Language) -> dict[str, tuple[str, ...]]:
    names = language_data(language, "grammar/conversions")["names"]
    return {unit: alternatives(text) for unit, text in names.items()}


@cache
def vocabulary(language: Language) -> Vocabulary:
    data = language_data(language, "grammar/conversions")
    return Vocabulary(
        language, {"-": "-", "/": "/", **data["symbols"], **data["names"]}, data["cased"]
    )
