"""Turns a sum as it is said into one as it is written."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache

from sonia_tui.config import limits
from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.abilities.sums.arithmetic import (
    NoAnswer,
    NoSum,
    Symbol,
    is_well_formed,
    value_of,
)
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.reading.symbols import Vocabulary

_SIGNS = {sign: sign for sign in "+ - * / ^ ( ) % √ ∛ ² ³ ! π mod of off".split()}
_WRITTEN = {
    "*": "×|·|x",
    "/": "÷",
    "^": "**",
    "√": "sqrt",
    "∛": "cbrt",
    "π": "pi",
    "": "=|$|€|£",
}
_GOES_ON = ("+", "-", "*", "/", "^", "mod", "²", "³")
_VERBS = frozenset(
    "add sum mean subtract multiply divide * / difference increase decrease tip split".split()
)
_NOT_IN_A_BILL = frozenset("- off less_than more_than subtract decrease double triple".split())
_SMALL = frozenset({"is", "it", "of", "and", "by", "to", "from", "people", "sum", "then"})
_TIGHT_FRACTION = re.compile(r"([^\W\d] +)(\d+/\d+)(?![\d/.,]\d|\d)")
_X = r"((?:- )?(?:\( #\d+ / #\d+ \)|#\d+(?: / #\d+)?)(?: [%²³])?)"
# What follows works on the result so far: "add 3 and 4, then multiply by 2" is 14.
_NEXT_STEP = (
    r"(?:^| )(?:and )?then(?: |$)"
    r"| (?:and )?(?=(?:multiply|divide) (?:it )?(?:by|\*) |halve\b|(?:double|triple|square) it)"
)
# Sums in which the verb comes first, on a line where #0 is the first number.
_REWRITES: Sequence[tuple[str, str | Callable[[re.Match[str]], str]]] = (
    (r"^(?:and )+", ""),
    (r"^double(?: it)?$", "* 2"),
    (r"^triple(?: it)?$", "* 3"),
    (r"^halve(?: it)?$", "/ 2"),
    (r"^square(?: it)?$", "²"),
    (r"^halve (#\d+)$", r"\1 / 2"),
    (rf"^how_often {_X} (?:goes_)?into {_X}", r"\2 / \1"),
    (r"^(?:mean|sum|add) (?:of |by )?#\d+(?: (?:and )?#\d+)+$", lambda found: _totalled(found[0])),
    (rf"^add {_X} (?:to )?it$", r"it + \1"),
    (rf"^subtract {_X} (?:from )?it$", r"it - \1"),
    (rf"^add {_X} to {_X}", r"\2 + \1"),
    (rf"^subtract {_X} from {_X}", r"\2 - \1"),
    (rf"^{_X} (?:subtract|-) from {_X}", r"\2 - \1"),
    (r"^increase (#\d+) (?:by|of) (#\d+) %$", r"\1 + \2 % of \1"),
    (r"^decrease (#\d+) (?:by|of) (#\d+) %$", r"\1 - \2 % of \1"),
    (rf"^increase {_X} (?:by|of) {_X}", r"\1 + \2"),
    (rf"^decrease {_X} (?:by|of) {_X}", r"\1 - \2"),
    (r"^increase (?=#\d+ (?:\^|to #\d+ \^|[²³]))", ""),
    (rf"^remainder (?:of )?(?:divide )?{_X} (?:/|by) {_X}$", r"\1 mod \2"),
    (r"^(#\d+) (#\d+ %) off$", r"\2 off \1"),
    (rf"^difference (?:of |by )?{_X} and {_X}$", r"\1 apart \2"),
    (rf"^{_X} less_than {_X}$", r"\2 - \1"),
    (rf"^{_X} more_than {_X}$", r"\2 + \1"),
    (r"^(?:divide (#\d+)|(#\d+) /) into (#\d+)$", r"\1\2 parts \3"),
    (r"^(#\d+) goes_into (#\d+)$", r"\2 / \1"),
    (rf"^(?:multiply|\*) (?:of )?{_X} (?:by|and|\*|to) {_X}", r"\1 * \2"),
    (rf"^divide {_X} (?:by|to|into|and|\*|/) {_X}", r"\1 / \2"),
    (r"^(?:add|sum) (?:of |by )?(?=\S+ .*#)", ""),
    (r"^(?:add) (?:to )?", "+ "),
    (r"^subtract ", "- "),
    (r"^multiply (?:it )?(?:by |\* )?", "* "),
    (r"^divide (?:it )?(?:by |to |into |\* )?", "/ "),
    (r"\b(?:and )?multiply (?:it )?(?:by|\*)", "*"),
    (r"\b(?:and )?divide (?:it )?(?:by|to|\*)", "/"),
    (r"\b(?:and )?(?:add|and)\b", "+"),
    (r"\bsubtract\b", "-"),
    (r"([√∛/^]) (?:of|by|to)\b", r"\1"),
    (r"/ \*", "/"),
    (r"\^ (#\d+) \^$", r"^ \1"),
    (r"\bto (#\d+) \^$", r"^ \1"),
    (r"\boff of\b", "off"),
    (rf"\bsquare (?:of )?{_X}", r"\1 ²"),
    (rf"\bcube (?:of )?{_X}", r"\1 ³"),
    (rf"^! of {_X}", r"\1 !"),
    (r"\bdouble (?:of )?", "2 * "),
    (r"\btriple (?:of )?", "3 * "),
    (r"\bby\b", "*"),
    (r"^([^#]*#0) it$", r"\1 of it"),
    (r"(#\d+) it$", r"\1"),  # "...what's the answer"
)
_SHARES = (
    r"^(?P<part>#\d) (?:is )?what% (?:of )?(?P<whole>#\d)$",
    r"^(?:what)?% (?:of )?(?P<whole>#\d) (?:is )?(?P<part>#\d)$",
    r"^(?:what)?% (?:is )?(?P<part>#\d) (?:of|/) (?P<whole>#\d)$",
    r"^(?P<part>#\d) (?:of|/) (?P<whole>#\d) (?:to |is )?(?:what)?%$",
)


class SumWords:
    last: Decimal | None = None  # the result that "it" means

    def whole(self, words: str, language: Language) -> Sequence[ToolCall]:
        if len(words) > limits.SUM_CHARACTERS:
            return []
        symbols = _symbols_in(words, language)
        if not symbols or any(map(_is_unknown, symbols)):
            return []
        if re.fullmatch(r"\W*\d+([-/])\d+\1\d+\W*", words):  # a date, or a telephone number
            return []
        return self._calls(symbols)

    def among(self, words: str, language: Language) -> list[ToolCall]:
        """For words that are known to hold a sum. All their numbers must be part of it."""
        symbols = _symbols_in(words[: limits.SUM_CHARACTERS + 1], language)
        places = [at for at, each in enumerate(symbols) if isinstance(each, Decimal)]
        if not places or len(words) > limits.SUM_CHARACTERS:
            return []
        inner = symbols[places[0] : places[-1] + 1]
        if any(_is_unknown(each) and not str(each)[1:].isalpha() for each in symbols):
            return []  # a sign such as "&" is no word that could be asked about
        before, middle, after = (
            [each for each in part if not _is_unknown(each)]
            for part in (symbols[: places[0]][-12:], inner, symbols[places[-1] + 1 :][:12])
        )
        # Among other words, "5 and 2" may be anything: "I have 5 apples and eat 2".
        if not {"and", "by"}.isdisjoint(middle) and _VERBS.isdisjoint([*before, *middle, *after]):
            return []
        verbs = [each for each in after if each in _VERBS]  # "5 and 7, multiplied"
        for start in range(len(before) + 1):
            for stop in range(len(after), -1, -1):
                lost = [*before[:start], *after[stop:]]
                kept = [*before[start:], *middle, *after[:stop]]
                if _SMALL.issuperset(lost) and (calls := self._calls(kept)):
                    return calls
        return self._calls([verbs[0], *middle]) if len(verbs) == 1 else []

    def _calls(self, symbols: Sequence[Symbol]) -> list[ToolCall]:
        if {"tip", "split", "people"} & {each for each in symbols if isinstance(each, str)}:
            last = [self.last] if "it" in symbols and self.last is not None else []
            return _bill_call([*last, *symbols])
        row = self.row(symbols, goes_on=True)
        has_work = any(isinstance(each, str) and each not in "()%π" for each in row[1:] or ())
        if not row or not (has_work or row[0] in ("√", "∛")) or not is_well_formed(row):
            return []
        if any(a == "(" and b == ")" for a, b in zip(row, row[2:], strict=False)):
            return []  # "45 (forty-five)" is no product
        if row[1:2] == ["of"] and isinstance(row[0], Decimal) and row[0] >= 1:  # "one of two"
            return []
        # The last result is filled in when the call runs, since another may run before it.
        written = ("it" if each is self.last else each for each in row)
        expression = " ".join(f"{s:f}" if isinstance(s, Decimal) else s for s in written)
        fits = len(expression) <= limits.SUM_CHARACTERS
        return [ToolCall("calculate", {"expression": expression})] if fits else []

    def row(self, symbols: Sequence[Symbol], goes_on: bool) -> list[Symbol]:
        """In the order of a written sum. One that starts with a sign goes on from the last."""
        numbers = [each for each in symbols if isinstance(each, Decimal)]
        counter = iter(range(len(numbers)))
        line = " ".join(f"#{next(counter)}" if isinstance(s, Decimal) else s for s in symbols)
        line = re.sub(r"^(?:is )+|(?: is)+$", "", line)
        if share := next(filter(None, (re.match(form, line) for form in _SHARES)), None):
            line = f"{share['part']} / {share['whole']} * 100"
        line = " ".join(word for word in line.split() if word != "is")
        words: list[str] = []
        for step in filter(None, re.split(_NEXT_STEP, line)):
            for pattern, replacement in _REWRITES:
                step = re.sub(pattern, replacement, step)
            more = _larger_first(step.split(), numbers)
            if words and more[:1] not in ([sign] for sign in _GOES_ON):
                return []
            is_loose = more[:1] not in (["+"], ["-"]) and not {"+", "-"}.isdisjoint(words[1:])
            is_loose = is_loose or (more[:1] in (["^"], ["²"], ["³"]) and len(words) > 1)
            words = ["(", *words, ")", *more] if is_loose else [*words, *more]
        is_negative = words[:1] == ["-"] and len(numbers) > 1
        if goes_on and words and words[0] in _GOES_ON and not is_negative:
            words.insert(0, "it")
        row: list[Symbol] = []
        for word in words:
            if word == "it" and self.last is not None:
                row.append(self.last)
            elif word.startswith("#") or word.isdecimal():
                row.append(numbers[int(word[1:])] if word[0] == "#" else Decimal(word))
            else:
                row.append(word)
        return row


@cache
def vocabulary(language: Language) -> Vocabulary:
    spoken = language_data(language, "grammar/sums")["symbols"]
    names = {*spoken, *_SIGNS, *_WRITTEN}
    tables = (_SIGNS, _WRITTEN, spoken)
    symbols = {name: "|".join(table.get(name, "") for table in tables) for name in names}
    return Vocabulary(language, symbols, language_data(language, "grammar/sums")["multipliers"])


def _symbols_in(words: str, language: Language) -> list[Symbol]:
    """After a word, "1/2" is one number: "6 divided by 1/2" is 12."""
    plain = vocabulary(language).read(words)
    if sum(each in _VERBS or each in _GOES_ON or each in ("√", "∛") for each in plain) < 2:
        return plain
    return vocabulary(language).read(_TIGHT_FRACTION.sub(r"\1(\2)", words))


def _is_unknown(symbol: Symbol) -> bool:
    return str(symbol).startswith("?")


def _larger_first(words: list[str], numbers: Sequence[Decimal]) -> list[str]:
    """A difference is never negative, and "divide 4 into 20" is 5 whichever comes first."""
    for word, sign in (("apart", "-"), ("parts", "/")):
        if word in words:
            sides = words[: words.index(word)], words[words.index(word) + 1 :]
            rows = ([numbers[int(w[1:])] if w[0] == "#" else w for w in side] for side in sides)
            with suppress(NoSum, NoAnswer):
                first, second = map(value_of, rows)
                larger, smaller = sides if first >= second else sides[::-1]
                return [*larger, sign, *smaller]
    return words


def _totalled(line: str) -> str:
    numbers = re.findall(r"#\d+", line)
    total = " + ".join(numbers)
    return f"( {total} ) / {len(numbers)}" if line.startswith("mean") else total


def _bill_call(symbols: Sequence[Symbol]) -> list[ToolCall]:
    """A number is the tip before "%", and the people before "people" or after the amount."""
    arguments: dict[str, float] = {}
    plain = []
    for symbol, following in zip(symbols, [*symbols[1:], ""], strict=True):
        if isinstance(symbol, Decimal) and following == "%" and "tip_percent" not in arguments:
            arguments["tip_percent"] = float(symbol)
        elif isinstance(symbol, Decimal) and following == "people" and "people" not in arguments:
            arguments["people"] = float(symbol)
        elif isinstance(symbol, Decimal):
            plain.append(float(symbol))
    if len(plain) == 2 and "split" in symbols and "people" not in arguments:
        arguments["people"] = plain.pop()
    people = arguments.get("people", 1)
    if not _NOT_IN_A_BILL.isdisjoint(symbols):
        return []
    is_whole = len(plain) == 1 and ("people" in arguments or "split" not in symbols)
    is_too_large = any(value > 10**15 for value in (*plain, *arguments.values()))
    if not is_whole or is_too_large or people % 1 or not 1 <= people <= 10**6:
        return []
    counted = {"people": int(people)} if "people" in arguments else {}
    return [ToolCall("calculate_bill", {"amount": plain[0], **arguments, **counted})]
