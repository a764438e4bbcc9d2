"""The words that dates are matched on: numbers in digits, "21th", and a length as one term."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.tools.reading.durations import DURATION
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.said import durations_in
from sonia_tui.tools.reading.tokens import Token

DAY_SECONDS = 86_400
DAYS = "0d"  # a length that was said in days or weeks, which follow the calendar
_NUMBER_WORDS = 6
_WITH_AN_H = re.compile(r"([01]?\d|2[0-3])h([0-5]\d)?\b(?! \d\d? ?m)", re.IGNORECASE)


def terms_of(tokens: Sequence[Token], text: str, language: Language) -> list[Token]:
    terms = _with_digits(tokens, text, language)
    units = language_data(language, "numbers")["durations"]["U"]

    def is_in_days(length: Token) -> bool:
        inside = (term.word for term in terms if length.start <= term.start < length.end)
        in_days = any(units.get(word, 0) >= DAY_SECONDS for word in inside)
        return in_days and not (length.seconds or 0) % DAY_SECONDS

    marked = durations_in(language).marked(terms)
    return [replace(t, word=DAYS) if t.word == DURATION and is_in_days(t) else t for t in marked]


def _with_digits(tokens: Sequence[Token], text: str, language: Language) -> list[Token]:
    numbers, words = numbers_in(language), [token.word for token in tokens]
    glued = language_data(language, "dates")["terms"]["after_digits"]
    terms, at = list[Token](), 0
    while at < len(tokens):
        word, size = words[at], 1
        if face := _clock_face(tokens, at, text, language):
            word, size = face
        elif word.isdecimal() and not text[tokens[at].end - 1].isdecimal():
            word += "th" * text[tokens[at].start].isdecimal()
        elif word in glued and text[: tokens[at].start][-1:].isdecimal():
            word = glued[word]
        elif ordinal := _ordinal(words, at, language):
            word, size = f"{ordinal[0]}th", ordinal[1]
        elif word in _listed(language, "after_ordinals") and _ends_a_name(terms, words[at + 1 :]):
            pass  # "the first one"
        elif word.isalpha() and (number := numbers.whole(words[at : at + _NUMBER_WORDS])):
            word, size = str(number[0]), number[1]
        terms.append(Token(word, tokens[at].start, tokens[at + size - 1].end))
        at += size
    return terms


def _ends_a_name(before: Sequence[Token], after: Sequence[str]) -> bool:
    return bool(before and re.fullmatch(r"\d+th", before[-1].word)) and not after


def _ordinal(words: Sequence[str], at: int, language: Language) -> tuple[int, int] | None:
    numbers, names = numbers_in(language), language_data(language, "dates")["words"]
    tens = numbers.whole(words[at : at + 1])
    size = 2 if tens and tens[0] in (20, 30) and not words[at].isdecimal() else 1
    word = words[at + size - 1] if at + size <= len(words) else ""
    if not (value := numbers.ordinals.get(word)) or word in _listed(language, "not_ordinals"):
        return None
    # "Twenty second" is a length, unless it stands as a date does.
    if word in language_data(language, "numbers")["durations"]["U"]:
        around = {*words[max(at - 1, 0) : at], *words[at + size : at + size + 1]}
        dated = [*_listed(language, "around_ordinals"), *names["month"], *names["weekday"]]
        if around.isdisjoint(dated):
            return None
    return (value + int(tens[0]) if tens and size == 2 else value), size


def _clock_face(
    tokens: Sequence[Token], at: int, text: str, language: Language
) -> tuple[str, int] | None:
    """Whether "15h30" is a time of day or a length shows in the words around it."""
    if not (found := _WITH_AN_H.match(text, tokens[at].start)):
        return None
    size = 3 if found[2] else 2
    before = tokens[at - 1].word if at else ""
    around = {before, *(token.word for token in tokens[at + size :][:1])}
    weekdays = language_data(language, "dates")["words"]["weekday"]
    leads = (*_listed(language, "before_clocks"), *weekdays)
    is_clock = len(found[1]) == 2 or found[2] == "00" or before in leads
    if not is_clock or not around.isdisjoint(_listed(language, "around_lengths")):
        return None
    return f"{int(found[1]):02}:{found[2] or '00'}", min(size, len(tokens) - at)


def _listed(language: Language, kind: str) -> tuple[str, ...]:
    return alternatives(language_data(language, "dates")["terms"][kind])
