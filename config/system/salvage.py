"""Reads what is whole in JSON that an edit or a power cut has spoilt. It guesses no value."""

import json
import re
from dataclasses import dataclass
from typing import Any

_MOST_FAULTS = 200  # Python spends the length of the text on each one that it reports
_DEEPEST = 3  # the file, its lists, and one list
_GAP = re.compile(r"[\s,]*")
_KEY = re.compile(r'("(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+")\s*:\s*')
_AFTER_ENTRY = re.compile(r'\s*(?:[,\]}{]|\Z)|\s+"')
_NEXT_KEY = re.compile(r'(?="[^"\n,]*+"\s*:)|\}|\Z')
_NEXT_TEXT = re.compile(r'[,\n](?=[ \t]*+")|(?=\]\s*+(?:[,}]|\Z))|\Z')
_NEXT_RECORD = re.compile(r"[,\n](?=[ \t]*+\{)|(?=\]\s*+(?:\}\s*+)?\Z)|\Z")


@dataclass(frozen=True)
class Unreadable:
    """Stands where an entry was."""

    text: str


class Salvage:
    def __init__(self, data: bytes) -> None:
        """Raises ValueError if not even the outline can be made out."""
        text = data.decode(json.detect_encoding(data), "surrogateescape")
        self._text = re.sub("[\udc80-\udcff]", "\0", text)  # which no entry may hold
        self._decode = json.JSONDecoder().raw_decode
        self._at = self._faults = 0
        self.is_cut_short = False
        self._skip(re.compile(r"(?=[\[{])|\Z"))
        self.document = self._collection(1)

    def _collection(self, depth: int) -> Any:
        opening = self._text[self._at : self._at + 1]
        if opening not in ("[", "{") or depth > _DEEPEST:
            raise ValueError(opening)
        self._at += 1
        return self._entries() if opening == "[" else self._fields(depth)

    def _fields(self, depth: int) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        while self._goes_on_before("}"):
            if not (key := _KEY.match(self._text, self._at)):
                unreadable = self._give_up(_NEXT_KEY)
                fields[unreadable.text] = unreadable
                continue
            self._at = key.end()
            try:
                fields[json.loads(key[1])] = self._collection(depth + 1)
            except ValueError:
                fields[json.loads(key[1])] = self._entry(_NEXT_KEY)
        return fields

    def _entries(self) -> list[Any]:
        entries, following = list[Any](), _NEXT_TEXT
        while self._goes_on_before("]"):
            if self._text[self._at] == "{" and not entries:
                following = _NEXT_RECORD
            entries.append(self._entry(following))
        return entries

    def _goes_on_before(self, closing: str) -> bool:
        self._skip(_GAP)
        found = self._text[self._at : self._at + 1]
        self.is_cut_short |= not found
        self._at += found == closing
        return found not in ("", closing)

    def _entry(self, following: re.Pattern[str]) -> Any:
        try:
            value, end = self._decode(self._text, self._at)
        except (ValueError, RecursionError):
            return self._give_up(following)
        if not isinstance(value, dict) and not _AFTER_ENTRY.match(self._text, end):
            return self._give_up(following)
        self._at = end
        return value

    def _give_up(self, following: re.Pattern[str]) -> Unreadable:
        start, self._faults = self._at, self._faults + 1
        self._at = start + 1 if self._faults < _MOST_FAULTS else len(self._text)
        self._skip(following)
        return Unreadable(self._text[start : self._at].strip(", \r\n\0"))

    def _skip(self, past: re.Pattern[str]) -> None:
        if found := past.search(self._text, self._at):
            self._at = found.end()
