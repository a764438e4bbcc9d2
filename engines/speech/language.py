"""Tells which language a line of text is in."""

import re
from collections import Counter

from sonia_tui.config.languages import LANGUAGES, Language, language_data, starting_with, words_in

_COMMON_WEIGHT = 3
_TELLING_WORDS = 4
_NOT_PROSE = re.compile(r"`[^`]*`|(?<!\S)\S*[/_=@]\S*")


def language_of(text: str, default: Language) -> Language:
    """`default` stands when the words do not tell."""
    words = re.findall(r"[^\W\d_]+", _NOT_PROSE.sub(" ", text[:2000].lower()))
    scores = Counter[Language]()
    for language, weight in filter(None, map(_leaning, words)):
        scores[language] += weight
    return max(starting_with(default), key=lambda language: scores[language])


def is_foreign(text: str) -> bool:
    """Whether it has a letter that her languages lack, or several words and none of theirs."""
    letters = "".join(language_data(each, "language")["looks"]["letters"] for each in LANGUAGES)
    words = re.findall(r"[^\W\d_]+", text.lower())
    if set("".join(words)) - set(letters):
        return True
    common = {word for each in LANGUAGES for word in words_in(each, "common")}
    return len(words) >= _TELLING_WORDS and common.isdisjoint(words)


def _leaning(word: str) -> tuple[Language, int] | None:
    leanings = []
    for language in LANGUAGES:
        looks = language_data(language, "language")["looks"]
        if word in words_in(language, "common"):
            leanings.append((language, _COMMON_WEIGHT))
        elif re.search(looks["pattern"], word):
            leanings.append((language, looks["weight"]))
    return max(leanings, key=lambda leaning: leaning[1], default=None)
