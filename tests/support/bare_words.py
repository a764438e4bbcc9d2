"""A line as a recogniser writes it that knows no punctuation, capitals or digits.

The number words are num2words', which the product does not use.
"""

import re
from functools import partial

from num2words import num2words

SIGNS = {
    "en": {"%": "percent", "+": "plus", "*": "times", "×": "times", "/": "over", "°": "degrees"},
    "it": {"%": "per cento", "+": "più", "*": "per", "×": "per", "/": "diviso", "°": "gradi"},
}
MINUS, POINT = {"en": "minus", "it": "meno"}, {"en": "point", "it": "virgola"}
HALVES = {"en": ("a half", "and a half"), "it": ("mezzo", "e mezzo")}
MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
MESI = "genn|febb|marz|apri|magg|giug|lugl|agos|sette|otto|nove|dice"


def bare(text, language="en"):
    """A new line is a pause, and stays."""
    say = partial(num2words, lang=language)
    half, and_a_half = HALVES[language]
    thousands = "," if language == "en" else r"\."
    rules = [
        (r"\b([01]\d|2[0-3])h([0-5]\d)\b", r"\1:\2"),
        *(english_rules() if language == "en" else italian_rules()),
        (r"(?<=\d) ?(?:½|(?<= )1/2\b)", f" {and_a_half} "),
        (r"½|\b1/2\b", f" {half} "),
        (rf"(?<=\d){thousands}(?=\d{{3}}\b)", ""),
        (r"(?<![\w-])[-−](?= ?\d)", f" {MINUS[language]} "),
        (r"(\d|(?<!\w))[.,](\d+)", lambda m: f"{m[1]} {POINT[language]} {' '.join(m[2])} "),
        (r"\d+", lambda m: f" {say(int(m[0]))} "),
        (r"[%+*×/°]", lambda m: f" {SIGNS[language][m[0]]} "),
        (r"[^\w'\n]+", " "),
        (r" ?\n ?", "\n"),
    ]
    text = text.lower().replace("’", "'")
    for pattern, spoken in rules:
        text = re.sub(pattern, spoken, text)
    return text.strip()


def english_rules():
    def clock(found):
        minutes = int(found[2])
        if not minutes:
            return f"{found[1]} hundred" if int(found[1]) > 12 else found[1]
        return f"{found[1]} {'oh ' * (minutes < 10)}{minutes}"

    ordinal = partial(num2words, to="ordinal")
    return [
        (r"(?<=\d) ?([ap])\.?m\b", r" \1 m "),
        (r"\bpm\b", "p m"),
        (r", am$", " a m"),
        (r"\b(\d\d?):(\d\d)\b", clock),
        (r"(\d+)(?:st|nd|rd|th)\b", lambda m: ordinal(int(m[1]))),
        (rf"\b((?:{MONTHS})\w* )([0-3]?\d)\b(?! [ap] m)", lambda m: m[1] + ordinal(int(m[2]))),
        (r"\b(?:19|20)\d\d\b", lambda m: num2words(int(m[0]), to="year")),
        (r"\$([\d.,]*\d)", r"\1 dollars"),
    ]


def italian_rules():
    return [
        (r"\b(\d\d?)[:.](\d\d)\b", lambda m: f"{m[1]} e {m[2]}" if int(m[2]) else m[1]),
        (
            rf"\b1(?=[°º]? (?:{MESI}))",
            "primo",
        ),
        (r"\b(all'|l')1\b", r"\1una"),
        (r"\b1 (?=ora\b)", "un'"),
        (r"\b1 (?=[a-z]+[oe]\b)", "un "),
    ]
