"""An utterance made ready for matching, and the phrases that are found in it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.tools.reading.durations import Durations
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.tokens import Token, respelt, spells, tokens_of
from sonia_tui.tools.words import folded

LONGEST_CHARACTERS = 1_000

Stretch = tuple[int, int]  # where some words start and end, in characters


@dataclass(frozen=True)
class Said:
    language: Language
    text: str  # up to any closing courtesy
    plain: tuple[Token, ...]  # respelt, without courtesies
    tokens: tuple[Token, ...]  # the same, with each length of time as one token


@dataclass(frozen=True)
class Phrase:
    """Some of an utterance's tokens."""

    said: Said
    span: range

    @property
    def language(self) -> Language:
        return self.said.language

    @property
    def tokens(self) -> Sequence[Token]:
        return self.said.tokens[self.span.start : self.span.stop]

    @property
    def words(self) -> list[str]:
        return [token.word for token in self.tokens]

    @property
    def stretch(self) -> Stretch:
        return (self.tokens[0].start, self.tokens[-1].end) if self.span else (0, 0)

    @property
    def text(self) -> str:
        return self.said.text[slice(*self.stretch)]

    @property
    def with_marks(self) -> str:
        """All that stands between the words before it and those after."""
        tokens, (start, stop) = self.said.tokens, (self.span.start, self.span.stop)
        end = tokens[stop].start if stop < len(tokens) else None
        opening = self.said.text[: tokens[0].start] if tokens else ""
        first = len(re.sub(r"\W+$", "", opening))  # a courtesy before it is left out
        return self.said.text[tokens[start - 1].end if start else first : end]

    def without(self, kind: str) -> "Phrase":
        """Less the words of that list of the grammar's that it starts with."""
        span, leading = self.span, grammar_words(self.language, kind)
        while len(span) > 1 and self.said.tokens[span.start].word in leading:
            span = span[1:]
        return replace(self, span=span)


@cache
def grammar_words(language: Language, kind: str) -> tuple[str, ...]:
    return alternatives(language_data(language, "grammar/common")["words"][kind])


@cache
def durations_in(language: Language) -> Durations:
    return Durations(language, language_data(language, "numbers")["durations"])


def plain_tokens(text: str, language: Language) -> list[Token]:
    """Respelt, and with "5th" as one token whose word is "5"."""
    suffixes, tokens = numbers_in(language).suffixes, list[Token]()
    for token in tokens_of(text):
        follows_digits = tokens and tokens[-1].end == token.start and tokens[-1].word.isdecimal()
        if follows_digits and token.word in suffixes:
            tokens[-1] = replace(tokens[-1], end=token.end)
        else:
            tokens.append(token)
    return respelt(tokens, language_data(language, "grammar/common")["spellings"])


@lru_cache(maxsize=32)
def read(utterance: str, language: Language) -> Said | None:
    """None if it is too long to be a plain request, or takes itself back."""
    if len(utterance) > LONGEST_CHARACTERS:
        return None
    text = unicodedata.normalize("NFC", utterance)
    plain, closing = _without_courtesies(plain_tokens(text, language), language)
    words = f" {' '.join(token.word for token in plain)} "
    if any(f" {phrase} " in words for phrase in grammar_words(language, "retractions")):
        return None
    text = text[: _end_of_request(text, plain, closing)]
    return Said(language, text, tuple(plain), tuple(durations_in(language).marked(plain)))


def _without_courtesies(tokens: list[Token], language: Language) -> tuple[list[Token], list[Token]]:
    """The request, and the courtesies that came after it."""
    openers = [phrase.split() for phrase in grammar_words(language, "openers")]
    closers = [phrase.split() for phrase in grammar_words(language, "closers")]
    while sizes := [len(each) for each in openers if spells(tokens[: len(each)], each)]:
        tokens = tokens[max(sizes) :]
    request = tokens
    while sizes := [len(each) for each in closers if spells(request[-len(each) :], each)]:
        request = request[: -max(sizes)]
    return [token for token in request if token.word != "please"], tokens[len(request) :]


def _end_of_request(text: str, request: list[Token], closing: list[Token]) -> int:
    """A note can end in "call Sonia": only a pause or a final "please" sets a courtesy off."""
    for before, token in zip([*request[-1:], *closing], closing, strict=False):
        if token.word == "please" or re.search("[,.!?]", text[before.end : token.start]):
            return token.start
    return len(text)


def after_opening(words: str, language: Language, kind: str) -> str | None:
    """What follows that pattern of the grammar's `[cuts]`, if the words start with it."""
    found = re.match(language_data(language, "grammar/common")["cuts"][kind], folded(words))
    return words[found.end() :].strip() if found else None
