"""A sum, in any wording."""

import re

from sonia_tui.tools.abilities.sums.wording import SumWords, vocabulary
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.reader import Reader, Reading, reading
from sonia_tui.tools.reading.accounting import known_to
from sonia_tui.tools.reading.wording import Wording


class SumReader(Reader):
    def __init__(self, context: ProviderContext, words: SumWords) -> None:
        super().__init__(context)
        self._words = words

    def read(self, intent: str, words: Wording) -> Reading:
        if not words.numbers() and not words.lengths:
            return reading("calculate", "expression")
        calls = [] if words.has("beyond") else self._words.among(words.said.text, words.language)
        if calls and calls[0].arguments.get("people", 0) > calls[0].arguments.get("amount", 0):
            calls = []  # the two were taken for one another
        if not calls:
            return Reading([ToolCall(intent, {})], unread="sums.unread")
        return Reading(calls, used=known_to(words, vocabulary(words.language)))

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        found = self.read(call.name, words)
        share = re.fullmatch(r"(\S+(?: %)?) of (\S+)", call.arguments.get("expression", ""))
        if len(numbers := words.numbers()) != 1 or not found.unread:
            return None if found.missing or found.unread else found
        (number, phrase), percent = numbers[0], words.wholes("percent")
        if share:  # "and of 140?", "and 20 percent?"
            parts = (f"{number:.15g} %", share[2]) if percent else (share[1], f"{number:.15g}")
            expression = " of ".join(parts)
            return reading(call.name, expression=expression).using([phrase, *percent])
        around = re.split(r"\d[\d.]*", call.arguments.get("expression", ""))
        if len(around) == 2 and "it" not in around[0] and words.has("of_another"):  # a root
            return reading(call.name, expression=f"{number:.15g}".join(around)).using([phrase])
        if "people" in call.arguments and words.has("sharers") and number == int(number):
            found = reading(call.name, **{**call.arguments, "people": int(number)})
            return found.using([words.whole])
        return None
