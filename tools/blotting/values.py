"""Whether what follows a secret's name is the secret, or code or prose about it."""

import re
from functools import cache

from sonia_tui.config.languages import LANGUAGES, language_data

_STAND_IN = re.compile(
    r"\$\{\w+(?::?\?[^}]*)?\}|\$[A-Z_]+\d?$|\$[a-z_]+$|\$\(|\$?\{\{|\{[\w.\[\]!]*\}|<[\w -]+>$"
    r"|%(?:\(\w+\))?[sr]$|%\w+%$|\[(?:secret|key)\]|[*xX•.]+$|\W{1,3}$|(?:~|\.{1,2})/|/[a-z]+/[\w./-]*$"
)
_NAME = r"[A-Za-z_]++(?:\d{1,5}(?:_[A-Za-z_]++|(?=\.[A-Za-z]\w*+[.(])))?"
_EXPRESSION = re.compile(
    rf"(?:await |new |not |[!&*(\[{{]+ ?)?{_NAME}(?:\??\.\w++)*+"
    r"(?:[(\[<](?!\d+[)>])(?:$|.*[)\]>,(\[])| [|+] | (?:if|or|and) .*[_.(])"
    r"|(?:self|this|cls|args|os|process|config|settings|options|request)\.[A-Za-z_]|[(\[{](?:\W*$|[\"'])|lambda\b"
)
_VARIABLE = re.compile(rf"{_NAME}(?:\.\w++)*+")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SHORTEST_TOKEN = 8
_LONGEST_WORD = 18


def choices(kind: str) -> str:
    """A key of secrets.toml, in every language at once."""
    lines = (c for each in LANGUAGES for c in language_data(each, "secrets")[kind].splitlines())
    return f"(?:{'|'.join(lines)})"


@cache
def word(kind: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_]){choices(kind)}(?![^\W_])", re.IGNORECASE)


def holds_nothing(value: str) -> bool:
    return not value.strip() or bool(_STAND_IN.match(value) or word("blank").fullmatch(value))


def is_code(value: str, name: str, in_code: bool) -> bool:
    """For a value with no quotes. `in_code`: what stands before the name is a program's."""
    if _EXPRESSION.match(value):
        return True
    if not (variable := _VARIABLE.match(value)):
        return False
    rest = value[variable.end() :].strip()
    if rest[:1] not in ("", ",", ")", ";", ":", "=", "#", "}") or rest[1:2].isalnum():
        return False
    is_namesake = variable[0].rpartition(".")[2].strip("_") == name.strip("_")
    is_listed = rest[:1] in (",", ")", "=") or bool(word("blank").fullmatch(variable[0]))
    return in_code or is_listed or is_namesake


def is_prose(value: str) -> bool:
    """As in a function's documentation: "password: The one to log in with"."""
    words = value.split()
    if len(words) < 3 or not all(each.strip(",.()`'").isalpha() for each in words[:2]):
        return False
    is_sentence = value[0].isupper() or value.endswith(".")
    signs = [is_sentence, word("small").search(value), word("sure").search(value)]
    return sum(map(bool, signs)) > 1


def is_random(value: str) -> bool:
    """Whether it reads as no name, word, path or small number does."""
    if len(value) < _SHORTEST_TOKEN or not value.isascii() or re.search(r"[\s<>()\[\]]|://", value):
        return False
    pieces = _PIECE.findall(value)
    digits = sum(len(piece) for piece in pieces if piece.isdigit())
    if digits == len(value):
        return digits > 2 * _SHORTEST_TOKEN
    is_choppy = sum(map(len, pieces)) < 2.5 * len(pieces) and len(pieces) > 4
    has_number = digits > 2 or len(re.findall(r"[a-zA-Z]\d+[a-zA-Z]", value)) > 1
    return is_choppy or has_number or any(len(piece) > _LONGEST_WORD for piece in pieces)
