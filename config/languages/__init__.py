"""One folder of data for each language, found by listing. docs/extending.md describes the files."""

import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

_FOLDER = Path(__file__).parent
_FOUND = sorted(path.parent.name for path in _FOLDER.glob("*/language.toml"))

DEFAULT_LANGUAGE = "en"
LANGUAGES: tuple[str, ...] = (DEFAULT_LANGUAGE, *(x for x in _FOUND if x != DEFAULT_LANGUAGE))

if TYPE_CHECKING:
    Language = str
else:
    Language = Literal[LANGUAGES]


@cache
def language_data(language: Language, name: str) -> dict[str, Any]:
    """One file of the language's folder, such as "dates" or "strings/timers". Do not change it."""
    return tomllib.loads((_FOLDER / language / f"{name}.toml").read_text(encoding="utf-8"))


def data_files(language: Language, folder: str) -> list[str]:
    return sorted(path.stem for path in (_FOLDER / language / folder).glob("*.toml"))


def language_name(language: Language) -> str:
    return str(language_data(language, "language")["name"])


def voice_data(language: Language) -> dict[str, Any]:
    return dict(language_data(language, "language")["voice"])


@cache
def words_in(language: Language, kind: str) -> tuple[str, ...]:
    """A list of words.toml."""
    return alternatives(language_data(language, "words")[kind])


@cache
def words_in_any(kind: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for each in LANGUAGES for word in words_in(each, kind)))


def alternatives(text: str) -> tuple[str, ...]:
    """The phrases of "a|b c", which may go on over several lines."""
    return tuple(filter(None, (phrase.strip() for phrase in text.replace("\n", "|").split("|"))))


def starting_with(language: Language) -> list[Language]:
    """Every language, with this one first."""
    return sorted(LANGUAGES, key=lambda each: each != language)
