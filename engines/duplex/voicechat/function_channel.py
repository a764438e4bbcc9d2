"""Tool calls, as the model writes them and reads their results.

A call takes positions of its own, on silence and as fast as they compute, between the
microphone's frames. While the tool runs, the model's clock stands still.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from sonia_tui.engines.duplex.voicechat.timeline import CALL_END, CALL_START, PAD, RESULT_END
from sonia_tui.engines.duplex.voicechat.tool_format import (
    CALL_OPENING,
    malformed_call,
    parse_calls,
    result_tokens,
)
from sonia_tui.tools.contract import ToolCall, ToolResult

if TYPE_CHECKING:
    from sonia_tui.engines.duplex.voicechat.model import Model

CHUNK = 16
MAX_CALL_STEPS = 256
MAX_CALL_SECONDS = 8
SETTLED_FRAMES = 8  # of silence, before the model's wish to call a tool is acted on


class FunctionChannel:
    def __init__(self, model: "Model", clock: Callable[[], float]) -> None:
        self._model = model
        self._clock = clock
        self._candidate: Any = None
        self._written: list[int] = []
        self._known: list[int] = []
        self._steps = 0
        self._seconds = 0.0

    def forget_wish(self) -> None:
        self._candidate = None

    def wants_call(self, hidden: Any, settled: bool) -> bool:
        """The wish tends to fade in the pause after a request, so its last sign is kept."""
        language = self._model.language
        if language.may_call(hidden):
            self._candidate = hidden
        if self._candidate is None or not settled:
            return False
        candidate, self._candidate = self._candidate, None
        return language.best_function(candidate) == CALL_START

    def open(self) -> None:
        self._model.language.function = CALL_START
        # Every call starts the same way, so those tokens need no choosing.
        self._written = self._model.encode(CALL_OPENING)
        self._known = list(self._written)
        self._steps, self._seconds = 0, 0.0

    def write(self) -> list[ToolCall] | None:
        """One step of the open call. Gives the calls once it has closed."""
        if self._known:
            self.read()
            return None
        language, started = self._model.language, self._clock()
        token = language.best_function(language.step(self._model.listener.silence))
        self._model.speech.rest(1)  # the voice keeps step with the language model
        self._steps += 1
        self._seconds += self._clock() - started
        overdue = self._steps >= MAX_CALL_STEPS or self._seconds >= MAX_CALL_SECONDS
        language.function = CALL_END if overdue else token
        if token not in (PAD, CALL_END):
            self._written.append(token)
        if language.function != CALL_END:
            return None
        text = self._model.decode(self._written)
        return parse_calls(text) if token == CALL_END else [malformed_call(text)]

    def answer(self, results: Sequence[ToolResult]) -> None:
        self._known = [*result_tokens(results, self._model.encode), RESULT_END]

    def read(self) -> bool:
        """Give the model one chunk of tokens that are known already. True once it has them all."""
        chunk, self._known = self._known[:CHUNK], self._known[CHUNK:]
        self._model.language.prefill([self._model.listener.silence] * len(chunk), chunk)
        self._model.speech.rest(len(chunk))
        return not self._known

    def metrics(self) -> dict[str, float]:
        """For decoding the latest call. Tokens that were known already are not counted."""
        if not self._seconds:
            return {}
        return {
            "function_ms": 1000 * self._seconds,
            "function_steps": self._steps,
            "function_tokens_per_s": self._steps / self._seconds,
        }
