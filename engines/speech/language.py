"""Tells which language a typed line is in."""

import re
from collections import Counter

from sonia_tui.config.languages import LANGUAGES, Language, language_data, starting_with, words_in

_COMMON_WEIGHT = 3
_NOT_PROSE = re.compile(r"`[^`]*`|(?<!\S)\S*[/_=@]\S*")


def language_of(text: str, default: Language) -> Language:
    """`default` stands when the words do not tell."""
    words = re.findall(r"[^\W\d_]+", _NOT_PROSE.sub(" ", text[:2000].lower()))
    scores = Counter[Language]()
    for language, weight in filter(None, map(_leaning, words)):
        scores[language] += weight
    return max(starting_with(default), key=lambda language: scores[language])


def _leaning(word: str) -> tuple[Language, int] | None:
    leanings = []
    for language in LANGUAGES:
        looks = language_data(language, "language")["looks"]
        if word in words_in(language, "common"):
            leanings.append((language, _COMMON_WEIGHT))
        elif re.search(looks["pattern"], word):
            leanings.append((language, looks["weight"]))
    return max(leanings, key=lambda leaning: leaning[1], default=None)
