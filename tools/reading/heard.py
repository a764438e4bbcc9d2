"""Finds a written value, such as a name, a path or a number, in what the user said."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from unicode_rbnf import RbnfEngine

from sonia_tui.config.languages import Language, words_in_any
from sonia_tui.tools.words import folded

_SMALL_WORDS = frozenset(words_in_any("small_words"))
_SPOKEN_MARKS = frozenset(words_in_any("spoken_marks"))
_ENDINGS = words_in_any("endings")
_LONGEST_RUN = 8


def pieces(text: str) -> list[str]:
    """Also splits `camelCase` and `v2`, as speech does."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return re.findall(r"\d+|[^\W\d_]+", folded(unicodedata.normalize("NFC", spaced)))


def key_words(text: str) -> list[str]:
    words = pieces(text)
    return [word for word in words if word not in _SMALL_WORDS] or words


def spelt(number: int, language: Language) -> list[str]:
    return pieces(_speller(language).format_number(number).text.replace("\xad", ""))


@cache
def _speller(language: Language) -> RbnfEngine:
    return RbnfEngine.for_language(language)


class Heard:
    """Some utterances. "Read me dot M D" holds `README.md`, and "twenty one" holds 21."""

    def __init__(self, utterances: Sequence[str], language: Language) -> None:
        self._language = language
        self._runs: set[str] = set()
        for words in map(pieces, utterances):
            self._runs.update(words)
            joinable = [word for word in words if word not in _SPOKEN_MARKS]
            for start in range(len(joinable)):
                ends = range(start + 2, start + _LONGEST_RUN + 1)
                self._runs.update("".join(joinable[start:end]) for end in ends)

    def holds(self, text: str) -> bool:
        """Whether every word that matters was said. Marks alone, such as `*`, never were."""
        words = key_words(text)
        return "".join(pieces(text)) in self._runs or (bool(words) and all(map(self.has, words)))

    def has(self, word: str) -> bool:
        forms = {word}
        if word.isdecimal() and len(word) < 10:
            forms.update((str(int(word)), "".join(spelt(int(word), self._language))))
        elif len(word) > 2:
            forms.update(word + ending for ending in _ENDINGS)
            forms.update(stem for e in _ENDINGS if len(stem := word.removesuffix(e)) > 2)
        return not self._runs.isdisjoint(forms)
