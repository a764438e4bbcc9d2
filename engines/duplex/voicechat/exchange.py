"""One round trip to the toolbox: the model writes calls, they run, and it reads the results."""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.duplex.voicechat.function_channel import FunctionChannel
from sonia_tui.engines.events import Timeline
from sonia_tui.tools.contract import Gate, ToolCall, ToolResult, Turn


@dataclass(eq=False)
class Exchange:
    """The owner calls `step` until `phase` is "done", except while it is "running"."""

    _context: EngineContext
    _channel: FunctionChannel
    _request: Callable[[], Turn]
    _on_result: Callable[["Exchange", ToolCall, ToolResult], None]
    _gate: Gate
    phase: Literal["writing", "running", "reading", "done"] = "writing"
    results: list[ToolResult] = field(default_factory=list)
    _expected: int = 0

    def __post_init__(self) -> None:
        self._channel.open()

    def step(self) -> None:
        if self.phase == "writing":
            if calls := self._channel.write():
                self._start(calls)
        elif self._channel.read():
            self.phase = "done"
            self._context.emit(Timeline("result_synchronised"))

    def accept(self, result: ToolResult) -> None:
        self.results.append(result)
        if len(self.results) == self._expected:
            self._channel.answer(self.results)
            self.phase = "reading"

    def _start(self, calls: Sequence[ToolCall]) -> None:
        self.phase, self._expected = "running", len(calls)
        turn = self._request()
        for call in calls:
            arguments = call.malformed or json.dumps(call.arguments, ensure_ascii=False)
            self._context.emit(Timeline("call_parsed", f"{call.name} {arguments}"))
        thread = threading.Thread(target=self._run, args=(calls, turn), name="tools", daemon=True)
        thread.start()

    def _run(self, calls: Sequence[ToolCall], turn: Turn) -> None:
        for call in calls:
            result = self._context.toolbox.call(call, turn, self._gate)
            self._context.post(partial(self._on_result, self, call, result))
