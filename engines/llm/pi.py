"""The user's `pi` as the language model. Our conversation is the truth, and pi's follows it."""

import json
import threading
from collections.abc import Iterator, Sequence

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import quoted
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Emit, Loading, Notice
from sonia_tui.engines.llm.contract import CutShort, Prompt, ReplyPart, Retract, Text
from sonia_tui.engines.llm.messages import chat_messages, with_note
from sonia_tui.engines.llm.pi_process import PiProcess, Record
from sonia_tui.engines.llm.survey import ASSUMED_CONTEXT
from sonia_tui.engines.llm.thinking import ThinkingFilter
from sonia_tui.engines.llm.window import Window
from sonia_tui.tools.cancellation import Cancellation


class PiModel:
    calls_tools = False
    may_speculate = False  # its provider may charge, and its tools may act

    def __init__(self, settings: Settings, emit: Emit, closing: Cancellation) -> None:
        self._settings = settings
        self._emit = emit
        self._closing = closing
        self._closed = False
        self._one_reply = threading.Lock()
        self._window = Window()
        self._pi_has: list[list[str]] | None = None  # the words of each message, system first
        emit(Loading("language", "pi", "warming"))
        self._start()
        self.name = f"pi ({self._model['id']})"
        emit(Loading("language", "pi", "ready"))
        if settings.pi_tools:
            emit(Notice("warning", tr("llm.pi_tools_on")))

    def reply(self, prompt: Prompt, cancellation: Cancellation) -> Iterator[ReplyPart]:
        with self._one_reply:
            try:
                yield from self._reply(prompt, cancellation)
            except SoniaError:
                if not (cancellation.cancelled or self._closed or self._closing.cancelled):
                    raise

    def prefill(self, prompt: Prompt, cancellation: Cancellation, caption: str = "") -> None:
        """pi has no way to."""

    def choose(
        self, instruction: str, case: str, options: Sequence[str], cancellation: Cancellation
    ) -> str | None:
        return None

    def close(self) -> None:
        self._closed = True
        self.process.end()

    def _start(self) -> None:
        self._pi_has = None
        self.process = PiProcess(self._settings, self._closing)
        self._model: Record = self.process.ask("get_state").get("model") or {}
        if self._model.get("id", "unknown") == "unknown":
            self.process.end()
            raise SoniaError(tr("llm.pi_no_model"))

    def _reply(self, prompt: Prompt, cancellation: Cancellation) -> Iterator[ReplyPart]:
        if cancellation.cancelled or self._closed:
            return
        if self.process.is_gone:
            self._start()
        if not self._put_question(prompt, cancellation):
            return
        words, said, self._pi_has = self._pi_has or [], "", None
        try:
            with cancellation.calling(self.process.abort):
                for part in self._parts(cancellation):
                    said = said + part.delta if isinstance(part, Text) else ""
                    yield part
            if not said:
                raise SoniaError(tr("llm.empty"))
            if not cancellation.cancelled:
                self._pi_has = [*words, said.split()]
        finally:
            if self._pi_has is None:
                self.process.abort()

    def _put_question(self, prompt: Prompt, cancellation: Cancellation) -> bool:
        context = self._model.get("contextWindow") or ASSUMED_CONTEXT
        context = self._settings.llm_context_window or context
        # The other half is for pi's own prompt, its tools' output and the reply.
        entries = self._window.fit(prompt.entries, context // 2, context)
        *history, question = chat_messages("", entries, with_tools=False)
        words = [prompt.system.split(), *(message["content"].split() for message in history)]
        if words != self._pi_has:  # after a barge-in, a rewind, a clear or an announcement
            self._pi_has = None
            self.process.ask("abort")
            self.process.replace_history(prompt.system, history, self._model)
            self._pi_has = words
        if cancellation.cancelled:
            return False
        text = question["content"]
        # A leading slash would make it one of pi's commands.
        message = with_note(f" {text}" if text.startswith("/") else text, prompt.note)
        self.process.ask("prompt", message=message)
        self._pi_has = [*words, text.split()]
        return True

    def _parts(self, cancellation: Cancellation) -> Iterator[Text | Retract]:
        thinking, characters, is_cut = ThinkingFilter(), 0, False
        for event in self._events(cancellation):
            update = event.get("assistantMessageEvent", {})
            if event.get("type") == "auto_retry_start":  # its answer starts again
                yield Retract()
                thinking = ThinkingFilter()
            elif event.get("type") == "message_end":
                is_cut = event["message"].get("stopReason") == "length"
            characters += len(update.get("delta", ""))
            if characters > limits.REPLY_CHARACTERS:
                raise SoniaError(tr("llm.endless", characters=limits.REPLY_CHARACTERS))
            if update.get("type") == "text_delta":
                yield from thinking.push(update["delta"])
            elif update.get("type") == "text_start":  # more text, after one of its tools
                yield from thinking.push("\n")
        if not cancellation.cancelled:
            yield from thinking.flush(is_cut)
            if is_cut:
                yield CutShort("", tr("llm.too_long"))

    def _events(self, cancellation: Cancellation) -> Iterator[Record]:
        running_tools, failure = 0, None
        while True:
            seconds = None if running_tools else self._settings.llm_timeout_seconds
            event = self.process.next_record(seconds)
            kind = event.get("type")
            if cancellation.cancelled:
                return
            if kind == "agent_settled":  # pi retries by itself until then
                if failure is not None:
                    raise SoniaError(tr("llm.pi_failed", detail=failure))
                return
            if kind == "message_end" and event["message"].get("role") == "assistant":
                said = quoted(event["message"].get("errorMessage", ""), *self._settings.secrets)
                failure = said if event["message"].get("stopReason") == "error" else None
            if kind == "tool_execution_start":
                call = quoted(f"{event['toolName']} {json.dumps(event.get('args'))}")
                self._emit(Notice("info", tr("llm.pi_tool", call=call)))
            running_tools += (kind == "tool_execution_start") - (kind == "tool_execution_end")
            yield event
