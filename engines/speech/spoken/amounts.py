"""Money and units: names them, in the singular or the plural, after their number."""

import re

from sonia_tui.engines.speech.spoken.lexicon import RANGE, Lexicon, any_of
from sonia_tui.engines.speech.spoken.numbers import Numbers

_PER = r"(?: ?/ ?(?P<per>(?:10+ ?)?@unit|[^\W\d_]{1,12}+)(?!\w))?"
_SCALE = r"(?: (?=\w\w)|)"  # a scale of one letter touches its number
_LOOK_BACK = 20


class Amounts:
    def __init__(self, lexicon: Lexicon, numbers: Numbers) -> None:
        self._lexicon, self._numbers = lexicon, numbers
        names = any_of(name for names in lexicon.money.values() for name in names[:2])
        self._sign_first = lexicon.compile(
            r"(?<![^\W\d_])(?P<sign>@currency) ?"
            rf"(?:(?P<low>@number(?:{_SCALE}@scale)?){RANGE}(?:(?P=sign) ?)?)?"
            rf"(?P<amount>@number|\.\d\d)(?P<scale>{_SCALE}@scale\b)?(?P<plus>\+(?!\S))?"
            rf"(?: (?:{names}|USD|CAD|AUD|EUR|GBP)\b)?{_PER}"
        )
        self._sign_last = lexicon.compile(
            rf"@start(?P<amount>@number)(?P<scale>{_SCALE}@scale)? ?"
            rf"(?P<sign>@currency)(?!\w|(?<= .) \d){_PER}"
        )
        self._measure = lexicon.compile(
            r"@start(?P<mixed>\d{1,3} (?=\d/))?(?P<amount>@number)(?P<part>/\d\d?)?"
            rf"(?P<scale> @scale\b)?(?P<gap>[ -]?)(?P<unit>@unit)(?![\w'’]|\.[^\W\d])"
            rf"(?:\.(?= [a-z]))?{_PER}"
        )
        self._scaled = lexicon.compile(
            rf"@start(?P<amount>@number)(?P<scale>(?=@bare_scale){_SCALE}@scale\b)"
        )
        self._names = lexicon.units | {sign: said[:2] for sign, said in lexicon.money.items()}
        marked = (unit for unit in self._names if not re.fullmatch(r"[a-zA-Z. ]+", unit))
        self._alone = re.compile(rf"(?:(?<!\w)|(?=\W))(?:{any_of(marked)})(?!\w)")
        self._article = lexicon.compile(r"(?<!\w)@before_adjective $")

    def __call__(self, text: str) -> str:
        text = self._sign_last.sub(self._money, text)
        text = self._sign_first.sub(self._money, text)
        text = self._measure.sub(self._unit, text)
        text = self._scaled.sub(lambda found: self._amount(found["amount"], found["scale"]), text)
        return self._alone.sub(lambda found: f" {self._names[found[0]][-1]}", text)

    def _money(self, found: re.Match[str]) -> str:
        names, extras = self._lexicon.money[found["sign"]], found.groupdict()
        words = self._price(found["amount"], found["scale"], names, self._is_adjective(found))
        if low := extras.get("low"):
            number = re.split(r"[^\d.,]", low)[0]
            if number == low and len(self._parts(number)[1]) == 2 and not found["scale"]:
                words = self._price(number, None, names, False) + RANGE + words
            else:
                words = self._amount(number, low.removeprefix(number)) + RANGE + words
        return words + (extras.get("plus") or "") + self._per(found["per"])

    def _price(
        self, amount: str, scale: str | None, names: tuple[str, ...], is_adjective: bool
    ) -> str:
        one, several, *cent = names
        whole, cents = self._parts(amount)
        if len(cents) != 2 or scale or not cent:
            is_one = (amount == "1" and not scale) or is_adjective
            return self._counted(amount, scale, one if is_one else several)
        whole, cents = whole.lstrip("0"), cents.lstrip("0")
        small = f"{cents} {cent[cents != '1' and not is_adjective]}"
        large = f"{whole or 0} {one if whole == '1' or is_adjective else several}"
        if not (whole and cents):
            return small if cents else large
        return (
            f"{large} {cents}" if is_adjective else f"{large} {self._lexicon.words['and']} {small}"
        )

    def _unit(self, found: re.Match[str]) -> str:
        amount, scale, names = found["amount"], found["scale"], self._lexicon.units[found["unit"]]
        is_one = not found["mixed"] and not scale and (amount == "1" or bool(found["part"]))
        name = names[0 if is_one or found["gap"] == "-" or self._is_adjective(found) else -1]
        if found["part"]:
            return f"{found['mixed'] or ''}{amount}{found['part']} {name}{self._per(found['per'])}"
        return self._counted(amount, scale, name) + self._per(found["per"])

    def _is_adjective(self, found: re.Match[str]) -> bool:
        """As in "a $5 note"."""
        text, start, end = found.string, found.start(), found.end()
        has_noun = text[end : end + 1] == " " and text[end + 1 : end + 2].isalpha()
        return has_noun and bool(self._article.search(text, max(0, start - _LOOK_BACK), start))

    def _counted(self, amount: str, scale: str | None, name: str) -> str:
        words, (whole, decimals) = self._amount(amount, scale), self._parts(amount)
        is_large = self._lexicon.scales[scale.strip()][0] != "000" if scale else False
        is_round = not decimals and whole.endswith("000000")
        joint = self._lexicon.words["after_millions"] if is_large or is_round else ""
        return " ".join(filter(None, (words, joint, name)))

    def _amount(self, amount: str, scale: str | None) -> str:
        whole, decimals = self._parts(amount)
        names = self._lexicon.scales[scale.strip()] if scale else ()
        if names == ("000",):  # thousands are part of the number's own name in some languages
            whole, decimals = (whole + decimals.ljust(3, "0")[:3]).lstrip("0") or "0", decimals[3:]
            return self._numbers.number(self._written(whole, decimals))
        number = self._written(whole, decimals)
        return f"{number} {names[0 if amount == '1' else -1]}" if names else number

    def _parts(self, amount: str) -> tuple[str, str]:
        return self._numbers.parts(amount) or (amount, "")

    def _written(self, whole: str, decimals: str) -> str:
        return f"{whole}{self._lexicon.decimal_mark}{decimals}" if decimals else whole

    def _per(self, unit: str | None) -> str:
        if not unit:
            return ""
        if own := self._lexicon.per.get(unit):
            return f" {own[0]}"
        per, name = self._lexicon.words["per"], unit.lstrip("10 ")
        if count := unit.removesuffix(name).strip():
            return f" {self._lexicon.words['per_several']} {count} {self._lexicon.units[name][-1]}"
        return f" {per} {self._lexicon.units.get(unit, [unit])[0]}"
