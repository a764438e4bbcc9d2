"""Sums, conversions and chance."""

import re
from dataclasses import replace

from sonia_tui.config.strings import Language
from sonia_tui.tools.abilities.conversions import ability as conversions
from sonia_tui.tools.abilities.sums import ability as sums
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.reader import Reader, Reading, is_bare, reading
from sonia_tui.tools.reading.said import Stretch
from sonia_tui.tools.reading.symbols import Vocabulary
from sonia_tui.tools.reading.wording import Wording
from sonia_tui.tools.words import words_of


class Sums(Reader):
    name = "sums"

    def read(self, intent: str, words: Wording) -> Reading:
        if not words.numbers() and not words.lengths:
            return reading("calculate", "expression")
        ability = next(each for each in self.house.providers if isinstance(each, sums.Sums))
        calls = [] if words.has("beyond") else ability.among(words.said.text, words.language)
        if calls and calls[0].arguments.get("people", 0) > calls[0].arguments.get("amount", 0):
            calls = []  # the two were taken for one another
        if not calls:
            return Reading([ToolCall(intent, {})], unread="sums.unread")
        return Reading(calls, used=_known(words, sums.vocabulary(words.language)))

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        found = self.read(call.name, words)
        share = re.fullmatch(r"(\S+(?: %)?) of (\S+)", call.arguments.get("expression", ""))
        if len(numbers := words.numbers()) != 1 or not found.unread:
            return None if found.missing or found.unread else found
        (number, phrase), percent = numbers[0], [whole for whole, _ in words.finds("percent")]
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


class Conversions(Reader):
    name = "conversions"

    def read(self, intent: str, words: Wording) -> Reading:
        arguments = conversions.measures_among(words.said.text, words.language)
        if not arguments or ("to" not in arguments and words.has("asks_for_unit")):
            return Reading([ToolCall(intent, {})], unread="conversions.unread")
        found = reading(intent, "" if "to" in arguments else "unit", **arguments)
        return replace(found, used=_known(words, conversions.vocabulary(words.language)))

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        if not is_bare(words, most=3):
            return None
        said = conversions.measures_among(words.said.text, words.language)
        if said and (said["amount"] != 1 or words.numbers() or words.has("an_amount")):
            given = dict(said)
        elif words.numbers():
            given = dict(conversions.bare_amount(words.said.text, words.language))
        else:
            given = {"to": said["from"]} if said and "to" not in said else {}
        arguments = {**call.arguments, **given}
        if "to" not in given and arguments.get("to") == arguments["from"]:  # the other way round
            arguments["to"] = call.arguments["from"]
        if not given or arguments.get("to") in (None, arguments["from"]):
            return None
        used = _known(words, conversions.vocabulary(words.language))
        return replace(reading(call.name, **arguments), used=used)

    def described(self, call: ToolCall, language: Language) -> str:
        return conversions.described(call.arguments, language)


class Chance(Reader):
    name = "chance"

    def read(self, intent: str, words: Wording) -> Reading:
        if intent == "pick_number":
            ends = [int(number) for number, _ in words.numbers()][-2:]
            return reading(intent, **dict(zip(("high", "low"), reversed(ends), strict=False)))
        count = _whole(words.number("count")) or (2 if words.has("pair") else None)
        sides = _whole(words.number("sides")) if intent == "roll_dice" else None
        return reading(intent, count=count, sides=sides)


def _known(words: Wording, vocabulary: Vocabulary) -> list[Stretch]:
    unknown = vocabulary.unknown_in(words.said.text)
    plain = ((t, words_of(words.said.text[t.start : t.end])) for t in words.said.plain)
    return [(token.start, token.end) for token, said in plain if unknown.isdisjoint(said)]


def _whole(number: float | None) -> int | None:
    return int(number) if number else None
