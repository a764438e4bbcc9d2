"""A turn's words, as the desk's grammar searches them."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.reading.wording import patterns_of
from sonia_tui.tools.words import words_of

_BETWEEN_CLAUSES = re.compile(r"[,.;:!?]\s+")


@dataclass(frozen=True)
class Said:
    words: str
    language: Language

    @property
    def grammar(self) -> dict[str, Any]:
        return language_data(self.language, "grammar/desk")

    @cached_property
    def line(self) -> str:
        """Bare words, with what a recogniser writes for "py" or "git" put right."""
        line = " ".join(_unswapped(self.language).get(x, x) for x in words_of(self.words))
        for heard, meant in self.grammar["heard"].items():
            line = re.sub(rf"\b(?:{heard})\b", meant, line)
        return " ".join(line.split())

    @property
    def clauses(self) -> list["Said"]:
        return [Said(each, self.language) for each in _BETWEEN_CLAUSES.split(self.words)]

    def has(self, *patterns: str) -> bool:
        """Any of them."""
        return any(map(self._find, patterns))

    def first_of(self, *patterns: str) -> str:
        return next((each for each in patterns if self.has(each)), "")

    def value(self, pattern: str) -> str:
        found = self._find(pattern)
        return found["it"] if found else ""

    def number(self, pattern: str) -> int:
        word = self.value(pattern)
        return int(word[:9]) if word.isdecimal() else int(self.grammar["numbers"].get(word, 0))

    def _find(self, pattern: str) -> re.Match[str] | None:
        found = (each.search(self.line) for each in patterns_of("desk", self.language, pattern))
        return next(filter(None, found), None)


@cache
def _unswapped(language: Language) -> dict[str, str]:
    return {
        word[:at] + word[at + 1] + word[at] + word[at + 2 :]: word
        for word in language_data(language, "grammar/desk")["key_words"]
        for at in range(len(word) - 1)
    }
