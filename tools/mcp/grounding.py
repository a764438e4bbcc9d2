"""Checks the arguments of a write against what the user said."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from sonia_tui.config.languages import words_in_any
from sonia_tui.tools.contract import Turn
from sonia_tui.tools.mcp import dates
from sonia_tui.tools.reading.heard import Heard, key_words

_SAME_MEANING = {
    "high": words_in_any("priority_high"),
    "medium": words_in_any("priority_medium"),
    "low": words_in_any("priority_low"),
    "0": words_in_any("zero"),
}
_PRIORITY_WORDS = (*words_in_any("priority"), *_SAME_MEANING)
_OPERATIONS = {"action", "operation", "method", "mode", "type"}
_NOTHING: tuple[object, ...] = (None, "", "none", False, [], {})  # 0 equals False


class Ungrounded(Exception):
    """The user has to be asked for this argument."""

    def __init__(self, argument: str) -> None:
        self.argument = argument


class Grounding:
    """Judges one call. `indirect` turns true when a value is plausible but was not itself said."""

    def __init__(
        self, turn: Turn, now: datetime, places: Sequence[Path] = (), seen: Collection[str] = ()
    ) -> None:
        """`places`: the configured folders, the working one first. `seen`: in earlier reads."""
        self._utterances = [turn.words, *reversed(turn.earlier_words)]
        self.language = turn.language
        self._heard = Heard(self._utterances, turn.language)
        self.now = now
        self._places = places
        self._seen = seen
        self.indirect = False

    def check(self, name: str, value: Any, schema: Any) -> Any:
        """The value, with dates put right. Raises Ungrounded."""
        schema = schema if isinstance(schema, Mapping) else {}
        if value == schema.get("default"):
            return value
        if isinstance(value, Mapping):
            properties, required = schema.get("properties", {}), schema.get("required", ())
            given = [key for key, item in value.items() if key in required or item not in _NOTHING]
            return {**value, **{k: self.check(k, value[k], properties.get(k)) for k in given}}
        if isinstance(value, list):
            return [self.check(name, item, schema.get("items")) for item in value]
        if isinstance(value, str) and (dates.read_iso(value) or "date" in schema.get("format", "")):
            return self._date(name, value)
        if "priority" in name.lower() and not isinstance(value, str):
            # Each server has its own scale.
            said, plausible = False, any(map(self.said, _PRIORITY_WORDS))
        else:
            said = self._heard.holds(name) if value is True else self.said(str(value))
            plausible = said or self._plausible(name, value, schema)
        if not plausible:
            raise Ungrounded(name)
        self.indirect |= not said
        return value

    def said(self, text: str) -> bool:
        if synonyms := _SAME_MEANING.get(text.lower()):
            return any(map(self._heard.has, [text.lower(), *synonyms]))
        if self._places and (text == "." or text.startswith(("/", "~", "./", "../"))):
            return self._said_path(text)
        return self._heard.holds(text.removesuffix(".0"))

    def moments(self, usual_day: date | None = None) -> set[dates.Moment]:
        if not dates.named_moments(self._utterances[:1], self.language, self.now):
            self.indirect = True  # one from an earlier turn may belong to another request
        return dates.named_moments(self._utterances, self.language, self.now, usual_day)

    def _said_path(self, text: str) -> bool:
        """A configured path, or one whose every step below it or the home folder was said."""
        path = Path(os.path.normpath(self._places[0] / os.path.expanduser(text)))  # noqa: PTH111
        roots = filter(path.is_relative_to, (*self._places, Path.home(), Path("/")))
        steps = (str(path.relative_to(root)) for root in roots)
        return path in self._places or any(map(self._heard.holds, steps))

    def _plausible(self, name: str, value: Any, schema: Mapping[str, Any]) -> bool:
        if isinstance(value, bool) or "const" in schema:
            return True
        if "enum" in schema:
            return not _OPERATIONS.isdisjoint(key_words(name))
        text = str(value)
        if text in self._seen:
            return True
        is_file = isinstance(value, str) and re.search(r"^\S*/|\S\.[a-zA-Z]\w{0,4}$", text)
        # "The readme" for docs/README.md. An address has to be said in full.
        return bool(is_file) and not re.search("@|://", text) and self._heard.holds(Path(text).stem)

    def _date(self, name: str, text: str) -> str:
        proposed, moments = dates.read_iso(text), self.moments()
        if dates.is_close(proposed, moments):
            return text
        as_written = dates.read_iso(text[:16])  # models add a Z to local times
        stale = proposed is None or dates.is_past(proposed, self.now)
        meant = dates.nearest(as_written, moments) if stale or as_written in moments else None
        if meant is None or (isinstance(as_written, datetime) and not isinstance(meant, datetime)):
            raise Ungrounded(name)
        if len(text) <= 10:
            return dates.day_of(meant).isoformat()
        moment = meant if isinstance(meant, datetime) else datetime.combine(meant, time())
        zoned = re.search(r"(Z|[+-]\d\d:?\d\d)$", text)
        return (moment.astimezone() if zoned else moment).isoformat(" " if text[10] == " " else "T")
