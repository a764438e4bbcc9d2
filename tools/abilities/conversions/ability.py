"""Converts between units, and between volume and weight for common ingredients."""

import re
from collections.abc import Sequence
from decimal import Decimal

from sonia_tui.config import limits
from sonia_tui.config.languages import Language, starting_with
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.conversions.reader import ConversionReader
from sonia_tui.tools.abilities.conversions.units import converted, kind_of, weighed
from sonia_tui.tools.abilities.conversions.wording import (
    FORMS,
    LARGEST,
    SMALLER,
    arguments_of,
    letter_of,
    measure_words,
    spellings,
    vocabulary,
)
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.defining import FLAG, LABEL, brief, done, failed, listed, read_tool
from sonia_tui.tools.provider import Tier, ToolProvider

_MASS, _VOLUME, _LENGTH = "[mass]", "[length] ** 3", "[length]"


class Conversions(ToolProvider):
    tier = Tier.EVERYDAY
    request_kind = "convert"
    reader_class = ConversionReader

    def tools(self) -> list[Tool]:
        amount = {"type": "number", "minimum": -LARGEST, "maximum": LARGEST}
        convert = read_tool(
            "convert_units", "Convert a measure. Not money.", self._convert,
            ["amount", "from", "to"], **{"amount": amount, "from": LABEL, "to": LABEL, "of": LABEL},
            difference=FLAG, in_two_units=FLAG,
        )  # fmt: skip
        return [convert]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        if len(words) > limits.SUM_CHARACTERS:
            return []
        symbols = vocabulary(language).read(words)
        line = "".join(map(letter_of, symbols))
        if (question := self.context.topic.question_of(self)) and re.fullmatch("o?I", line):
            return [question.having(of=symbols[-1])]
        found = next(filter(None, (re.fullmatch(form, line) for form in FORMS)), None)
        arguments = arguments_of(found, symbols) if found else None
        return [ToolCall("convert_units", arguments)] if arguments else []

    def follow_up(self, words: str, language: Language, earlier: ToolCall) -> Sequence[ToolCall]:
        """As in "and what's that in metres?"."""
        symbols = vocabulary(language).read(words[: limits.SUM_CHARACTERS])
        line = "".join(map(letter_of, symbols))
        if not earlier.arguments or "degree" in symbols or not re.fullmatch("[hct]*tU|hUt*", line):
            return []
        return [earlier.having(to=symbols[line.index("U")])]

    def _convert(self, arguments: Arguments, language: Language) -> ToolResult:
        source, target = (_named(arguments[end], "U", language) for end in ("from", "to"))
        if not source or not target:
            unit = brief(arguments["to" if source else "from"], 40)
            return failed(tr_in(language, "conversions.unknown", unit=unit))
        ingredient = _named(arguments.get("of", ""), "I", language)
        source, target = _beside(source, target, ingredient), _beside(target, source, ingredient)
        amount, kinds = Decimal(str(arguments["amount"])), {kind_of(source), kind_of(target)}
        fields, key = {"source": measure_words(amount, source, language)}, "conversions.result"
        if kinds == {_MASS, _VOLUME}:
            if not ingredient:
                self.context.topic.turn_to(self, ToolCall("convert_units", arguments))
                key = "conversions.no_density" if arguments.get("of") else "conversions.of_what"
                return failed(tr_in(language, key))
            result, key = weighed(amount, source, target, ingredient), "conversions.result_of"
            fields["ingredient"] = spellings(language)[ingredient][0]
        elif len(kinds) > 1:
            ends = [spellings(language)[unit][1] for unit in (source, target)]
            return failed(tr_in(language, "conversions.unlike", source=ends[0], target=ends[1]))
        else:
            result = converted(amount, source, target, arguments.get("difference", False))
            key = "conversions.difference" if arguments.get("difference") else key
        parts = [measure_words(result, target, language)]
        if arguments.get("in_two_units") and target in SMALLER and result > 1:
            whole, rest = divmod(round(result, 6), 1)
            smaller = round(converted(rest, target, SMALLER[target]), 2)
            both = ((whole, target), (smaller, SMALLER[target]))
            parts = [measure_words(part, unit, language) for part, unit in both]
        return done(tr_in(language, key, target=listed(parts, language), **fields))


def _beside(unit: str, other: str, ingredient: str | None) -> str:
    """Ounces are fluid beside a volume, unless of something that is weighed. A "5k" is a run."""
    if unit == "kelvin" and kind_of(other) == _LENGTH:
        return "kilometre"
    is_dry = ingredient and ingredient not in ("water", "milk", "cream", "oil")
    return "fluid_ounce" if unit == "ounce" and kind_of(other) == _VOLUME and not is_dry else unit


def _named(text: str, letter: str, language: Language) -> str | None:
    if letter_of(text) == letter and text != "degree":
        return text
    for each in starting_with(language):
        symbols = vocabulary(each).read(text.replace("_", " "))
        if len(symbols) == 1 and letter_of(symbols[0]) == letter and symbols[0] != "degree":
            return str(symbols[0])
    return None
