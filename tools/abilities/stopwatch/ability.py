"""One stopwatch, which runs on through sleep and restarts."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import current_locale, tr_in
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.defining import acting, done, failed, read_tool, tool
from sonia_tui.tools.events import Task
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.reading.saying import spoken_duration
from sonia_tui.tools.reading.sentences import first_call

ID = "s1"


@dataclass(frozen=True)
class _State:
    counted: float = 0  # seconds, up to when it last stopped
    since: float | None = None  # on the steady clock, while it runs


class Stopwatch(ToolProvider):
    tier = Tier.EVERYDAY
    priority = 1
    request_kind = "timer"

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._store = context.store("stopwatch", self._parse)
        self._lock = threading.RLock()
        self._state = _State()

    def start(self) -> None:
        self._state = self._store.read() or _State()
        if self._state.since is not None:
            self._show()

    def tools(self) -> list[Tool]:
        change = tool(
            "change_stopwatch", "Start, stop, resume or reset the stopwatch.",
            acting(self._change, writes=True), ["change"],
            change={"enum": ["start", "stop", "resume", "reset", "restart"]},
        )  # fmt: skip
        return [change, read_tool("get_stopwatch", "The stopwatch's time.", self._tell)]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        return first_call(self.name, words, language, self._state.since is not None)

    def cancel(self, id: str) -> str | None:
        if id != ID or self._state.since is None:
            return None
        return self._change({"change": "stop"}, current_locale()).spoken

    def _tell(self, arguments: Arguments, language: Language) -> ToolResult:
        if self._state == _State():
            return done(tr_in(language, "stopwatch.none"))
        key = "stopwatch.stopped" if self._state.since is None else "stopwatch.running"
        return done(tr_in(language, key, time=spoken_duration(int(self._seconds), language)))

    def _change(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._lock:
            was, change, now = self._state, arguments["change"], self.context.clock.steady()
            is_running = was.since is not None
            if is_running == (change != "stop") and change not in ("reset", "restart"):
                return failed(self._tell({}, language).spoken)
            counted = self._seconds if change in ("stop", "resume") else 0
            self._keep(_State(counted, None if change in ("stop", "reset") else now))
        key = "stopwatch.reset" if change == "reset" else "stopwatch.started"
        has_a_time = counted or change == "stop"
        words = self._tell({}, language).spoken if has_a_time else tr_in(language, key)
        return done(words, partial(self._undo, was))

    def _undo(self, was: _State, language: Language) -> str:
        self._keep(was)
        return self._tell({}, language).spoken

    @property
    def _seconds(self) -> float:
        state, now = self._state, self.context.clock.steady()
        return state.counted + (0 if state.since is None else now - state.since)

    @property
    def _wall_ahead(self) -> float:
        return self.context.clock.wall() - self.context.clock.steady()

    def _keep(self, state: _State) -> None:
        with self._lock:
            since = None if state.since is None else state.since + self._wall_ahead
            self._store.write({"seconds": state.counted, "running_since": since})
            was, self._state = self._state, state
            if state.since is not None or was.since is not None:
                self._show()

    def _show(self) -> None:
        if self._state.since is None:
            self.context.emit(Task(ID, "stopwatch", "", "done"))
        else:
            started_at = self.context.clock.wall() - self._seconds
            self.context.emit(Task(ID, "stopwatch", "", "running", started_at=started_at))

    def _parse(self, document: Any) -> _State:
        seconds, since = float(document["seconds"]), document["running_since"]
        if not 0 <= seconds < 1e11 or not 0 <= float(since or 0) < 1e11:
            raise ValueError(document)
        wall = self.context.clock.wall()
        return _State(seconds, min(float(since), wall) - self._wall_ahead if since else None)
