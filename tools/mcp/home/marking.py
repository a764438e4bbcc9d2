"""Gives each word of a request its part: a verb, a value, some of a device's name, and so on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language
from sonia_tui.tools.mcp.home.devices import Device
from sonia_tui.tools.mcp.home.terms import forms, grammar, phrase_length
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.said import Said, plain_tokens
from sonia_tui.tools.reading.tokens import Token

_LONGEST_PHRASE = 9
_PAUSE = re.compile(r"[,.;:!?—–]|\s-\s")
_SIGN = re.compile(r"\s*([%°])")
_UNITS = {"%": "percent", "°": "degrees"}


@dataclass(frozen=True)
class Mark:
    part: str  # a key of the grammar's [parts], or "name", "number" or "pause"
    words: tuple[str, ...] = ()
    text: str = ""  # as it was said
    number: float = 0


def marks_of(said: Said, devices: Sequence[Device]) -> list[Mark]:
    names = {_words(name, said.language) for each in devices for name in (*each.names, *each.rooms)}
    tokens, marks, at = _tokens(said), list[Mark](), 0
    gaps = [said.text[a.end : b.start] for a, b in pairwise(tokens)]
    gaps.append(said.text[tokens[-1].end :] if tokens else "")
    while at < len(tokens):
        end = next((n + 1 for n in range(at, len(tokens)) if _PAUSE.search(gaps[n])), len(tokens))
        words = tuple(token.word for token in tokens[at:end])
        mark = max(_readings(words, names, said.language), key=lambda each: len(each.words))
        first, at = tokens[at], at + len(mark.words)
        text = said.text[first.start : tokens[at - 1].end]
        is_a_copula = text.lower() in forms(said.language, "accented")
        marks.append(replace(mark, text=text, part="copula" if is_a_copula else mark.part))
        if mark.part == "light_on":  # a verb that holds its own noun
            marks[-1:] = [replace(marks[-1], part="on"), Mark("name", ("light",))]
        if sign := _SIGN.match(gaps[at - 1]):
            marks.append(Mark(_UNITS[sign[1]]))
        if at == end < len(tokens):
            marks.append(Mark("pause"))
    return marks


def _tokens(said: Said) -> list[Token]:
    """Without courtesies, but for one that tells a wish or a question from an order."""
    start = said.plain[0].start if said.plain else 0
    last = plain_tokens(said.text[:start], said.language)[-1:]
    kept = forms(said.language, "kept_openers")
    return [
        *(each for each in last if said.text[each.start : each.end].lower() in kept),
        *said.plain,
    ]


def _readings(
    words: tuple[str, ...], names: set[tuple[str, ...]], language: Language
) -> Iterator[Mark]:
    """Of what the words start with. Of two as long, the earlier counts."""
    # So that a "Night Light" is no time. A device called "Off" takes no verb away.
    yield from (Mark("name", name) for name in names if name[1:] and words[: len(name)] == name)
    for size in range(min(_LONGEST_PHRASE, len(words)), 0, -1):
        if found := _parts(language).fullmatch(" ".join(words[:size])):
            yield Mark(str(found.lastgroup), words[:size])
            break
    if number := numbers_in(language).decimal(words):
        yield Mark("number", words[: number[1]], number=float(number[0]))
    yield Mark("name", words[: phrase_length(words, (language, DEFAULT_LANGUAGE)) or 1])


@cache
def _parts(language: Language) -> re.Pattern[str]:
    parts = grammar(language)["parts"].items()
    return re.compile("|".join(f"(?P<{k}>{'|'.join(text.splitlines())})" for k, text in parts))


@cache
def _words(name: str, language: Language) -> tuple[str, ...]:
    return tuple(token.word for token in plain_tokens(name, language))
