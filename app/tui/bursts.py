"""Tells pasted text from keys, in a terminal that does not mark a paste, by what comes together."""

import re
from typing import NamedTuple

GAP_S = 0.01  # no person strikes two keys within this
_LONG_GAP_S = 0.1  # for the rest of an escape sequence, or of a paste that comes in parts
_MARKED_GAP_S = 2.0  # for the end of a marked paste
_PART_CHARACTERS = 500

_BEGIN, _END = "\x1b[200~", "\x1b[201~"
_SEQUENCE = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|O[ -~]|[ -~\x7f])"
_KEY = re.compile(rf"({_SEQUENCE}|[\x00-\x1f\x7f])")
_ONLY_SEQUENCES = re.compile(rf"(?:{_SEQUENCE})++")
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|O)?\Z")
_REPORT = re.compile(r"\x1b\[(?:[IO]|[\d;:]+t|\?[\d;]+\$y)")  # of focus, size and modes
_MOUSE_MOVE = re.compile(r"\x1b\[<35;[\d;]+[Mm]")
# Backspace, Ctrl+A, E, K, U and W, Delete, and the keys that move along the line.
_EDITING = re.compile(r"[\x7f\x08\x01\x05\x0b\x15\x17]|\x1b(?:[\[O][CDFH]|\[[134]~)")


class Piece(NamedTuple):
    text: str
    is_pasted: bool = False


class Burst:
    """What the terminal sends without a pause."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._tail = ""
        self._is_in_marks = False

    def add(self, text: str) -> float:
        """Returns how long to wait for more."""
        self._parts.append(text)
        self._length += len(text)
        recent = self._tail + text
        self._tail = recent[-32:]
        if _BEGIN in recent or _END in recent:
            self._is_in_marks = recent.rfind(_BEGIN) > recent.rfind(_END)
        if self._is_in_marks:
            return _MARKED_GAP_S
        if _UNFINISHED.search(self._tail):
            return _LONG_GAP_S
        if _ONLY_SEQUENCES.fullmatch(text) or text.endswith(_END):
            return 0  # a moving mouse must not hold the keys back
        return _LONG_GAP_S if self._length >= _PART_CHARACTERS else GAP_S

    def pieces(self) -> list[Piece]:
        before, begin, rest = "".join(self._parts).partition(_BEGIN)
        if not begin:
            return _unmarked(before)
        # The last end mark, since the text may hold one of its own.
        pasted, _, after = rest.rpartition(_END) if _END in rest else (rest, "", "")
        return [*_unmarked(before), *_pasted(pasted), *_unmarked(after)]


def _unmarked(burst: str) -> list[Piece]:
    """Among text, only editing keys and one last Enter or Tab are keys. Any other makes a paste."""
    parts = _KEY.split(burst)
    length = sum(map(len, parts[::2]))
    keys = [key for key in parts[1::2] if not _REPORT.match(key) and not _MOUSE_MOVE.match(key)]
    if keys and keys[-1] in ("\r", "\t") and not burst.rpartition(keys[-1])[2].partition("\x1b")[0]:
        keys.pop()
    has_lines = "\r" in keys or "\n" in keys
    if length >= (1 if has_lines else 2) and not all(map(_EDITING.fullmatch, keys)):
        return _pasted(burst)
    return [Piece(part, at % 2 == 0 and length > 1) for at, part in enumerate(parts) if part]


def _pasted(burst: str) -> list[Piece]:
    reports = [Piece(report) for report in _REPORT.findall(burst)]
    return [*reports, Piece(_KEY.sub(lambda key: key[0] * key[0].isspace(), burst), True)]
