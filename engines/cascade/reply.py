"""The reply to one turn: how far it has come, and how its words and calls get out.

A reply may start before its turn is certain. Until `commit` it makes no sound, runs no tool and
leaves the conversation alone.
"""

import threading
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial

from sonia_tui.engines.cascade.parts import Parts
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.events import Source, Timeline
from sonia_tui.engines.serving.server import RequestServer
from sonia_tui.engines.speaking.speaker import Speaker
from sonia_tui.engines.speaking.speech import Progress, Speech
from sonia_tui.engines.speaking.stopwatch import Stopwatch
from sonia_tui.tools.contract import Gate, Request, ToolCall, ToolResult, Turn


class Work(Enum):
    """What its own thread is at."""

    PREPARING = auto()
    PREPARED = auto()  # it has done all that needs no commit
    CALLING = auto()  # until the result is kept
    DONE = auto()


class Reply(RequestServer):
    def __init__(
        self, context: EngineContext, parts: Parts, speaker: Speaker, turn: Turn,
        stopwatch: Stopwatch,
    ) -> None:  # fmt: skip
        super().__init__(context, turn)
        self.parts = parts
        self.is_committed = False  # the engine's thread changes it
        self.work = Work.PREPARING
        self.request: Request | None = None
        self.speech: Speech | None = None  # the latest
        self.source: Source | None = None  # of what it says
        self._speaker = speaker
        self._stopwatch: Stopwatch | None = stopwatch
        self._until_first_token: Stopwatch | None = stopwatch
        self._decided = threading.Event()  # committed or cancelled
        self._keep_turn: Callable[[], None] | None = None
        self._kept = threading.Semaphore(0)
        self._results_kept = 0

    @property
    def is_cancelled(self) -> bool:
        return self.turn.cancellation.cancelled

    # On the engine's thread

    @property
    def is_ready(self) -> bool:
        """Whether all that can be done before `commit` has been."""
        has_sound = self.speech is not None and self.speech.sound is not Progress.NONE
        return has_sound or self.work is not Work.PREPARING

    @property
    def owes_first_clause(self) -> bool:
        has_clause = self.speech is not None and self.speech.text is not Progress.NONE
        return self.work is Work.PREPARING and not has_clause

    @property
    def owes_action(self) -> bool:
        """Until it is known to need no call, or their results are kept."""
        is_owed = not self.request or self._results_kept < len(self.request.calls)
        return is_owed and self.work is not Work.DONE

    def commit(self, keep_turn: Callable[[], None] | None = None) -> None:
        """`keep_turn` is called once the request is known, or the reply is given up before that."""
        self.is_committed, self._keep_turn = True, keep_turn
        if self.request:
            self._begin()

    def cancel(self) -> None:
        """The speaker is cut first, if what was heard is to be kept."""
        self.turn.cancellation.cancel()
        self._begin()

    def understood(self, request: Request) -> None:
        self.request = request
        if self.is_committed:
            self._begin()

    def keep(self, call: ToolCall, result: ToolResult) -> None:
        super().keep(call, result)
        if not self.is_forgotten:
            self.context.emit(Timeline("result_synchronised", call.name))
        self.work, self._results_kept = Work.PREPARED, self._results_kept + 1
        self._kept.release()

    def finish(self) -> None:
        self.work = Work.DONE

    def _begin(self) -> None:
        keep_turn, self._keep_turn = self._keep_turn, None
        if keep_turn:
            keep_turn()
        if self.speech:
            self._take(self.speech)
        self._decided.set()

    def _take(self, speech: Speech) -> None:
        self.speech = speech
        if self.is_cancelled:
            speech.abandon()
        elif self.is_committed:
            if self.source:
                self.context.emit(self.source)
            self._speaker.say(speech)

    # On its own thread

    def wait_for_commit(self) -> bool:
        """False if it was cancelled, before or since."""
        if self.work is Work.PREPARING:
            self.work = Work.PREPARED
        self.context.post(lambda: None)
        self._decided.wait()
        return not self.is_cancelled

    def wait_to_call(self) -> bool:
        """A turn that was committed makes its calls even if cancelled, to have their refusals."""
        return self.wait_for_commit() or self.is_committed

    def obey(self, request: Request) -> None:
        """The likely answer is synthesised while the turn ends, and played only if it came true."""
        context, language, calls = self.context, self.turn.language, request.calls
        if not calls:
            self.say(request.reply)
            return
        foretold = context.toolbox.caller.foretell(calls[0], language) if len(calls) == 1 else ""
        ahead = Speech(context, self.parts.voice, language, self._stopwatch).end(foretold)
        try:
            if not self.wait_to_call():
                return
            words = self.carry_out(calls, request.reply)
            if foretold and words == foretold:
                context.post(partial(self._take, ahead))
                ahead.over.wait()
            else:
                ahead.abandon()
                self.say(words)
        finally:
            ahead.abandon()

    def call_all(self, calls: Sequence[ToolCall], gate: Gate | None = None) -> list[ToolResult]:
        results = super().call_all(calls, gate)
        if self.is_cancelled:
            self.context.post(partial(self.tell_late, results))
        return results

    def call(self, call: ToolCall, gate: Gate | None) -> ToolResult:
        """Returns once the result is in the conversation, where the model will look for it."""
        self.work = Work.CALLING
        result = super().call(call, gate)
        with self.turn.cancellation.calling(self._kept.release):
            self._kept.acquire()
        return result

    def say(self, text: str) -> None:
        if text and not self.is_cancelled:
            self.new_speech().end(text).over.wait()

    def new_speech(self) -> Speech:
        speech = Speech(self.context, self.parts.voice, self.turn.language, self.take_stopwatch())
        self.context.post(partial(self._take, speech))
        return speech

    def note_token(self) -> None:
        stopwatch, self._until_first_token = self._until_first_token, None
        if stopwatch and self._stopwatch:
            stopwatch.mark("first_token")

    def take_stopwatch(self) -> Stopwatch | None:
        """For the first sound of the reply, which may be a question about its action."""
        stopwatch, self._stopwatch = self._stopwatch, None
        return stopwatch
