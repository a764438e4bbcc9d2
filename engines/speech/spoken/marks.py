"""Dashes, the signs of arithmetic, and digits that are raised, lowered or stacked."""

import re
import unicodedata

from sonia_tui.engines.speech.spoken.lexicon import RANGE, Lexicon, any_of
from sonia_tui.engines.speech.spoken.numbers import Numbers

_RAISED = re.compile(r"(?<!\b[a-z]m)(?<!\bm)(?<!\bft)(?<!\bmi)(?<!/s)(?:⁻?[⁰¹²³⁴-⁹]++)")
_STACKED = re.compile(r" ?[¼-¾⅐-⅞]")
_PLAIN_MARKS = str.maketrans({"⁄": "/", "℃": "°C", "℉": "°F", "‑": "-", "μ": "µ"})
_OTHER_DIGITS = re.compile(r"(?![²³])[^\x00-\u017f]")


def plain_digits(text: str) -> str:
    """Powers become `^2`, except on a unit of length, and `¾` becomes `3/4`."""
    if text.isascii():
        return text
    text = _RAISED.sub(lambda found: "^" + unicodedata.normalize("NFKC", found[0]), text)
    text = _STACKED.sub(lambda found: " " + unicodedata.normalize("NFKC", found[0][-1]), text)
    text = _OTHER_DIGITS.sub(lambda found: str(unicodedata.digit(found[0], found[0])), text)
    return re.sub("º(?= ?[CF]\\b)", "°", text.translate(_PLAIN_MARKS))


class Marks:
    def __init__(self, lexicon: Lexicon, numbers: Numbers) -> None:
        self._numbers, self._words = numbers, lexicon.words
        self._signs: dict[str, str] = lexicon.data["signs"]
        self._between = lexicon.compile(
            r"(?P<left>(?P<sum>[+×*÷=] ?)?@start(?P<below>(?<!\w)[-−])?(?P<low>@number)"
            r"(?P<part>/\d\d?)?(?P<unit> ?(?:@unit|@scale|@currency))?)(?P<dash>@dash)"
            r"(?=(?P<sign>@currency ?)?[-−]?(?P<high>@number)"
            r"(?P<fraction>/[2348]@end)?(?P<result> ?[=+×*÷]| - \d| @equals -?\d)?)"
        )
        self._negative = lexicon.compile(
            rf"(?:(?<![^\s(\[=:~≈×^/“\"{RANGE}])[-–]|−)(?=@currency?\.?\d)|−|(?<=[\d)] )-(?= \()"
            r"|(?<=UTC|GMT)-(?=\d)"
        )
        self._signed_money = lexicon.compile(r"(@currency)([-−])(?=\d)")
        self._sign = re.compile(any_of(self._signs))

    def dashes(self, text: str) -> str:
        text = self._between.sub(self._dash, self._signed_money.sub(r"\2\1", text))
        return self._negative.sub(f" {self._words['minus']} ", text).replace("  ", " ")

    def signs(self, text: str) -> str:
        return self._sign.sub(lambda found: f" {self._signs[found[0]]} ", text)

    def _dash(self, found: re.Match[str]) -> str:
        left, dash = found["left"], found["dash"]
        low, high = map(self._numbers.value, found.group("low", "high"))
        if dash == "-" and found["fraction"] and not found["part"] and not found["unit"]:
            return f"{left} "  # 1-1/2
        rises = low < high or any(found.group("below", "part"))
        if found["sum"] or found["result"] or (dash == " - " and not rises):
            return f"{left} {self._words['minus']} "
        if "—" in dash and (dash != "—" or not rises):
            return found[0]
        if rises or found["unit"] or found["sign"]:
            return left + RANGE
        return f"{left} {self._words['score']} "
