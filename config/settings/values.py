"""Turns what a user wrote into the value of one setting, by the type that `Settings` gives it."""

import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, get_args, get_origin
from urllib.parse import urlsplit

from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.config.languages import LANGUAGES, words_in_any
from sonia_tui.config.safe_text import exact
from sonia_tui.config.settings import SECRETS, Range, Settings
from sonia_tui.config.strings import tr

_YES = dict.fromkeys(("1", *words_in_any("switch_on")), True)
_NO = dict.fromkeys(("0", *words_in_any("switch_off")), False)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_CHARACTERS_QUOTED = 60


class Kind:
    """What one setting accepts."""

    expects = ""  # the key of the words that say so
    metavar = "NAME"  # in the help of its flag

    def parse(self, raw: object) -> object:
        """Raises ValueError."""
        raise NotImplementedError

    def expected(self) -> str:
        return tr(self.expects)


class Prose(Kind):
    metavar = "TEXT"

    def parse(self, raw: object) -> str:
        return _words(raw)

    def expected(self) -> str:
        return tr("settings.expected_text", characters=limits.TYPED_MESSAGE_CHARACTERS)


class Name(Kind):
    expects = "settings.expected_name"

    def parse(self, raw: object) -> str:
        """A device may be given by number, and a model or program by a path."""
        text = _text(str(raw) if type(raw) is int else raw)
        if not text or _CONTROL.search(text):
            raise ValueError
        return os.path.expanduser(text)  # noqa: PTH111 (Path would rewrite names that are not paths)


class _SpokenName(Name):
    def parse(self, raw: object) -> str:
        text = " ".join(_words(raw).split())
        # Some accents, and the vowels of Indian scripts, stay marks of their own.
        letters = "".join(c for c in text if not unicodedata.category(c).startswith("M"))
        is_a_name = text[:1].isalpha() and re.fullmatch(r"[^\W\d_][\w '’.-]+", letters)
        if len(text) > limits.NAME_CHARACTERS or not is_a_name:
            raise ValueError
        return text

    def expected(self) -> str:
        return tr("settings.expected_spoken_name", characters=limits.NAME_CHARACTERS)


class _Contact(Name):
    expects = "settings.expected_contact"

    def parse(self, raw: object) -> str:
        text = _text(raw)
        is_a_header = re.fullmatch(r"[ -~]{1,200}", text)
        if not (is_a_header and re.search(r"\w@\w|https?://\w", text)):
            raise ValueError
        return text


class Secret(Kind):
    expects = "settings.expected_secret"

    def parse(self, raw: object) -> str:
        text = _text(str(raw) if type(raw) is int else raw)
        if not re.fullmatch(r"[!-~]+", text):  # it becomes an HTTP header
            raise ValueError
        return text


class Address(Kind):
    expects = "settings.expected_address"
    metavar = "URL"

    def parse(self, raw: object) -> str:
        text = _text(raw)
        url = urlsplit(text)
        is_web = url.scheme in ("http", "https") and url.hostname and url.port != 0
        if not is_web or " " in text or not text.isprintable():
            raise ValueError
        return text


class Location(Kind):
    expects = "settings.expected_path"
    metavar = "PATH"

    def parse(self, raw: object) -> Path:
        return Path(Name().parse(str(raw) if isinstance(raw, Path) else raw))


class Places(Kind):
    """Paths and addresses: a list, or one text with commas or colons between them.

    A tuple is taken as it is, so a saved path with a comma stays whole while its disk is away.
    """

    expects = "settings.expected_places"
    metavar = "PLACE"

    def parse(self, raw: object) -> tuple[str, ...]:
        if isinstance(raw, tuple):
            return tuple(map(Name().parse, raw))
        texts = [Name().parse(each) for each in (raw if isinstance(raw, list) else [raw])]
        parts = (part for text in texts for part in _places_in(text) if part.strip())
        return tuple(dict.fromkeys(map(Name().parse, parts)))


def _places_in(text: str) -> list[str]:
    if os.path.lexists(text):
        return [text]
    return re.findall(r"\s*\w+://[^,]+|[^,:]+", text)


class Switch(Kind):
    expects = "settings.expected_switch"

    def parse(self, raw: object) -> bool:
        answer = (_YES | _NO).get(_words(str(raw)).lower())
        if answer is None:
            raise ValueError
        return answer


@dataclass(frozen=True)
class Choice(Kind):
    options: tuple[str, ...]

    def parse(self, raw: object) -> str:
        word = _text(raw).lower().replace("_", "-")
        if regional := re.fullmatch(rf"({'|'.join(LANGUAGES)})[-.].+", word):  # it_IT.UTF-8
            word = regional[1]
        if word not in self.options:
            raise ValueError
        return word

    def expected(self) -> str:
        return tr("settings.expected_choice", options=", ".join(self.options))


@dataclass(frozen=True)
class Number(Kind):
    metavar = "N"
    whole: bool
    range: Range

    def parse(self, raw: object) -> float:
        number = float(str(raw))
        if not self.range.low <= number <= self.range.high or (self.whole and number % 1):
            raise ValueError
        return int(number) if self.whole else number

    def expected(self) -> str:
        key = "settings.expected_whole" if self.whole else "settings.expected_number"
        return tr(key, low=self.range.low, high=self.range.high)


class Keymap(Kind):
    expects = "settings.expected_keymap"
    metavar = "ACTION=KEY"

    def parse(self, raw: object) -> dict[str, str]:
        if not isinstance(raw, Mapping):
            raw = dict(pair.split("=", 1) for pair in _text(raw).split())
        return {Name().parse(action).lower(): Name().parse(keys) for action, keys in raw.items()}


def _text(raw: object) -> str:
    if not isinstance(raw, str) or len(raw) > limits.TYPED_MESSAGE_CHARACTERS:
        raise ValueError
    return raw.replace("\r\n", "\n").strip()


def _words(raw: object) -> str:
    """With composed accents. A path is not words: on Linux the two forms name different files."""
    return unicodedata.normalize("NFC", _text(raw))


def _kind(name: str, annotation: Any) -> Kind:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return Number(arguments[0] is not float, arguments[1])
    if origin is Literal:
        return Choice(arguments)
    if origin is Mapping:
        return Keymap()
    if origin is tuple:
        return Places()
    if annotation is bool:
        return Switch()
    if annotation is Path or (origin is UnionType and Path in arguments):
        return Location()
    if name in SECRETS:
        return Secret()
    if name == "name":
        return _SpokenName()
    if name == "wikipedia_contact":
        return _Contact()
    if name.endswith("_url"):
        return Address()
    return Prose() if name.endswith("_text") else Name()


KINDS = {field.name: _kind(field.name, field.type) for field in fields(Settings)}
# The settings that may be left empty, and the value that they then have.
BLANKS = {f.name: f.default for f in fields(Settings) if f.default in ("", None, ())}


def is_blank(raw: object) -> bool:
    return raw in (None, ()) or (isinstance(raw, str) and not raw.strip())


def parse_setting(name: str, raw: object, where: str) -> Any:
    """`where` names the key and its source for the error."""
    if name in BLANKS and is_blank(raw):
        return BLANKS[name]
    kind = KINDS[name]
    try:
        return kind.parse(raw)
    except ValueError:
        if isinstance(kind, Secret | Address | Places):  # an address can hold a password
            message = tr("settings.bad_secret", where=where, expected=kind.expected())
        else:
            message = tr(
                "settings.bad_value", where=where, expected=kind.expected(), value=quoted(raw)
            )
        raise UsageError(message) from None


def quoted(raw: object) -> str:
    """The user's own text, made short and safe enough for a message."""
    text = str(raw)
    return exact(text[:_CHARACTERS_QUOTED]) + "…" * (len(text) > _CHARACTERS_QUOTED)
