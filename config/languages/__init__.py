"""Each language's data: what is shared is here, and the rest in each ability's own folder.

docs/extending.md describes the files.
"""

import re
import tomllib
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

_GROUP = "sonia_tui.tools"
_FOLDER = Path(__file__).parent
_FOUND = sorted(path.parent.name for path in _FOLDER.glob("*/language.toml"))

DEFAULT_LANGUAGE = "en"
LANGUAGES: tuple[str, ...] = (DEFAULT_LANGUAGE, *(x for x in _FOUND if x != DEFAULT_LANGUAGE))

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    Language = str
else:
    Language = Literal[LANGUAGES]


@cache
def language_data(language: Language, name: str) -> dict[str, Any]:
    """One file of the language's folder, such as "dates". Do not change it.

    "grammar/lists" is a shared file if there is one, and else the ability's `grammar.toml`,
    which is empty if it has none.
    """
    shared = _FOLDER / language / f"{name}.toml"
    if shared.exists():
        return _read(shared)
    kind, ability = name.split("/")
    entry = abilities().get(ability)
    path = entry and _file_of(entry.module, language, kind)
    return _read(path) if path else {}


def data_files(language: Language, kind: str) -> dict[str, Path]:
    """Every "grammar", "strings" or "examples" file, the shared ones too, by name."""
    shared = {path.stem: path for path in (_FOLDER / language / kind).glob("*.toml")}
    own = {name: _file_of(entry.module, language, kind) for name, entry in abilities().items()}
    return {name: path for name, path in sorted((own | shared).items()) if path}


def examples_of(name: str, language: Language) -> dict[str, list[str]]:
    """By intent."""
    table = language_data(language, f"examples/{name}")
    return {key: [x for x in text.splitlines() if x.strip()] for key, text in table.items()}


@cache
def abilities() -> "dict[str, EntryPoint]":
    """Every installed tool provider, by a name that no other and no shared file has."""
    from importlib.metadata import entry_points

    def is_foreign(entry: "EntryPoint") -> bool:
        return not entry.module.startswith("sonia_tui.")

    shared = {path.stem for path in (_FOLDER / DEFAULT_LANGUAGE).glob("*/*.toml")}
    found: dict[str, EntryPoint] = {}
    for entry in sorted(entry_points(group=_GROUP), key=lambda e: (is_foreign(e), e.name)):
        name = re.sub(r"\W", "_", entry.name)
        while name in found or (is_foreign(entry) and name in shared):
            name += "_"
        found[name] = entry
    return found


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


@cache
def _file_of(module: str, language: Language, kind: str) -> Path | None:
    with suppress(Exception):  # its package may be broken, which loading it will report
        if (spec := find_spec(module)) and spec.origin:
            path = Path(spec.origin).parent / language / f"{kind}.toml"
            return path if path.exists() else None
    return None


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))
