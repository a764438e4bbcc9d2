"""Keeps text from users, models and tools from acting on a terminal."""

import re
import unicodedata

# C0 and C1 controls but tab and newline, bidirectional controls, separators, lone surrogates.
_ACTIVE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
# Letters and marks that draw nothing, which `isprintable` lets through.
_BLANK = re.compile(r"[\u034f\u115f\u1160\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
_DIRECTION_MARKS = re.compile(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_DETAIL_CHARACTERS = 400


def inert(text: str) -> str:
    """Prose that is safe to print: line breaks stay, and controls are spelt out."""
    return _ACTIVE.sub(lambda control: _spelt(control[0]), text.replace("\r\n", "\n"))


def legible(text: str) -> str:
    """`inert` for a text to read. Right-to-left writing is full of direction marks, which go."""
    return inert(_DIRECTION_MARKS.sub("", text)).replace("\t", " ")


def one_line(text: str) -> str:
    return legible(" ".join(text.split()))


def exact(text: str) -> str:
    """One line that hides nothing, for an action under approval."""
    return "".join(_spelt(char) if is_hidden(char) else char for char in text)


def is_hidden(char: str) -> bool:
    return not char.isprintable() or bool(_BLANK.match(char)) or unicodedata.combining(char) > 0


def _spelt(char: str) -> str:
    return char.encode("unicode_escape").decode("ascii")


def quoted(text: str, *secrets: str) -> str:
    """Another program's words as one short line without keys or controls."""
    for secret in filter(None, secrets):
        text = text.replace(secret, "***")
    return inert(" ".join(text.split())[:_DETAIL_CHARACTERS]).rstrip(".")
