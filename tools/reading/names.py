"""Whether a name that was said is a stored one, or only resembles it."""

import re

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.reading.said import grammar_words
from sonia_tui.tools.words import words_of


def stems_of(name: str, language: Language) -> list[str]:
    """Its words, less articles and the endings of plurals."""
    plural = language_data(language, "language")["hearing"]["plural"]
    words = [word for word in words_of(name) if word not in grammar_words(language, "articles")]
    return [re.sub(plural, "", word) for word in words or words_of(name) or [name]]


def is_same_name(said: str, stored: str, language: Language) -> bool:
    return "".join(stems_of(said, language)) == "".join(stems_of(stored, language))


def is_part_of(said: str, stored: str, language: Language) -> bool:
    return set(stems_of(said, language)) <= set(stems_of(stored, language))


def sound_of(text: str, language: Language) -> str:
    sound = "".join(words_of(text))
    for spelling, said in language_data(language, "language")["hearing"]["sounds"]:
        sound = re.sub(spelling, said, sound)
    return sound
