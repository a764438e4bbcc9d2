"""Coins, dice and numbers in a range, from the system's source of randomness."""

from collections.abc import Sequence
from functools import partial
from random import SystemRandom

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.chance.reader import ChanceReader
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.defining import done, failed, listed, read_tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.said import Phrase
from sonia_tui.tools.reading.sentences import first_call

MOST_THROWS = 100
SPOKEN_THROWS = 10
_LARGEST = 10**15
_random = SystemRandom()


class Chance(ToolProvider):
    tier = Tier.EVERYDAY
    request_kind = "chance"
    reader_class = ChanceReader

    def tools(self) -> list[Tool]:
        whole = {"type": "integer"}
        return [
            read_tool("flip_coin", "Flip coins.", _flip, count=whole),
            read_tool("roll_dice", "Roll dice.", _roll, count=whole, sides=whole),
            read_tool("pick_number", "A random whole number.", _pick, low=whole, high=whole),
        ]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        readers = {name: partial(_whole, name) for name in ("count", "sides", "low", "high")}
        return first_call(self.name, words, language, False, throw=_count_and_sides, **readers)


def _whole(argument: str, phrase: Phrase) -> slots.Filled:
    words, sign = phrase.words, 1
    if words[0] in alternatives(language_data(phrase.language, "grammar/chance")["minus"]):
        words, sign = words[1:], -1
    elif words[0].startswith("-"):
        words, sign = [words[0][1:], *words[1:]], -1
    number = numbers_in(phrase.language).whole(words)
    if not number or number[1] != len(words) or number[0] != int(number[0]):
        return None
    return {argument: sign * int(number[0])}


def _count_and_sides(phrase: Phrase) -> slots.Filled:
    """As in "two six" before "sided dice"."""
    count, sides = (Phrase(phrase.said, span) for span in (phrase.span[:1], phrase.span[1:]))
    parts = (_whole("count", count), _whole("sides", sides)) if sides.span else (None, None)
    return parts[0] | parts[1] if parts[0] and parts[1] else None


def _flip(arguments: Arguments, language: Language) -> ToolResult:
    if not 1 <= (count := int(arguments.get("count", 1))) <= MOST_THROWS:
        return _too_many(language)
    heads = sum(_random.getrandbits(1) for _ in range(count))
    if count == 1:
        return done(tr_in(language, "chance.heads" if heads else "chance.tails"))
    return done(tr_in(language, "chance.coins", heads=heads, tails=count - heads))


def _roll(arguments: Arguments, language: Language) -> ToolResult:
    count, sides = int(arguments.get("count", 1)), int(arguments.get("sides", 6))
    if not 1 <= count <= MOST_THROWS or not 2 <= sides <= _LARGEST:
        return _too_many(language)
    throws = [_random.randint(1, sides) for _ in range(count)]
    if 1 < count <= SPOKEN_THROWS:
        each = listed(list(map(str, throws)), language)
        return done(tr_in(language, "chance.dice", throws=each, total=sum(throws)))
    return done(tr_in(language, "chance.die" if count == 1 else "chance.total", total=sum(throws)))


def _pick(arguments: Arguments, language: Language) -> ToolResult:
    low, high = sorted([int(arguments.get("low", 1)), int(arguments.get("high", 100))])
    if max(abs(low), abs(high)) > _LARGEST:
        return failed(tr_in(language, "sums.too_large"))
    return done(tr_in(language, "chance.number", number=_random.randint(low, high)))


def _too_many(language: Language) -> ToolResult:
    return failed(tr_in(language, "chance.limits", count=MOST_THROWS))
