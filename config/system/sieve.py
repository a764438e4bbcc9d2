"""Sorts the entries of a stored file into those that can be used and those that are left out."""

import json
import re
from collections.abc import Callable
from typing import Any, TypeVar

from sonia_tui.config.safe_text import exact
from sonia_tui.config.strings import tr
from sonia_tui.config.system.salvage import Unreadable

Entry = TypeVar("Entry")

WRONG_SHAPE = (AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError)
_NAMED = 5
_QUOTED_CHARACTERS = 70


class Sieve:
    def __init__(self) -> None:
        self._named: list[str] = []
        self.left_out = 0

    def each(self, entries: Any, read: Callable[[Any], Entry], within: str = "") -> list[Entry]:
        """What `read` makes of each entry that it does not reject."""
        if not isinstance(entries, list):
            raise TypeError
        kept = []
        for number, entry in enumerate(entries, 1):
            try:
                kept.append(read(entry))
            except WRONG_SHAPE:
                self.leave_out(f"{within} {tr('storage.entry', number=number)}".lstrip(), entry)
        return kept

    def leave_out(self, place: str, entry: Any) -> None:
        self.left_out += 1
        if len(self._named) < _NAMED:
            is_raw = isinstance(entry, Unreadable)
            text = entry.text if is_raw else json.dumps(entry, ensure_ascii=False, default=vars)
            self._named.append(f"{_brief(place)} ({_brief(text)})")

    def names(self) -> str:
        more = self.left_out - len(self._named)
        return "; ".join(self._named + [tr("storage.more", count=more)] * bool(more))


def text_in(entry: Any) -> str:
    """A door code may have been typed without its quotes."""
    if type(entry) not in (str, int):
        raise TypeError
    return str(entry)


def number_in(entry: Any) -> Any:
    """A number may have been typed in quotes."""
    if isinstance(entry, str) and re.fullmatch(r"\s*\d{1,18}(\.\d+)?\s*", entry):
        entry = float(entry) if "." in entry else int(entry)
    if type(entry) not in (int, float) or not -1e19 < entry < 1e19:
        raise TypeError
    return int(entry) if entry == int(entry) else entry


def texts_under(key: str, document: Any, sieve: Sieve) -> dict[str, list[str]]:
    """For a file that is one list of texts. The original Sonia saved the bare list."""
    return {key: sieve.each(document[key] if isinstance(document, dict) else document, text_in)}


def _brief(text: str) -> str:
    words = " ".join(text.split())
    return exact(words[:_QUOTED_CHARACTERS]) + "…" * (len(words) > _QUOTED_CHARACTERS)
