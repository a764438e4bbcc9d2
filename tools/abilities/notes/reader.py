"""Requests about notes, in any wording."""

from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.reader import Reader, Reading, is_dictation, reading
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.wording import Wording


class NoteReader(Reader):
    def read(self, intent: str, words: Wording) -> Reading:
        if intent == "list_notes":
            return reading(intent)
        if intent == "add_note":
            found = (p for p in words.phrases("text") if words.runs(p))
            text = next((slots.trimmed(p.with_marks) for p in found), None)
            return reading(intent, "" if text else "text", text=text)
        if words.has("exception"):
            return Reading(reading("clear_notes").calls, unread="asking.all_but")
        if words.has("all") and not words.runs():
            return reading("clear_notes")
        return self._which(words) or reading(intent, "note")

    def asked_about(self, intent: str) -> str:
        return "list_notes"

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        if call.arguments or not is_dictation(words):
            return None
        return self._which(words) if call.name == "remove_note" else None

    def _which(self, words: Wording) -> Reading | None:
        for run in words.runs():
            named = slots.READERS["index"](run) or {"text": run.text}
            return Reading([ToolCall("remove_note", named)]).using([run])
        return None
