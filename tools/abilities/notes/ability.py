"""The user's notes. A mishearing loses none: a removal can be undone, and clearing asks first."""

import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.languages import Language
from sonia_tui.config.settings import usual_language
from sonia_tui.config.strings import tr_in
from sonia_tui.config.system.sieve import texts_under
from sonia_tui.tools.abilities.notes.reader import NoteReader
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolCall, ToolResult, Turn
from sonia_tui.tools.defining import (
    NAMES,
    acting,
    both_ends,
    brief,
    done,
    failed,
    named,
    read_tool,
    tool,
)
from sonia_tui.tools.events import Source
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.sources import Block, Document, Query
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.names import is_part_of
from sonia_tui.tools.reading.said import Phrase, read
from sonia_tui.tools.reading.sentences import dictation_in, first_call, follow_up_in, kept
from sonia_tui.tools.reading.wording import is_said
from sonia_tui.tools.store import Store

SPOKEN_NOTES = 10
_TOUCHED = 0  # the index of the note that was last added or changed


class Notes(ToolProvider):
    tier = Tier.ESSENTIAL
    priority = 2
    request_kind = "note"
    returns_own_words = True
    reader_class = NoteReader

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        sift = partial(texts_under, "notes")
        self._store: Store[list[str]] = context.store("notes", itemgetter("notes"), sift=sift)
        self._lock = threading.Lock()
        self._removed: list[tuple[int, str]] = []  # each with the place it had
        self._touched = ""  # the note that "that note" means

    def start(self) -> None:
        self._store.read()

    def contents(self, language: Language) -> Mapping[str, Sequence[str]]:
        return {"": self._saved}

    @property
    def is_a_source(self) -> bool:
        return bool(self._saved)

    def search(self, query: Query) -> Sequence[Document]:
        from sonia_tui.tools.abilities.notes.finding import likeliest  # it would delay Ready

        found = likeliest(query, self._saved, self.context.host.classifier)
        return [self._document(number, note, query.language) for number, note in found]

    def warm_up(self) -> None:
        """The first question would wait for every note to be embedded."""
        if self._saved:
            self.search(Query("note", usual_language(self.context.settings), ["note"], True))

    def _document(self, number: int, note: str, language: Language) -> Document:
        title = self.text(language, "title", number=number)
        return Document("note", title, [Block("paragraph", " ".join(note.split()))], number=number)

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        if found := dictation_in("notes", words, language, **self._wildcards()):
            call, argument, text = found
            if argument in ("text", "new_text", "more") and (text := slots.trimmed(text)):
                return [ToolCall(call.name, {**call.arguments, argument: text})]
        return self._forgetting(words, language) or first_call(
            "notes", words, language, **self._wildcards()
        )

    def _forgetting(self, words: str, language: Language) -> list[ToolCall]:
        """As in "forget that", straight after she has said a note."""
        source = self.context.topic.source
        if not (source and is_said("notes", "forgetting", words, language)):
            return []
        numbers = re.findall(r"\d+", source.title) if source.origin == "note" else []
        said = (
            self._fitting({"index": int(numbers[0]), "text": source.quote}, language)
            if numbers
            else []
        )
        return [ToolCall("remove_note", {"index": number}) for number, _ in said]

    def follow_up(self, words: str, language: Language, earlier: ToolCall) -> Sequence[ToolCall]:
        return follow_up_in("notes", words, language, **self._wildcards())

    def forget(self) -> None:
        self._touched = ""

    def tools(self) -> list[Tool]:
        text = {"type": "string", "pattern": r"\S", "maxLength": limits.TYPED_MESSAGE_CHARACTERS}
        which: dict[str, Any] = {"index": {"type": "integer"}, "text": {"type": "string"}}
        add = tool(
            "add_note", "Save a note, in the user's own words.", acting(self._add, writes=True),
            ["text"], text=text,
        )  # fmt: skip
        change = tool(
            "change_note", "Give a note new words, in all or in part, or add more.",
            acting(self._change, writes=True), new_text=text, old_text=text, more=text, **which,
        )  # fmt: skip
        return [
            replace(change, offered=False, dictated=("new_text", "more")),
            replace(add, dictated=("text",)),
            read_tool("list_notes", "The saved notes, numbered.", self._list, **which),
            tool(
                "remove_note",
                "Remove one note, by its number (-1 is the last) or by words in it.",
                acting(self._remove, writes=True),
                **which,
            ),
            tool("restore_note", "Bring back the last removed note.", acting(self._restore, True)),
            tool(
                "clear_notes",
                "Erase every note, but for any to keep. The user is asked first.",
                self._prepare_clear,
                keep=NAMES,
            ),
        ]

    def _wildcards(self) -> dict[str, slots.Reader]:
        def own_text(argument: str) -> slots.Reader:
            text_in = slots.READERS["text"]
            return lambda phrase: (found := text_in(phrase)) and {argument: found["text"]}

        def old_text(phrase: Phrase) -> slots.Filled:
            is_there = _occurrence(phrase.text).search(self._touched)
            return {"old_text": phrase.text} if is_there else None

        texts = {argument: own_text(argument) for argument in ("new_text", "more")}
        return {**texts, "old_text": old_text, "kept": kept}

    def _add(self, arguments: Arguments, language: Language) -> ToolResult:
        text = arguments["text"].strip()
        with self._lock:
            if len(self._saved) >= limits.NOTES:
                return failed(tr_in(language, "notes.too_many", count=limits.NOTES), final=True)
            self._keep([*self._saved, text])
            self._touched = text
        key = "notes.added" if self._store.persists else "notes.added_unsaved"
        words = tr_in(language, key, note=_sentence(brief(text)))
        return done(words, partial(self._undo_writing, text, None))

    def _list(self, arguments: Arguments, language: Language) -> ToolResult:
        numbered = list(enumerate(self._saved, 1))
        if not numbered:
            return done(tr_in(language, "notes.none"))
        if arguments:
            return self._read(arguments, language)
        count = len(numbered)
        key = "one" if count == 1 else "count" if count <= SPOKEN_NOTES else "latest"
        heading = tr_in(language, f"notes.{key}", count=count, said=SPOKEN_NOTES)
        text = "\n".join(f"{number}. {note}" for number, note in numbered)
        spoken = f"{heading} {_read_out(numbered[-SPOKEN_NOTES:], language)}"
        return ToolResult(True, both_ends(text, language), spoken)

    def _read(self, arguments: Arguments, language: Language) -> ToolResult:
        from sonia_tui.tools.abilities.notes.finding import on_the_subject

        found = self._fitting(arguments, language)[-SPOKEN_NOTES:]
        if not found and arguments.keys() == {"text"}:
            classifier = self.context.host.classifier
            found = on_the_subject(arguments["text"], self._saved, language, classifier)
        self._touched = found[0][1] if len(found) == 1 else self._touched
        if found:
            title = ", ".join(self.text(language, "title", number=number) for number, _ in found)
            self.context.emit(Source("note", title, "\n".join(note for _, note in found)))
        return done(_read_out(found, language) or tr_in(language, "notes.none_such"))

    def _remove(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._lock:
            if isinstance(found := self._one(arguments, language), ToolResult):
                return found
            number, note = found
            self._keep(self._saved[: number - 1] + self._saved[number:])
            self._removed.append(removed := (number - 1, note))
        words = tr_in(language, "notes.removed", note=_sentence(brief(note)))
        return done(words, partial(self._bring_back, removed))

    def _change(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._lock:
            if isinstance(found := self._one(arguments, language), ToolResult):
                return found
            number, was = found
            if not (text := arguments.get("new_text") or arguments.get("more")):
                self.context.topic.turn_to(self, ToolCall("change_note", {"index": number}))
                return failed(tr_in(language, "notes.asking.new_text"))
            if "more" in arguments:
                text = f"{_sentence(was)} {text}"
            elif old := arguments.get("old_text"):
                text = _occurrence(old).sub(lambda _: arguments["new_text"], was)
            self._keep([*self._saved[: number - 1], text, *self._saved[number:]])
            self._touched = text
        words = tr_in(language, "notes.changed", note=_sentence(brief(text)))
        return done(words, partial(self._undo_writing, text, was))

    def _one(self, arguments: Arguments, language: Language) -> tuple[int, str] | ToolResult:
        if not self._saved:
            return failed(tr_in(language, "notes.none"))
        found = self._fitting(arguments, language)
        if len(found) > 1:
            choices = _read_out(found[:SPOKEN_NOTES], language)
            return failed(tr_in(language, "notes.which", notes=choices))
        return found[0] if found else failed(tr_in(language, "notes.unknown"))

    def _fitting(self, arguments: Arguments, language: Language) -> list[tuple[int, str]]:
        found, index = list(enumerate(self._saved, 1)), arguments.get("index")
        if index == _TOUCHED:
            touched = [each for each in found if each[1] == self._touched][-1:]
            found = touched if touched or self._touched else found
        elif index is not None:
            found = [each for each in found if each[0] == (len(found) if index == -1 else index)]
        if words := arguments.get("text"):
            partly = [each for each in found if is_part_of(words, each[1], language)]
            found = named(words, found, itemgetter(1)) or partly
        return found

    def _restore(self, arguments: Arguments, language: Language) -> ToolResult:
        if not self._removed:
            return failed(tr_in(language, "notes.nothing_to_restore"))
        removed = self._removed[-1]
        words = self._bring_back(removed, language)
        return done(words, partial(self._undo_writing, removed[1], None))

    def _bring_back(self, removed: tuple[int, str], language: Language) -> str:
        with self._lock:
            if removed not in self._removed:
                return ""
            place, self._touched = removed
            self._keep([*self._saved[:place], self._touched, *self._saved[place:]])
            self._removed.remove(removed)
        return tr_in(language, "notes.restored", note=_sentence(brief(removed[1])))

    def _undo_writing(self, text: str, was: str | None, language: Language) -> str:
        with self._lock:
            notes = list(self._saved)
            if text not in notes:
                return tr_in(language, "notes.unknown")
            place = max(at for at, note in enumerate(notes) if note == text)
            notes[place : place + 1] = [was] if was else []
            self._keep(notes)
            self._touched = was or text
            self._removed += [] if was else [(place, text)]
        key = "notes.restored" if was else "notes.removed"
        return tr_in(language, key, note=_sentence(brief(was or text)))

    def _prepare_clear(self, arguments: Arguments, turn: Turn) -> Action | ToolResult:
        count, language = len(self._saved), turn.language
        if not count:
            return done(tr_in(language, "notes.none"))
        if keep := arguments.get("keep"):
            return self._prepare_to_keep(keep, language)
        key = "notes.confirm_clear_one" if count == 1 else "notes.confirm_clear"
        action = tr_in(language, key, count=count)
        return Action(lambda: self._clear(language), writes=True, confirm=action)

    def _prepare_to_keep(self, keep: Sequence[str], language: Language) -> Action | ToolResult:
        """Unlike clearing, it can be undone and restored, so it does not ask."""
        kept_notes = set[int]()
        for name in keep:
            said = read(name, language)
            index = said and slots.READERS["index"](Phrase(said, range(len(said.tokens))))
            if not (found := self._fitting(index or {"text": name}, language)):
                return failed(tr_in(language, "asking.none_to_keep", name=name))
            kept_notes.update(number - 1 for number, _ in found)
        if len(kept_notes) == len(self._saved):
            return failed(tr_in(language, "asking.no_other"))
        return Action(partial(self._remove_all_but, kept_notes, language), writes=True)

    def _remove_all_but(self, places: set[int], language: Language) -> ToolResult:
        with self._lock:
            removed = [each for each in enumerate(self._saved) if each[0] not in places]
            self._keep([note for at, note in enumerate(self._saved) if at in places])
            self._removed += reversed(removed)

        def undo(language: Language) -> str:
            count = sum(bool(self._bring_back(each, language)) for each in removed)
            return tr_in(language, "notes.restored_many", count=count) if count else ""

        left = _read_out(list(enumerate(self._saved, 1))[:SPOKEN_NOTES], language)
        return done(tr_in(language, "notes.kept", count=len(removed), notes=left), undo)

    def _clear(self, language: Language) -> ToolResult:
        with self._lock:
            self._keep([])
            self._removed.clear()
        return done(tr_in(language, "notes.cleared"))

    @property
    def _saved(self) -> list[str]:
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


def _occurrence(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(words)}(?!\w)", re.IGNORECASE)
