"""Sums, conversions and chance."""

from sonia_tui.tools._abilities import conversions, sums
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.understanding.readers import Reader, Reading, is_bare, reading
from sonia_tui.tools.understanding.wording import Wording


class Sums(Reader):
    name = "sums"

    def read(self, intent: str, words: Wording) -> Reading:
        if not words.numbers() and not words.lengths:
            return reading("calculate", "expression")
        ability = next(each for each in self.house.providers if isinstance(each, sums.Sums))
        calls = [] if words.has("beyond") else ability.among(words.said.text, words.language)
        if calls and calls[0].arguments.get("people", 0) > calls[0].arguments.get("amount", 0):
            calls = []  # the two were taken for one another
        return Reading(calls) if calls else Reading([ToolCall(intent, {})], unread="sums.unread")

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        found = self.read(call.name, words)
        return None if call.arguments or found.missing or found.unread else found


class Conversions(Reader):
    name = "conversions"

    def read(self, intent: str, words: Wording) -> Reading:
        arguments = conversions.measures_among(words.said.text, words.language)
        if not arguments or ("to" not in arguments and words.has("asks_for_unit")):
            return Reading([ToolCall(intent, {})], unread="conversions.unread")
        return reading(intent, "" if "to" in arguments else "unit", **arguments)

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        if not is_bare(words, most=2):
            return None
        said = conversions.measures_among(words.said.text, words.language)
        if numbers := words.numbers():
            given = said or {"amount": numbers[0][0]}
        else:
            given = {"to": said["from"]} if said else {}
        arguments = {**call.arguments, **given}
        return reading(call.name, **arguments) if given and "to" in arguments else None


class Chance(Reader):
    name = "chance"

    def read(self, intent: str, words: Wording) -> Reading:
        if intent == "pick_number":
            ends = [int(number) for number, _ in words.numbers()][-2:]
            return reading(intent, **dict(zip(("high", "low"), reversed(ends), strict=False)))
        count = _whole(words.number("count")) or (2 if words.has("pair") else None)
        sides = _whole(words.number("sides")) if intent == "roll_dice" else None
        return reading(intent, count=count, sides=sides)


def _whole(number: float | None) -> int | None:
    return int(number) if number else None
