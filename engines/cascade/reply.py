"""The answer to one turn: its request's calls, or the model's words, its calls and its words again.

A reply may start before its turn is certain. Until `commit` it makes no sound, runs no tool and
leaves the conversation alone.
"""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr_in
from sonia_tui.engines.background import in_background
from sonia_tui.engines.cascade.parts import Parts
from sonia_tui.engines.cascade.prompting import is_restricted, prompt_for
from sonia_tui.engines.cascade.restricted import RestrictedReply
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.events import Notice, Source, Timeline
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.contract import (
    CutShort,
    LanguageModel,
    Prompt,
    ReplyPart,
    Retract,
    Text,
)
from sonia_tui.engines.llm.filling import Filler
from sonia_tui.engines.llm.judges import tool_gate
from sonia_tui.engines.llm.roles import without_roles
from sonia_tui.engines.llm.written import without_written_calls
from sonia_tui.engines.serving.advice import without_advice
from sonia_tui.engines.serving.one_tool import filled, has_commands
from sonia_tui.engines.serving.truth import backdrop_of, deeds_in, what_happened
from sonia_tui.engines.speaking.speaker import Speaker
from sonia_tui.engines.speaking.speech import Speech
from sonia_tui.engines.speaking.stopwatch import Stopwatch
from sonia_tui.tools.calling.account import closing_words
from sonia_tui.tools.contract import Gate, Request, ToolCall, ToolResult, Turn
from sonia_tui.tools.defining import brief

if TYPE_CHECKING:
    from sonia_tui.tools.claims.guard import ClaimGuard

_SURE = 0.6
_READ_OUT = 400  # characters of a result that has no words of its own


class Reply:
    def __init__(
        self, context: EngineContext, parts: Parts, speaker: Speaker, turn: Turn,
        stopwatch: Stopwatch, late_result: Callable[[ToolResult, Turn], None],
    ) -> None:  # fmt: skip
        self.turn = turn
        self.done = False
        self.in_tool = False
        self.owes_action = True  # until it is known to need no call, or their results are kept
        self.request: Request | None = None
        self.forgotten = False  # its turn was rewound, so even a late result must not be kept
        self._context, self._parts, self._speaker = context, parts, speaker
        self._stopwatch: Stopwatch | None = stopwatch
        self._late_result = late_result
        self._speech: Speech | None = None
        self._committed = False
        self._decided = threading.Event()  # committed or cancelled
        self._has_ahead = False
        self._keep_turn: Callable[[], None] | None = None
        self._results: list[ToolResult] = []
        self._source: Source | None = None
        self._has_written = False

    @property
    def is_ready(self) -> bool:
        """Whether all that can be done before `commit` has been."""
        return self._has_ahead or bool(self._speech and self._speech.is_ready)

    @property
    def owes_first_clause(self) -> bool:
        return not (self.done or self._has_ahead or (self._speech and self._speech._has_clause))

    def start(self, entries: Sequence[Entry], instant: ToolCall | None = None) -> None:
        """`entries` is the conversation as it will be with this turn in it."""
        in_background("reply", self._context.post, lambda: self._run(entries, instant))

    def commit(self, keep_turn: Callable[[], None] | None = None) -> None:
        """`keep_turn` is called once the request is known, or the reply is given up before that."""
        self._committed, self._keep_turn = True, keep_turn
        if self.request:
            self._begin()

    def cancel(self) -> None:
        """The speaker is cut first, if what was heard is to be kept."""
        self.turn.cancellation.cancel()
        self._begin()

    def _understood(self, request: Request) -> None:
        self.request, self.owes_action = request, bool(request.calls)
        if self._committed:
            self._begin()

    def _begin(self) -> None:
        keep_turn, self._keep_turn = self._keep_turn, None
        if keep_turn:
            keep_turn()
        if self._speech and self._cancelled:
            self._speech.abandon()
        elif self._speech:
            self._play(self._speech)
        self._decided.set()

    def _play(self, speech: Speech) -> None:
        if self._source:
            self._context.emit(self._source)
        self._speaker.say(speech)

    def _run(self, entries: Sequence[Entry], instant: ToolCall | None) -> None:
        request = None
        try:
            request = self._request_in(entries, instant)
            if self._is_for_the_model(request):  # then nothing of ours is asked or done
                unserved = "" if request.calls or request.waiting else request.reply
                request = replace(request, calls=(), waiting=(), missing="", reply=unserved)
            self.turn.language = request.language
            self._context.post(lambda: self._understood(request))
            self._serve(request, entries)
        except SoniaError as error:
            if self._wait_for_commit():
                self._context.emit(Notice("error", str(error), can_retry=True))
                self._say(request.reply if request and request.health_topic else "")
        finally:
            self._context.post(self._finish)

    def _request_in(self, entries: Sequence[Entry], instant: ToolCall | None) -> Request:
        words, language = self.turn.words, self.turn.language
        if instant or entries[-1].message["role"] != "user":
            return Request("chat", language, words, calls=(instant,) if instant else ())
        is_cut = (
            len(entries) > 1 and entries[-2].message["role"] == "user" and not entries[-2].aside
        )
        before = entries[-2].message["content"] if is_cut else ""
        return self._context.toolbox.understand_patiently(words, language, before)

    def _serve(self, request: Request, entries: Sequence[Entry]) -> None:
        if self._is_for_the_model(request):
            self._converse(request, entries)
            return
        if not request.calls:
            self._say(request.reply)
            return
        self._obey(request.calls, request.reply)
        if request.rest and not (self._cancelled or self.turn.halted):
            conversation = self._context.conversation
            rest = Entry(conversation.next_id, {"role": "user", "content": request.rest})
            self._converse(replace(request, words=request.rest), (*conversation.recent, rest))

    def _is_for_the_model(self, request: Request) -> bool:
        if request.kind == "health":
            return self._may_advise
        if not (request.is_open and (request.calls or request.reply)):
            return not (request.calls or request.reply)
        model, toolbox = self._parts.model, self._context.toolbox
        has_means = request.kind != "unavailable" or toolbox.menu.has_open_tools()
        return bool(model and (self._acts_unseen or (model.calls_tools and has_means)))

    @property
    def _may_advise(self) -> bool:
        """On health: only a model on the user's own server that is known to be large."""
        model = self._parts.model
        is_theirs = bool(self._context.settings.llm_base_url)
        return is_theirs and isinstance(model, ChatModel) and model.is_large

    @property
    def _acts_unseen(self) -> bool:
        """Pi's own tools do things of which no call comes back."""
        return self._context.settings.llm_via_pi and self._context.settings.pi_tools

    def _obey(self, calls: Sequence[ToolCall], then: str = "") -> None:
        """The likely answer is synthesised while the turn ends, and played only if it came true."""
        context, language = self._context, self.turn.language
        foretold = context.toolbox.caller.foretell(calls[0], language) if len(calls) == 1 else ""
        ahead = Speech(context, self._parts.voice, language, self._stopwatch).end(foretold)
        try:
            if not (self._wait_for_commit() or self._committed):
                return
            results = self._call_all(calls, gate=None)
            words = f"{self._outcome_of(results)} {'' if self.turn.halted else then}".strip()
            if foretold and words == foretold:
                self._offer(ahead).over.wait()
            else:
                ahead.abandon()
                self._say(words)
        finally:
            ahead.abandon()

    def _converse(self, request: Request, entries: Sequence[Entry]) -> None:
        model = self._parts.model
        if not (model and model.may_speculate) and not self._wait_for_commit():
            return
        model = self._parts.require_model()
        if isinstance(model, ChatModel):
            model.meet_for_a_turn(self.turn.cancellation)
        self.turn.model_is_small = isinstance(model, Filler) and model.is_small
        is_held = is_restricted(model)
        if isinstance(model, Filler) and self._is_to_fill_in(model, request):
            if self._fill_in(model, request):
                return
            entries = self._context.conversation.recent
        if isinstance(model, ChatModel) and is_held:
            reply = RestrictedReply(self._context, model, request, self.turn, entries)
            if not reply.may_call:
                self._talk(reply)
                return
            request = replace(request, reply=reply.fixed_words())
        # With no call, whatever it says of a door or a bank is made up.
        is_muted = request.kind == "unavailable" and request.sureness >= _SURE
        is_muted = is_muted and not self._acts_unseen
        for rounds in range(limits.TOOL_ROUNDS + 1):
            prompt = prompt_for(self._context, model, entries, self.turn.language, request.words)
            calls = self._think(model, prompt, request, is_held or (is_muted and not rounds))
            if not calls or not (self._wait_for_commit() or self._committed):
                return
            if rounds == limits.TOOL_ROUNDS:
                self._say(tr_in(self.turn.language, "cascade.too_many_rounds"))
                return
            results = self._call_all(calls, tool_gate(self._context.settings, model))
            if self._cancelled or any(result.final for result in results):
                self._say(closing_words(results, self.turn))
                return
            if is_held and calls[-1].name != "read_skill" and all(each.ok for each in results):
                self._say(self._outcome_of(results))
                return
            entries = self._context.conversation.recent

    def _is_to_fill_in(self, model: LanguageModel, request: Request) -> bool:
        is_chosen = request.tool if not model.calls_tools else None
        is_followed = request.skill and (is_restricted(model) or not model.calls_tools)
        return self._context.settings.llm_tools and bool(is_chosen or is_followed)

    def _talk(self, reply: RestrictedReply) -> None:
        speech: Speech | None = None
        try:
            for part in reply.parts(self._first_token):
                if isinstance(part, Retract):
                    if speech:
                        speech.abandon()
                    speech = None
                elif part.delta and not self._cancelled:
                    self._source = reply.source
                    speech = speech or self._new_speech()
                    speech.free = reply.is_free
                    speech.write(part.delta)
        except SoniaError:
            if speech:
                speech.abandon()
            raise
        if speech:
            speech.end().over.wait()

    def _first_token(self) -> None:
        if self._stopwatch and not self._has_written:
            self._stopwatch.mark("first_token")
        self._has_written = True

    def _outcome_of(self, results: Sequence[ToolResult]) -> str:
        return closing_words(results, self.turn) or brief(results[-1].text, _READ_OUT)

    def _fill_in(self, model: Filler, request: Request) -> bool:
        """The result is told in fixed words. False if a skill has only words to follow."""
        tool, instructions = request.tool, ""
        if not tool:
            if not self._wait_for_commit():
                return True
            [read] = self._call_all([ToolCall("read_skill", {"name": request.skill})], gate=None)
            tool, instructions = self._context.toolbox.providers.tool("run_command"), read.text
            if not (tool and read.ok and has_commands(instructions)):
                return False
        self.turn.words = request.words  # with any earlier turn that these words complete
        self.turn.is_guess = request.sureness < _SURE
        if call := filled(model, tool, request.words, self.turn, instructions):
            self._obey([call])
        else:
            self._say(tr_in(self.turn.language, "mcp.ask", argument=self.turn.asked_for))
        return True

    def _think(
        self, model: LanguageModel, prompt: Prompt, request: Request, is_muted: bool
    ) -> list[ToolCall]:
        """Speak one message of the model's to its end, and return the calls that came with it."""
        speech: Speech | None = None
        calls: list[ToolCall] = []
        guard = self._guard(prompt, request)

        def speak(text: str) -> None:
            nonlocal speech
            if text and not is_muted:
                speech = speech or self._new_speech()
                speech.write(text)

        def written() -> Iterator[ReplyPart]:
            for part in model.reply(prompt, self.turn.cancellation):
                if isinstance(part, CutShort):
                    warnings.append(Notice("warning", part.why))
                else:
                    yield part

        warnings: list[Notice] = []
        names = [spec.name for spec in self._context.toolbox.menu.specs()]
        parts = without_written_calls(without_roles(written()), names)
        if not self._may_advise:
            parts = without_advice(parts, self.turn, prompt.entries, self._context.toolbox)
        try:
            for part in parts:
                if isinstance(part, ToolCall):
                    calls.append(part)
                elif isinstance(part, Text):
                    self._first_token()
                    speak(part.delta if self._acts_unseen else guard.push(part.delta))
                elif isinstance(part, Retract):
                    if speech:
                        speech.abandon()
                    speech, guard = None, self._guard(prompt, request)
        except SoniaError:
            if speech:  # half an answer would stand between the question and its retry
                speech.abandon()
            if not (is_muted and request.kind == "unavailable"):
                raise
        speak(guard.flush())
        was_dropped = not model.calls_tools and bool(calls)
        calls = [] if was_dropped else calls
        if not calls and not self._cancelled and (guard.caught or was_dropped or not speech):
            truth = "" if self._results else request.reply
            is_muted = False
            truth = truth or what_happened(self._results, self.turn, guard.awaits_a_look)
            speak(" " * bool(speech) + truth)
        if speech:
            speech.end().over.wait()
        if warnings and self._wait_for_commit():
            self._context.emit(warnings[0])
        return calls

    def _guard(self, prompt: Prompt, request: Request) -> "ClaimGuard":
        from sonia_tui.tools.claims.guard import ClaimGuard  # its patterns would delay Ready

        now, earlier = deeds_in(prompt.entries, self._context.toolbox)
        wary = not all(result.ok for result in self._results)
        backdrop = backdrop_of(request, prompt.entries, is_a_line=True)
        return ClaimGuard(self.turn.words, self.turn.deeds or now, earlier, wary, backdrop)

    def _call_all(self, calls: Sequence[ToolCall], gate: Gate | None) -> list[ToolResult]:
        """Those that a refusal or an interruption keeps from running get a result that says so."""

        def tell_late() -> None:
            if not self.forgotten:
                words = closing_words(results, self.turn)
                self._late_result(replace(results[-1], spoken=words), self.turn)

        results = [self._call(call, gate) for call in calls]
        self._results += results
        if self._cancelled:
            self._context.post(tell_late)
        return results

    def _call(self, call: ToolCall, gate: Gate | None) -> ToolResult:
        def record() -> None:
            if not self.forgotten:
                context.emit(context.conversation.add_tool(call, result))
                context.emit(Timeline("result_synchronised", call.name))
            self.in_tool = False
            self.owes_action = any(call is each for each in owed)
            recorded.set()

        owed = self.request.calls[:-1] if self.request else ()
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
                self._play(speech)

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
