"""Follows running calls, so that one whose engine has gone is still recorded and reported.

A call's sources go to the conversation from here, while its turn is still the present one.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sonia_tui.engines.background import Post
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.events import Emit
from sonia_tui.engines.serving.server import late_report
from sonia_tui.tools.contract import Announcement, ToolCall, ToolResult, Turn

RECORDED_WITHIN_S = 2  # an engine that has not kept a result by then does not mean to


@dataclass(eq=False)
class _Call:
    call: ToolCall
    turn: Turn
    first_id: int  # no entry before this one is its own
    is_orphan: bool
    result: ToolResult | None = None
    ended_at: float = float("inf")


class Actions:
    """`began` is called from any thread, and the rest on the worker's."""

    def __init__(
        self, conversation: Conversation, emit: Emit, post: Post,
        announce: Callable[[Announcement], None],
    ) -> None:  # fmt: skip
        self._conversation, self._emit, self._post = conversation, emit, post
        self._announce = announce
        self._lock = threading.Lock()
        self._calls: list[_Call] = []
        self._orphaned_turns: list[Turn] = []  # their next calls are refused, and that is told too

    def began(self, call: ToolCall, turn: Turn) -> Callable[[ToolResult], None]:
        with self._lock:
            self._prune()
            is_orphan = turn.is_typed_command or any(turn is t for t in self._orphaned_turns)
            running = _Call(call, turn, self._conversation.next_id, is_orphan)
            self._calls.append(running)
        return lambda result: self._post(partial(self._ended, running, result))

    def engine_left(self) -> None:
        self._conversation.drop_citations()
        with self._lock:
            self._prune()
            calls = list(self._calls)
            self._orphaned_turns = [running.turn for running in calls]
        for running in calls:
            running.is_orphan = True
            running.turn.cancellation.cancel()
            if running.result:
                self._keep(running, running.result)

    def forget(self) -> None:
        with self._lock:
            self._calls, self._orphaned_turns = [], []

    def _prune(self) -> None:
        stale = time.monotonic() - RECORDED_WITHIN_S
        self._calls = [running for running in self._calls if running.ended_at > stale]

    def _ended(self, running: _Call, result: ToolResult) -> None:
        running.result, running.ended_at = result, time.monotonic()
        if running.is_orphan:
            self._keep(running, result)
        elif result.sources and self._is_of_this_turn(running):
            for source in result.sources:
                self._conversation.cite(source)

    def _is_of_this_turn(self, running: _Call) -> bool:
        since = (entry for entry in self._conversation.recent if entry.id >= running.first_id)
        is_over = running.turn.cancellation.cancelled or any(entry.is_turn for entry in since)
        return running in self._calls and not is_over

    def _keep(self, running: _Call, result: ToolResult) -> None:
        with self._lock:
            if running not in self._calls:
                return
            self._calls.remove(running)
        since = (entry for entry in self._conversation.recent if entry.id >= running.first_id)
        if all(entry.message.get("tool_call_id") != running.call.id for entry in since):
            self._emit(self._conversation.add_tool(running.call, result))
            self._announce(late_report(result.spoken, running.turn))
