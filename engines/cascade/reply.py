"""The answer to one turn: the model's words, its tool calls, and its words again.

A reply may start before its turn is certain. Until `commit` it makes no sound, runs no tool and
leaves the conversation alone.
"""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.prompts import system_prompt
from sonia_tui.config.strings import tr_in
from sonia_tui.engines._host import without_old_fetched_text
from sonia_tui.engines.cascade.lane import in_background
from sonia_tui.engines.cascade.parts import Parts
from sonia_tui.engines.cascade.speaker import Speaker
from sonia_tui.engines.cascade.speech import Speech
from sonia_tui.engines.cascade.stopwatch import Stopwatch
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.events import Notice, Timeline
from sonia_tui.engines.llm.contract import LanguageModel, Prompt, Retract, Text
from sonia_tui.engines.llm.judges import tool_gate
from sonia_tui.tools._account import closing_words
from sonia_tui.tools.contract import Gate, ToolCall, ToolResult, Turn


def prompt_for(context: EngineContext, model: LanguageModel, entries: Sequence[Entry]) -> Prompt:
    system, for_model = system_prompt(context.settings), list[Entry]()
    for entry in (entry for entry in entries if not entry.aside):
        if entry.interrupted and not entry.message["content"]:
            # Stopped before any answer: joined to the next question, it would get one after all.
            while for_model and for_model[-1].message["role"] == "user":
                for_model.pop()
        else:
            for_model.append(entry)
    if not model.calls_tools:
        return Prompt(system, for_model)
    toolbox = context.toolbox
    for_model = without_old_fetched_text(for_model, toolbox.fetching_tools())
    system = f"{system}\n\n{toolbox.prompt()}"
    return Prompt(system, for_model, toolbox.specs(), toolbox.spare_tools())


class Reply:
    def __init__(
        self, context: EngineContext, parts: Parts, speaker: Speaker, turn: Turn,
        stopwatch: Stopwatch, late_result: Callable[[ToolResult, Turn], None],
    ) -> None:  # fmt: skip
        self.turn = turn
        self.done = False
        self.in_tool = False
        self.owes_action = False  # an instant command, whose result is not yet in the conversation
        self.forgotten = False  # its turn was rewound, so even a late result must not be kept
        self._context, self._parts, self._speaker = context, parts, speaker
        self._stopwatch: Stopwatch | None = stopwatch
        self._late_result = late_result
        self._speech: Speech | None = None
        self._committed = False
        self._decided = threading.Event()  # committed or cancelled
        self._has_ahead = False
        self._instants: Sequence[ToolCall] = ()

    @property
    def is_ready(self) -> bool:
        """Whether all that can be done before `commit` has been."""
        return self._has_ahead or bool(self._speech and self._speech.is_ready)

    def start(
        self, entries: Sequence[Entry], instant: ToolCall | None, more: Sequence[ToolCall] = ()
    ) -> None:
        """`entries` is the conversation as it will be with this turn in it."""
        self._instants = [instant, *more] if instant else []
        self.owes_action = instant is not None
        in_background("reply", self._context.post, lambda: self._run(entries))

    def commit(self) -> None:
        self._committed = True
        if self._speech:
            self._speaker.say(self._speech)
        self._decided.set()

    def cancel(self) -> None:
        """The speaker is cut first, if what was heard is to be kept."""
        self.turn.cancellation.cancel()
        if self._speech:
            self._speech.abandon()
        self._decided.set()

    def _run(self, entries: Sequence[Entry]) -> None:
        try:
            if self._instants:
                self._obey(self._instants)
            else:
                self._converse(entries)
        except SoniaError as error:
            if self._wait_for_commit():
                self._context.emit(Notice("error", str(error), can_retry=True))
        finally:
            self._context.post(self._finish)

    def _obey(self, calls: Sequence[ToolCall]) -> None:
        """The likely answer is synthesised while the turn ends, and played only if it came true."""
        context, language = self._context, self.turn.language
        foretold = context.toolbox.foretell(calls[0], language) if len(calls) == 1 else ""
        ahead = Speech(context, self._parts.voice, language, self._stopwatch).end(foretold)
        try:
            if not (self._wait_for_commit() or self._committed):
                return
            results = self._call_all(calls, gate=None)
            words = closing_words(results, self.turn) or results[-1].text
            if foretold and words == foretold:
                self._offer(ahead).over.wait()
            else:
                ahead.abandon()
                self._say(words)
        finally:
            ahead.abandon()

    def _converse(self, entries: Sequence[Entry]) -> None:
        model = self._parts.model
        if not (model and model.may_speculate) and not self._wait_for_commit():
            return
        model = self._parts.require_model()
        for rounds in range(limits.TOOL_ROUNDS + 1):
            calls = self._think(model, prompt_for(self._context, model, entries))
            if not calls or not (self._wait_for_commit() or self._committed):
                return
            if rounds == limits.TOOL_ROUNDS:
                self._say(tr_in(self.turn.language, "cascade.too_many_rounds"))
                return
            results = self._call_all(calls, tool_gate(self._context.settings, model))
            if self._cancelled or any(result.final for result in results):
                self._say(closing_words(results, self.turn))
                return
            entries = self._context.conversation.entries

    def _think(self, model: LanguageModel, prompt: Prompt) -> list[ToolCall]:
        """Speak one message of the model's to its end, and return the calls that came with it."""
        speech: Speech | None = None
        calls: list[ToolCall] = []
        try:
            for part in model.reply(prompt, self.turn.cancellation):
                if isinstance(part, ToolCall):
                    calls.append(part)
                elif isinstance(part, Text):
                    if not speech and self._stopwatch:
                        self._stopwatch.mark("first_token")
                    speech = speech or self._new_speech()
                    speech.write(part.delta)
                elif isinstance(part, Retract) and speech:
                    speech.abandon()
                    speech = None
        except SoniaError:
            if speech:  # half an answer would stand between the question and its retry
                speech.abandon()
            raise
        if speech:
            speech.end().over.wait()
        return calls

    def _call_all(self, calls: Sequence[ToolCall], gate: Gate | None) -> list[ToolResult]:
        """Those that a refusal or an interruption keeps from running get a result that says so."""

        def tell_late() -> None:
            if not self.forgotten:
                words = closing_words(results, self.turn)
                self._late_result(replace(results[-1], spoken=words), self.turn)

        results = [self._call(call, gate) for call in calls]
        if self._cancelled:
            self._context.post(tell_late)
        return results

    def _call(self, call: ToolCall, gate: Gate | None) -> ToolResult:
        def record() -> None:
            if not self.forgotten:
                context.emit(context.conversation.add_tool(call, result))
                context.emit(Timeline("result_synchronised", call.name))
            self.in_tool = False
            self.owes_action = any(call is each for each in self._instants[:-1])
            recorded.set()

        context, recorded = self._context, threading.Event()
        arguments = json.dumps(call.arguments, ensure_ascii=False)
        context.emit(Timeline("call_parsed", f"{call.name} {arguments}"))
        self.in_tool = True
        result = context.toolbox.call(call, self.turn, gate)
        context.post(record)
        with self.turn.cancellation.calling(recorded.set):
            recorded.wait()
        return result

    def _say(self, text: str) -> None:
        if text and not self._cancelled:
            self._new_speech().end(text).over.wait()

    def _new_speech(self) -> Speech:
        voice, language = self._parts.voice, self.turn.language
        return self._offer(Speech(self._context, voice, language, self.take_stopwatch()))

    def _offer(self, speech: Speech) -> Speech:
        def offer() -> None:
            self._speech = speech
            if self._cancelled:
                speech.abandon()
            elif self._committed:
                self._speaker.say(speech)

        self._context.post(offer)
        return speech

    def take_stopwatch(self) -> Stopwatch | None:
        """For the first sound of the reply, which may be a question about its action."""
        stopwatch, self._stopwatch = self._stopwatch, None
        return stopwatch

    def _wait_for_commit(self) -> bool:
        self._has_ahead = True
        self._context.post(lambda: None)
        self._decided.wait()
        return not self._cancelled

    @property
    def _cancelled(self) -> bool:
        return self.turn.cancellation.cancelled

    def _finish(self) -> None:
        self.done = True
