"""The conversation: the transcript and the model's history as one list of checkpointed entries."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Assistant, Line, Source, ToolUsed, User
from sonia_tui.tools.calling.approval.word import without_words
from sonia_tui.tools.contract import ToolCall, ToolResult, Turn


@dataclass(frozen=True)
class Entry:
    id: int  # the checkpoint
    message: Mapping[str, Any]  # in OpenAI's chat format
    language: Language | None = None
    interrupted: bool = False
    ok: bool = True
    aside: bool = False  # in the transcript, but not for the model: approvals and watch reports
    at: float | None = field(default=None, compare=False)  # Unix time
    free: bool = False  # small talk or fiction, which is all that a restricted model sees again
    announced: bool = False  # a ring, a report or an approval's question, which answers no turn
    sources: tuple[Source, ...] = ()  # that a reply rests on

    @property
    def is_turn(self) -> bool:
        return self.message["role"] == "user" and not self.aside

    @property
    def is_reply(self) -> bool:
        has_words = self.message["role"] == "assistant" and bool(self.message["content"])
        return has_words and not (self.aside or self.announced)


# A turn looks at between this many entries and twice as many, so it costs the same at any length.
_RECENT = 1000
_EARLIER_TURNS, _ENTRIES_SEARCHED = 3, 50
RECENT_TURNS = 3  # before the present one. After them, a model is no longer shown fetched text
_LEFT_OUT = "(Text that others wrote, no longer shown.)"


RequestIn = Callable[[str, Language], str]  # takes her name out of the user's words


def as_said(words: str, language: Language) -> str:
    return words


class Conversation:
    """Changed on the engine's thread only. `entries` is a snapshot that any thread may keep."""

    recent: tuple[Entry, ...]  # the newest, at no cost. A new tuple after each change
    _snapshot: tuple[tuple[Entry, ...], tuple[Entry, ...]]  # a `recent`, and all the entries then

    def __init__(
        self, entries: Sequence[Entry] = (), next_id: int = 1,
        on_change: Callable[[], None] = lambda: None, request_in: RequestIn = as_said,
    ) -> None:  # fmt: skip
        self.entries = entries
        self.next_id = max([next_id, *(entry.id + 1 for entry in entries)])
        self.request_in, self._on_change = request_in, on_change
        self._before_cut: tuple[Entry, ...] = ()

    @property
    def entries(self) -> tuple[Entry, ...]:
        recent, (made_for, snapshot) = self.recent, self._snapshot
        if made_for is not recent:
            snapshot = tuple(self.log)
            self._snapshot = recent, snapshot
        return snapshot

    @entries.setter
    def entries(self, entries: Sequence[Entry]) -> None:
        whole = tuple(entries)
        self.log = list(whole)  # only ever appended to: any other change makes a new list
        self.recent = _newest(whole)
        self._snapshot = self.recent, whole
        self.drop_citations()

    def cite(self, source: Source) -> None:
        """The next reply rests on it, if that comes in this turn."""
        if source not in self._cited and len(self._cited) < limits.SOURCES_OF_A_REPLY:
            self._cited += (source,)

    def drop_citations(self) -> None:
        """The reply that they were for will not be said."""
        self._cited: tuple[Source, ...] = ()

    def add_user(self, text: str, language: Language, aside: bool = False) -> User:
        if not aside:
            self.drop_citations()
        text = self.request_in(text, language)
        text = without_words(text) if aside else text
        message, now = {"role": "user", "content": text}, int(time.time())
        self._append(Entry(self.next_id, message, language, aside=aside, at=now))
        return User(text, language, self.recent[-1].id, now)

    def add_assistant(
        self, text: str, interrupted: bool = False, aside: bool = False, free: bool = False,
        announced: bool = False,
    ) -> Assistant:  # fmt: skip
        message, now = {"role": "assistant", "content": text}, int(time.time())
        entry = Entry(self.next_id, message, None, interrupted, True, aside, now, free, announced)
        if entry.is_reply:
            entry = replace(entry, sources=self._cited)
        if not (aside or announced):
            self.drop_citations()
        self._append(entry)
        return Assistant(text, entry.id, interrupted, now, entry.sources)

    def add_tool(self, call: ToolCall, result: ToolResult) -> ToolUsed:
        """A call enters only together with its result, so neither can be left alone."""
        function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
        calls = [{"id": call.id, "type": "function", "function": function}]
        answer = {"role": "tool", "tool_call_id": call.id, "content": result.text}
        self._append(
            Entry(self.next_id, {"role": "assistant", "content": "", "tool_calls": calls}),
            Entry(self.next_id + 1, answer, ok=result.ok),
        )
        return ToolUsed(call.name, call.arguments, result.ok, result.text, self.recent[-1].id)

    def index_of(self, checkpoint: int) -> int:
        for index, entry in enumerate(self.entries):
            if entry.id == checkpoint:
                return index
        raise SoniaError(tr("conversation.no_checkpoint", checkpoint=checkpoint))

    def rewind(self, checkpoint: int) -> None:
        end = self.index_of(checkpoint) + 1
        while end < len(self.entries) and self.entries[end].message["role"] == "tool":
            end += 1
        self._cut(self.entries[:end])

    def clear(self) -> None:
        self._cut(())

    def require_undo(self) -> None:
        if not self._before_cut:
            raise SoniaError(tr("conversation.nothing_to_undo"))

    def undo(self) -> None:
        """Put back what the last rewind or clear removed. Lines added since then follow it."""
        self.require_undo()
        newest = self._before_cut[-1].id
        added = tuple(entry for entry in self.entries if entry.id > newest)
        self.entries, self._before_cut = self._before_cut + added, ()
        self._on_change()

    def lines(self) -> tuple[Line, ...]:
        lines: list[Line] = []
        calls: dict[str, Mapping[str, Any]] = {}
        for entry in self.entries:
            message, text = entry.message, entry.message.get("content") or ""
            calls.update((call["id"], call["function"]) for call in message.get("tool_calls", ()))
            if message["role"] == "user":
                lines.append(User(text, entry.language or "en", entry.id, entry.at))
            elif message["role"] == "tool":
                function = calls[message["tool_call_id"]]
                arguments = json.loads(function["arguments"])
                lines.append(ToolUsed(function["name"], arguments, entry.ok, text, entry.id))
            elif text or entry.interrupted:
                lines.append(Assistant(text, entry.id, entry.interrupted, entry.at, entry.sources))
        return tuple(lines)

    def _append(self, *entries: Entry) -> None:
        self.next_id += len(entries)
        self.log += entries
        self.recent = _newest(self.recent + entries)
        self._on_change()

    def _cut(self, kept: tuple[Entry, ...]) -> None:
        if len(kept) < len(self.entries):
            self._before_cut, self.entries = self.entries, kept
            self._on_change()


def new_turn(words: str, language: Language, before: Sequence[Entry] = ()) -> Turn:
    """`before` are the entries that come before these words."""
    messages = (entry.message for entry in before[-_ENTRIES_SEARCHED:])
    said = [message["content"] for message in messages if message["role"] == "user"]
    return Turn(words, language, tuple(said[-_EARLIER_TURNS:]))


def last_user_line(entries: Sequence[Entry]) -> int:
    """Its index. With none, that of the last entry."""
    lines = (at for at in reversed(range(len(entries))) if entries[at].message["role"] == "user")
    return next(lines, len(entries) - 1)


def unanswered_words(entries: Sequence[Entry]) -> str:
    """Those that they end on, which a pause may have cut from the next."""
    return entries[-1].message["content"] if entries and entries[-1].is_turn else ""


def _newest(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Cut seldom, so that a server's cache holds, and never between a call and its result."""
    if len(entries) <= 2 * _RECENT:
        return entries
    start = len(entries) - _RECENT
    while start and entries[start].message["role"] == "tool":
        start -= 1
    return entries[start:]


def without_old_fetched_text(entries: Sequence[Entry], fetching: frozenset[str]) -> list[Entry]:
    """It goes, with all that was said of it, once the toolbox no longer guards against it."""
    start, kept, hiding = start_of_recent(entries), list(entries), False
    for at, entry in enumerate(entries[:start]):
        if entry.message["role"] == "user":
            hiding = False
        elif hiding and entry.message["content"]:
            kept[at] = replace(entry, message={**entry.message, "content": _LEFT_OUT})
        hiding = hiding or not fetching.isdisjoint(names_called(entry))
    return kept


def start_of_recent(entries: Sequence[Entry]) -> int:
    turns = 0
    for at in reversed(range(len(entries))):
        turns += entries[at].is_turn
        if turns > RECENT_TURNS:
            return at
    return 0


def names_called(entry: Entry) -> list[str]:
    return [call["function"]["name"] for call in entry.message.get("tool_calls", ())]
