"""Digits to words. The words themselves are Unicode's, through unicode-rbnf."""

import re

from sonia_tui.engines.speech.spoken.lexicon import Lexicon

_MOST_DIGITS = 15
_MOST_ORDINAL_DIGITS = 4  # past these, some of the library's Italian ordinals are wrong
_NUMBER = re.compile(r"(?:(?<![\w.,)!?])\.)?\d++(?:[.,]\d++)*+")
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,])\d{3}(?:\2\d{3})*+)(?:(?!\2)[.,](\d+))?")
_PLAIN = re.compile(r"(\d*+)(?:[.,](\d++))?")


class Numbers:
    def __init__(self, lexicon: Lexicon) -> None:
        from unicode_rbnf import RbnfEngine

        self._lexicon = lexicon
        self._settings = lexicon.data["numbers"]
        self._engine = RbnfEngine.for_language(self._settings["locale"])
        self._digits = [self.spelt(str(digit), "cardinal") for digit in range(10)]

    def spelt(self, digits: str, kind: str) -> str:
        """`kind` names one of the language's rule sets."""
        if len(digits) > _MOST_DIGITS:
            return self.digits(digits)
        if "ordinal" in kind and len(digits) > _MOST_ORDINAL_DIGITS:
            kind = "cardinal"
        rule_set = self._settings["rule_sets"][kind]
        return self._engine.format_number(int(digits), ruleset_names=[rule_set]).text

    def digits(self, text: str) -> str:
        """One by one, with a pause between groups."""
        groups = re.findall(r"\d+", text)
        return ", ".join(" ".join(self._digits[int(each)] for each in group) for group in groups)

    def whole(self, digits: str) -> str:
        is_code = len(digits) > 1 and not int(digits[0])
        return self.digits(digits) if is_code else self.spelt(digits, "cardinal")

    def parts(self, number: str) -> tuple[str, str] | None:
        """The digits before and after the decimal mark. Models mix up the languages' marks."""
        if grouped := _GROUPED.fullmatch(number):
            is_decimal = grouped[2] == self._lexicon.decimal_mark and number.count(grouped[2]) == 1
            if grouped[3] or not is_decimal:
                return grouped[1].replace(grouped[2], ""), grouped[3] or ""
        plain = _PLAIN.fullmatch(number)
        return (plain[1], plain[2] or "") if plain else None

    def value(self, number: str) -> float:
        return float("0{}.{}".format(*self.parts(number) or ("", "")))

    def number(self, number: str) -> str:
        parts = self.parts(number)
        if not parts or (parts[1] and self._lexicon.decimal_mark != "," and self._is_list(number)):
            return ", ".join(map(self.dotted, number.split(",")))
        whole, decimals = parts
        words = self.whole(whole) if whole else ""
        if not decimals:
            return words
        as_number = len(decimals) <= self._settings["decimals_as_number"]
        after = self.whole(decimals) if as_number else self.digits(decimals)
        return f"{words} {self._lexicon.words['decimal']} {after}".lstrip()

    def dotted(self, version: str) -> str:
        point = f" {self._lexicon.words['point']} "
        return point.join(self.whole(part) if part else "" for part in version.split("."))

    def plural(self, words: str) -> str:
        """Of a number's name: "thirds", "nineties"."""
        for ending, plural in self._settings["plurals"]:
            if words.endswith(ending):
                return words.removesuffix(ending) + str(plural)
        return words

    def part(self, below: str) -> str:
        return str(self._settings["parts"].get(below) or self.spelt(below, "ordinal"))

    def fraction(self, fraction: str) -> str:
        above, below = fraction.split("/")
        part = self.part(below)
        return f"{self.spelt(above, 'counting')} {part if above == '1' else self.plural(part)}"

    def all_in(self, text: str) -> str:
        return _NUMBER.sub(lambda found: apart(found, self.number(found[0])), text)

    @staticmethod
    def _is_list(number: str) -> bool:
        return "," in number and "." not in number


def apart(found: re.Match[str], words: str) -> str:
    """`words` to stand for what was found, kept apart from letters that touch it: "MP three"."""
    start, end = found.span()
    before, after = found.string[max(0, start - 1) : start], found.string[end : end + 1]
    return " " * before.isalnum() + words + " " * after.isalnum()
