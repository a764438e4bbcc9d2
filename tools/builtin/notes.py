"""The user's notes. A mishearing loses none: a removal can be undone, and clearing asks first."""

import threading
from collections.abc import Sequence
from functools import partial
from operator import itemgetter
from typing import Self

from sonia_tui.config import limits
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import Language, tr_in
from sonia_tui.config.system.sieve import texts_under
from sonia_tui.tools._house import first_call
from sonia_tui.tools.builtin.defining import (
    acting,
    both_ends,
    brief,
    done,
    failed,
    named,
    reading,
    tool,
)
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolCall, ToolResult, Turn
from sonia_tui.tools.events import Emit
from sonia_tui.tools.provider import ProviderContext, Store, ToolProvider

SPOKEN_NOTES = 10


class Notes(ToolProvider):
    _rank = 2
    _ability, _kind = "notes", "note"

    def __init__(self, settings: Settings, emit: Emit) -> None:
        self._persist = settings.chat_persist
        self._store: Store[list[str]] = Store(
            settings, emit, "notes", itemgetter("notes"), sift=partial(texts_under, "notes")
        )
        self._lock = threading.Lock()
        self._removed: list[tuple[int, str]] = []  # each with the place it had

    @classmethod
    def open(cls, context: ProviderContext) -> Self:
        return cls(context.settings, context.emit)

    def start(self) -> None:
        self.load()

    def load(self) -> None:
        self._store.read()

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        return first_call("notes", words, language)

    def summary(self, language: Language) -> str:
        return tr_in(language, "notes.summary")

    def tools(self) -> list[Tool]:
        text = {"type": "string", "pattern": r"\S", "maxLength": limits.TYPED_MESSAGE_CHARACTERS}
        return [
            tool(
                "add_note",
                "Save a note, in the user's own words.",
                acting(self._add, writes=True),
                ["text"],
                text=text,
            ),
            reading(tool("list_notes", "The saved notes, numbered.", acting(self._list))),
            tool(
                "remove_note",
                "Remove one note, by its number (-1 is the last) or by words in it.",
                acting(self._remove, writes=True),
                index={"type": "integer"},
                text={"type": "string"},
            ),
            tool("restore_note", "Bring back the last removed note.", acting(self._restore, True)),
            tool("clear_notes", "Erase every note. The user is asked first.", self._prepare_clear),
        ]

    def _add(self, arguments: Arguments, language: Language) -> ToolResult:
        text = arguments["text"].strip()
        with self._lock:
            if len(self.saved) >= limits.NOTES:
                return failed(tr_in(language, "notes.too_many", count=limits.NOTES), final=True)
            self._keep([*self.saved, text])
        if self._persist:
            return done(tr_in(language, "notes.added", note=_sentence(brief(text))))
        return done(tr_in(language, "notes.added_unsaved", note=_sentence(brief(text))))

    def _list(self, arguments: Arguments, language: Language) -> ToolResult:
        numbered = list(enumerate(self.saved, 1))
        if not numbered:
            return done(tr_in(language, "notes.none"))
        if len(numbered) == 1:
            heading = tr_in(language, "notes.one")
        elif len(numbered) <= SPOKEN_NOTES:
            heading = tr_in(language, "notes.count", count=len(numbered))
        else:
            heading = tr_in(language, "notes.latest", count=len(numbered), said=SPOKEN_NOTES)
        text = "\n".join(f"{number}. {note}" for number, note in numbered)
        spoken = f"{heading} {_read_out(numbered[-SPOKEN_NOTES:], language)}"
        return ToolResult(True, both_ends(text, language), spoken)

    def _remove(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._lock:
            found = list(enumerate(self.saved, 1))
            if not found:
                return failed(tr_in(language, "notes.none"))
            if (index := arguments.get("index")) is not None:
                wanted = len(found) if index == -1 else index
                found = [(number, note) for number, note in found if number == wanted]
            if words := arguments.get("text"):
                found = named(words, found, lambda numbered: numbered[1])
            if not found:
                return failed(tr_in(language, "notes.unknown"))
            if len(found) > 1:
                choices = _read_out(found[:SPOKEN_NOTES], language)
                return failed(tr_in(language, "notes.which", notes=choices))
            [(number, note)] = found
            self._keep(self.saved[: number - 1] + self.saved[number:])
            self._removed.append((number - 1, note))
        return done(tr_in(language, "notes.removed", note=_sentence(brief(note))))

    def _restore(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._lock:
            if not self._removed:
                return failed(tr_in(language, "notes.nothing_to_restore"))
            place, note = self._removed[-1]
            self._keep([*self.saved[:place], note, *self.saved[place:]])
            self._removed.pop()
        return done(tr_in(language, "notes.restored", note=_sentence(brief(note))))

    def _prepare_clear(self, arguments: Arguments, turn: Turn) -> Action | ToolResult:
        count, language = len(self.saved), turn.language
        if not count:
            return done(tr_in(language, "notes.none"))
        if count == 1:
            action = tr_in(language, "notes.confirm_clear_one")
        else:
            action = tr_in(language, "notes.confirm_clear", count=count)
        return Action(lambda: self._clear(language), writes=True, confirm=action)

    def _clear(self, language: Language) -> ToolResult:
        with self._lock:
            self._keep([])
            self._removed.clear()
        return done(tr_in(language, "notes.cleared"))

    @property
    def saved(self) -> list[str]:
        return self._store.read() or []

    def _keep(self, notes: list[str]) -> None:
        self._store.write({"notes": notes})


def _read_out(numbered: list[tuple[int, str]], language: Language) -> str:
    return " ".join(
        tr_in(language, "notes.item", number=number, note=_sentence(brief(note)))
        for number, note in numbered
    )


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?", "…")) else f"{text}."
