"""Searches a text with the patterns of grammar/talk.toml."""

import re

from sonia_tui.config.languages import Language
from sonia_tui.tools.reading.wording import is_said, patterns_of
from sonia_tui.tools.words import FILE_NAME, words_of


def says(pattern: str, text: str, language: Language) -> bool:
    return is_said("talk", pattern, text, language)


def without_lead_in(text: str, language: Language) -> str:
    """Its words, less "so", "hey" and the like at the start, unless they are all it has."""
    line = " ".join(words_of(text))
    found = patterns_of("talk", language, "lead_in")[0].match(line)
    return (line[found.end() :].strip() if found else line) or line


def is_a_question(text: str, language: Language) -> bool:
    words = without_lead_in(text, language)
    return text.rstrip().endswith("?") or says("questioning", words, language)


def is_about_the_world(text: str, language: Language) -> bool:
    """A question for a name or a figure, which says nothing of her."""
    words = without_lead_in(text, language)
    return says("closed", words, language) and not says("to_her", words, language)


def asks_something(text: str, language: Language) -> bool:
    """A question or an order."""
    is_an_order = says("ordering", without_lead_in(text, language), language)
    return is_an_order or is_a_question(text, language)


def is_confided(text: str, language: Language) -> bool:
    """About the user's own day or feelings."""
    words = without_lead_in(text, language)
    return says("confiding", words, language) and not asks_something(text, language)


def names_a_file(text: str, language: Language) -> bool:
    return bool(FILE_NAME.search(text)) or says("naming_a_file", text, language)


def content_words(text: str, language: Language) -> list[str]:
    small = patterns_of("talk", language, "small_word")[0]
    return [word for word in words_of(text) if not small.fullmatch(word)]


def stem(word: str) -> str:
    return word if word[0].isdigit() else re.sub(r"(?<=...)(?:ing|ed|es|s|[aeio])$", "", word)
