"""Finds amounts, units and ingredients among words, and says them."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache

from sonia_tui.config import limits
from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language, alternatives, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.conversions.units import converted, ingredients, kind_of
from sonia_tui.tools.contract import Arguments
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.symbols import Vocabulary

_Groups = dict[str, Sequence[Decimal | str]]
LARGEST = 10**18
_SMALL_WORDS = ("how", "convert", "to", "per", "of", "difference", "-", "/")
SMALLER = {"foot": "inch", "stone": "pound", "pound": "ounce", "metre": "centimetre"}
# On a line where N is a number, U a unit, I an ingredient and ? an unknown word. The
# other letters start the grammar's symbols.
_AMOUNT = r"(?P<amount>-?N(?:/N)?)?"
_OF = r"(?P<of>I|o[?I]{1,3})?"
_FROM = rf"{_AMOUNT}o?(?P<from>U)(?:t?(?P<more>N)(?P<small>U)?)?o?{_OF}"
_MEASURE = r"(?P<amount>-?N(?:/N)?)o?(?P<from>U)(?:t?(?P<more>N)(?P<small>U)?)?"
FORMS = (
    rf"t*h(?P<to>U)o?(?P<early>I)?[tpo]*(?:do?)?{_FROM}d?t?",  # how many cups in a gallon
    rf"t*(?P<to>U)o?(?P<early>I)?(?:t*p|t+(?=N)){_FROM}",  # cups in a gallon
    rf"[hct]*(?:do?)?{_FROM}d?[thp]+(?P<to>U)(?:t?(?P<rest>U))?o?I?",  # 2 gallons in cups
    r"[hct]*(?P<amount>-?N)[th]+(?P<to>U)",  # 70 in Celsius
)


def described(arguments: Arguments, language: Language) -> str:
    source = measure_words(Decimal(str(arguments["amount"])), arguments["from"], language)
    if ingredient := spellings(language).get(arguments.get("of", "")):
        source += f" ({ingredient[0]})"
    target = spellings(language)[arguments["to"]][1]
    return tr_in(language, "conversions.asking.convert", source=source, target=target)


def bare_amount(words: str, language: Language) -> Arguments:
    """Of words that are one number, with its sign."""
    symbols = [each for each in vocabulary(language).read(words) if letter_of(each) not in "?t"]
    line = "".join(map(letter_of, symbols))
    sign = {"N": 1, "-N": -1}.get(line)
    return {"amount": float(symbols[-1]) * sign} if sign else {}


def measures_among(words: str, language: Language) -> Arguments | None:
    """For words that are known to ask for a conversion. With one unit, there is no `to`."""
    symbols = vocabulary(language).read(words[: limits.SUM_CHARACTERS])
    line = "".join(map(letter_of, symbols))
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
    if len(others) == 2 and SMALLER.get(others[0]) == others[1]:
        groups["rest"] = [others.pop()]
    if line.count("I") > 1 or len({*others}) > 1 or line.count("-") > source[0].count("-"):
        return None
    if "I" in line:
        groups["of"] = [symbols[line.index("I")]]
    if not (arguments := _from_groups(groups, others[0] if others else min(own))):
        return None
    return arguments if others else {k: v for k, v in arguments.items() if k != "to"}


def arguments_of(found: re.Match[str], symbols: Sequence[Decimal | str]) -> Arguments | None:
    groups = _groups(found, symbols)
    return _from_groups(groups, str(groups["to"][0]))


def _groups(found: re.Match[str], symbols: Sequence[Decimal | str]) -> _Groups:
    named = (name for name, text in found.groupdict().items() if text)
    groups = {name: symbols[slice(*found.span(name))] for name in named}
    return groups | ({"difference": []} if "difference" in symbols else {})


def _from_groups(groups: _Groups, target: str) -> Arguments | None:
    numbers = [n for n in groups.get("amount", ()) if isinstance(n, Decimal)] or [Decimal(1)]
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
        small = str(groups.get("small", [SMALLER.get(source, "degree")])[0])
        if small == "degree" or kind_of(small) != kind_of(source):
            return None
        amount = round(converted(amount, source, small), 20) + Decimal(groups["more"][0])
        source = small
    if abs(amount) > LARGEST:
        return None
    ingredient = groups.get("of") or groups.get("early", ())
    of = [str(each).lstrip("?") for each in ingredient if each != "of"]
    more = {"of": " ".join(of)[:60], "difference": "difference" in groups}
    if "rest" in groups:  # in feet and inches
        if SMALLER.get(target) != groups["rest"][0]:
            return None
        more["in_two_units"] = True
    given = {name: value for name, value in more.items() if value}
    return {"amount": float(amount), "from": source, "to": target, **given}


def measure_words(amount: Decimal, unit: str, language: Language) -> str:
    rounded = round(amount, 20) if abs(amount) < 10**6 else amount
    figure = numbers_in(language).written(rounded, 2, 3)
    return f"{figure} {spellings(language)[unit][figure != '1']}"


def letter_of(symbol: Decimal | str) -> str:
    if isinstance(symbol, Decimal):
        return "N"
    if symbol in spellings(DEFAULT_LANGUAGE):
        return "I" if symbol in ingredients() else "U"
    return symbol[0] if symbol in _SMALL_WORDS else "?"


@cache
def spellings(language: Language) -> dict[str, tuple[str, ...]]:
    names = language_data(language, "grammar/conversions")["names"]
    return {unit: alternatives(text) for unit, text in names.items()}


@cache
def vocabulary(language: Language) -> Vocabulary:
    data = language_data(language, "grammar/conversions")
    symbols = {"-": "-", "/": "/", **data["symbols"], **data["names"]}
    return Vocabulary(language, symbols, data["cased"])
