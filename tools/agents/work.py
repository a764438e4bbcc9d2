"""What an agent has told of one piece of work. Updates go in; what is shown comes out."""

import threading
from typing import Any

from sonia_tui.config.safe_text import legible, one_line
from sonia_tui.tools.agents.calls import Call, Clean
from sonia_tui.tools.defining import brief
from sonia_tui.tools.events import AgentCall, AgentStep, AgentWork

ANSWER_CHARACTERS = 200_000
_LIVE_CHARACTERS = 1000
_CONTEXT_CHARACTERS = 4000  # before those, so that a secret is not cut in two
_TITLE_CHARACTERS = 200
_KEPT_CALLS, _SHOWN_CALLS, _SHOWN_STEPS = 500, 20, 50
_STATUSES = ("pending", "in_progress", "completed", "failed")
_UNDER_WAY = ("pending", "in_progress")


class Work:
    """Any thread may call it. `take` does no more than keep, since updates come in thousands."""

    def __init__(self, id: str, name: str, clean: Clean) -> None:
        self.id, self.name = id, name
        self.changed = threading.Event()
        self._clean, self._lock = clean, threading.Lock()
        self._chunks: list[str] = []
        self._length = self._last_message = 0  # where what followed its last call begins
        self._plan: list[Any] = []
        self._calls: dict[str, Call] = {}
        self._completed: list[Call] = []
        self._shown: dict[str, tuple[Call, AgentCall]] = {}

    def take(self, update: Any) -> None:
        with self._lock:
            match update:
                case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}}:
                    self._write(text)
                case {"sessionUpdate": "plan", "entries": list(entries)}:
                    self._plan = entries[:_SHOWN_STEPS]
                case {"sessionUpdate": "tool_call" | "tool_call_update", "toolCallId": _}:
                    self._note(update)
                case _:
                    return
        self.changed.set()

    def call_with(self, fields: dict[str, Any]) -> Call:
        """A request for permission may name a call and leave out what is known of it."""
        with self._lock:
            call = self._note(fields)
        self.changed.set()
        return call

    def new_message(self) -> None:
        with self._lock:
            self._break()

    def newly_completed(self) -> list[Call]:
        with self._lock:
            calls, self._completed = self._completed, []
        return calls

    @property
    def is_in_a_call(self) -> bool:
        with self._lock:
            return any(call.text("status") == "in_progress" for call in self._calls.values())

    def answer(self, only_the_last: bool = False) -> str:
        with self._lock:
            text = self._text()
            start = self._last_message if only_the_last else 0
        return legible(self._clean(text[start:] if text[start:].strip() else text)).strip()

    def shown(self) -> AgentWork:
        with self._lock:
            tail = self._text()[-_LIVE_CHARACTERS - _CONTEXT_CHARACTERS :]
            entries, latest = self._plan, list(self._calls.values())[-_SHOWN_CALLS:]
        self._shown = {call.id: (call, self._shown_call(call)) for call in latest}
        calls = tuple(shown for _, shown in self._shown.values())
        plan = tuple(
            AgentStep(self._title(str(each.get("content", ""))), _status(each.get("status")))
            for each in entries
            if isinstance(each, dict)
        )
        steps = [each.text for each in plan if each.status == "in_progress"]
        steps += [each.title for each in reversed(calls) if each.status in _UNDER_WAY]
        text = legible(self._clean(tail))[-_LIVE_CHARACTERS:].strip()
        return AgentWork(self.id, self.name, plan, next(iter(steps), ""), calls, text)

    def _shown_call(self, call: Call) -> AgentCall:
        before, shown = self._shown.get(call.id, (None, None))
        if shown and before is call:
            return shown
        kind, status = self._title(call.text("kind")), _status(call.text("status"))
        title = self._title(call.text("title") or call.command or " ".join(call.paths))
        return AgentCall(title or kind, kind, status, legible(call.diff(self._clean)))

    def _title(self, text: str) -> str:
        return one_line(brief(self._clean(text[:_CONTEXT_CHARACTERS]), _TITLE_CHARACTERS))

    def _note(self, fields: dict[str, Any]) -> Call:
        id = Call(fields).id
        if id not in self._calls:
            self._break()
        before = self._calls.get(id, Call({}))
        call = self._calls[id] = before.updated(fields)
        if call.text("status") == "completed" != before.text("status"):
            self._completed.append(call)
        if len(self._calls) > _KEPT_CALLS:
            del self._calls[next(iter(self._calls))]
        return call

    def _break(self) -> None:
        if self._length > self._last_message:
            self._write("\n\n")
            self._last_message = self._length

    def _write(self, text: str) -> None:
        self._chunks.append(text)
        self._length += len(text)
        if self._length > 2 * ANSWER_CHARACTERS:
            self._chunks = [f"…{self._text()[-ANSWER_CHARACTERS:]}"]
            self._last_message = max(self._last_message - self._length + ANSWER_CHARACTERS + 1, 0)
            self._length = ANSWER_CHARACTERS + 1

    def _text(self) -> str:
        self._chunks = ["".join(self._chunks)]
        return self._chunks[0]


def _status(given: object) -> str:
    return str(given) if given in _STATUSES else "pending"
