"""Coins, dice and random numbers, in any wording."""

from sonia_tui.tools.provider.reader import Reader, Reading, reading
from sonia_tui.tools.reading.wording import Wording


class ChanceReader(Reader):
    has_names = False

    def read(self, intent: str, words: Wording) -> Reading:
        if intent == "pick_number":
            ends = [int(number) for number, _ in words.numbers()][-2:]
            return reading(intent, **dict(zip(("high", "low"), reversed(ends), strict=False)))
        count = _whole(words.number("count")) or (2 if words.has("pair") else None)
        sides = _whole(words.number("sides")) if intent == "roll_dice" else None
        return reading(intent, count=count, sides=sides)


def _whole(number: float | None) -> int | None:
    return int(number) if number else None
