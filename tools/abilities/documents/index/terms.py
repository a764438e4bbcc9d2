"""Words as the index holds them. A document's language is not known, so each has every stem."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from Stemmer import Stemmer

from sonia_tui.config.languages import LANGUAGES
from sonia_tui.tools.words import words_of

IN_A_NAME = "_"  # before a term of a title or heading

_WORD = re.compile(r"[^\W_]+(?:[-‑][^\W_]+)*")
_LONGEST_WORD = 40


def terms_of(names: Iterable[str], text: str) -> str:
    """Of one chunk, with spaces between them."""
    named = _terms_in(" ".join(names))
    return " ".join([*(IN_A_NAME + term for term in named), *named, *_terms_in(text)])


@lru_cache(maxsize=50_000)
def stems_of(word: str) -> frozenset[str]:
    """`word` is folded. Two words are forms of one if they share a stem."""
    return frozenset(_stem(word[:_LONGEST_WORD], language) for language in LANGUAGES)


def covers(words: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether `words` have a form of each of `wanted`."""
    stems = {stem for word in words for stem in stems_of(word)}
    return all(not stems.isdisjoint(stems_of(word)) for word in wanted)


def _terms_in(text: str) -> list[str]:
    return [term for word in _WORD.findall(text) for term in _terms_of_word(word)]


@lru_cache(maxsize=50_000)
def _terms_of_word(word: str) -> tuple[str, ...]:
    """ "Wi-Fi" is also "wifi", and "A4" is also "a" and "4"."""
    parts = words_of(word)
    pieces = re.findall(r"\d+|[^\d ]+", " ".join(parts))
    forms = {*parts, "".join(parts), *(pieces if len(pieces) <= 2 else ())}
    return tuple(sorted({stem for form in forms for stem in stems_of(form)}))


def _stem(word: str, language: str) -> str:
    try:
        return str(Stemmer(language, 0).stemWord(word))  # a new one, since threads cannot share it
    except KeyError:  # Snowball lacks the language
        return word
