"""The words of a text that carry meaning, and their stems, by which texts are compared."""

import re
from functools import cache, lru_cache
from typing import Any

from Stemmer import Stemmer

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.tools.words import words_of


def grammar(language: Language) -> dict[str, Any]:
    return language_data(language, "grammar/knowledge")


def terms_of(text: str, language: Language) -> list[str]:
    small = _small_words(language)
    return list(dict.fromkeys(word for word in words_of(text) if word not in small))


@lru_cache(maxsize=1024)
def stems_of(text: str, language: Language) -> frozenset[str]:
    return frozenset(stem(term, language) for term in terms_of(text, language))


def find_title(title: str, text: str) -> str:
    """The title's words, less any "(film)", if the text has them in a row."""
    name = " ".join(words_of(re.sub(r" \(.*|^The (?=\S+ )", "", title)))
    return name if f" {name} " in f" {' '.join(words_of(text))} " else ""


@lru_cache(maxsize=20_000)
def stem(word: str, language: Language, by_family: bool = True) -> str:
    """The same for each word of a family, such as "wrote" and "writer"."""
    plain: str = Stemmer(language, 0).stemWord(word)  # one must not serve two threads
    heads = (_families(language, name).get(plain) for name in ("families", "synonyms") if by_family)
    return next(filter(None, heads), plain)


@cache
def _small_words(language: Language) -> frozenset[str]:
    return frozenset(alternatives(grammar(language)["small_words"]))


@cache
def _families(language: Language, name: str) -> dict[str, str]:
    families = alternatives(grammar(language)[name])
    stemmed = (Stemmer(language).stemWords(family.split()) for family in families)
    return {each: stems[0] for stems in stemmed for each in stems}


def is_light(term: str, language: Language) -> bool:
    """Such as "put" or "need", which an answer may well do without."""
    return stem(term, language, False) in _light_stems(language)


def is_generic(term: str, language: Language) -> bool:
    """It could be asked of anyone or anything, as "born" and "long" can."""
    return is_light(term, language) or stem(term, language) in _families(language, "families")


def is_listed(word: str, language: Language) -> bool:
    """Whether the grammar knows it for a common word, as "Lent" is at the start of a note."""
    plain = stem(word.lower(), language, False)
    return is_generic(word.lower(), language) or plain in _families(language, "synonyms")


@cache
def _light_stems(language: Language) -> frozenset[str]:
    words = alternatives(grammar(language)["light_words"])
    return frozenset(stem(word, language, False) for word in words)
