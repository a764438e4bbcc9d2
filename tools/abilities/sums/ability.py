"""Arithmetic, percentages, tips and splits."""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from sonia_tui.config import limits
from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.sums.arithmetic import NoAnswer, NoSum, Symbol, value_of
from sonia_tui.tools.abilities.sums.reader import SumReader
from sonia_tui.tools.abilities.sums.wording import SumWords, vocabulary
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.defining import done, failed, read_tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.reader import Reader
from sonia_tui.tools.reading.numbers import numbers_in


class Sums(ToolProvider):
    tier = Tier.EVERYDAY
    request_kind = "sum"
    defers_to = "repair"  # "no, divided by 6" does not go on from the result

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._words = SumWords()

    def open_reader(self) -> Reader:
        return SumReader(self.context, self._words)

    def tools(self) -> list[Tool]:
        expression = {"type": "string", "maxLength": limits.SUM_CHARACTERS}
        expression["description"] = "such as '15% of 80' or 'sqrt(2) * 3^2'"
        amount = {"type": "number", "minimum": 0, "maximum": 10**15}
        people = {"type": "integer", "minimum": 1, "maximum": 10**6}
        calculate = read_tool(
            "calculate", "Do arithmetic.", self._calculate, ["expression"], expression=expression
        )
        bill = read_tool(
            "calculate_bill", "Work out a tip, or split a bill.", self._bill, ["amount"],
            amount=amount, tip_percent=amount, people=people,
        )  # fmt: skip
        return [calculate, bill]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        return self._words.whole(words, language)

    def forget(self) -> None:
        self._words.last = None

    def _calculate(self, arguments: Arguments, language: Language) -> ToolResult:
        text = re.sub(r"(?<=\d)\s*%\s*(?=[\d(])", " mod ", arguments["expression"])
        text = re.sub(r"(?<=\d)[eE]\+?(-?\d+)", r" * 10^\1", text)
        for reader in (DEFAULT_LANGUAGE, language):  # a written sum has a decimal point
            row = self._words.row(vocabulary(reader).read(text), goes_on=False)
            try:
                value = value_of(row)
            except NoSum:
                continue
            except NoAnswer as reason:
                return failed(tr_in(language, reason.args[0]))
            is_small = abs(value) < 10**25
            self._words.last = Decimal(f"{value:.25g}").normalize() if is_small else value
            recited, result = _recited(row, language), _figure(value, language)
            return done(tr_in(language, "sums.result", sum=recited, result=result))
        return failed(tr_in(language, "sums.unread"))

    def _bill(self, arguments: Arguments, language: Language) -> ToolResult:
        amount, people = Decimal(str(arguments["amount"])), int(arguments.get("people", 1))
        percent, words = arguments.get("tip_percent"), []
        if percent is None and "people" not in arguments:
            tips = {f"tip{each}": _money(amount * each / 100, language) for each in (10, 15, 20)}
            return done(tr_in(language, "sums.usual_tips", amount=_money(amount, language), **tips))
        self._words.last = amount
        if percent is not None:
            tip = amount * Decimal(str(percent)) / 100
            money = {"amount": amount, "tip": tip, "total": amount + tip}
            fields = {name: _money(value, language) for name, value in money.items()}
            share = _figure(Decimal(str(percent)), language)
            words.append(tr_in(language, "sums.tip", percent=share, **fields))
            self._words.last = amount = amount + tip
        if "people" in arguments:
            self._words.last = amount / people
            fields = {"total": _money(amount, language), "each": _money(self._words.last, language)}
            words.append(tr_in(language, "sums.split", people=people, **fields))
        return done(" ".join(words))


def _recited(row: Sequence[Symbol], language: Language) -> str:
    """Said back, so that a misheard number is noticed."""
    names, words = language_data(language, "grammar/sums")["recited"], ""
    for each in row:
        word = _figure(each, language) if isinstance(each, Decimal) else names.get(each, each)
        words += word if word in "%)" or words.endswith("(") else f" {word}"
    words = words.strip()
    return words[0].upper() + words[1:]


def _figure(value: Decimal, language: Language) -> str:
    return numbers_in(language).written(value, places=4, least_digits=4)


def _money(value: Decimal, language: Language) -> str:
    cents = int((value * 100).to_integral_value(ROUND_HALF_UP))
    whole = numbers_in(language).written(Decimal(cents // 100), places=0, least_digits=1)
    mark = language_data(language, "language")["decimal_mark"]
    return f"{whole}{mark}{cents % 100:02}" if cents % 100 else whole
