"""The few things that another program may ask for. Approvals and settings are not among them."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import psutil

from sonia_tui.app.control.client import checked_piped, checked_text
from sonia_tui.app.control.status import Status
from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import exact
from sonia_tui.config.strings import current_locale, tr
from sonia_tui.engines.events import Emit, Outside
from sonia_tui.engines.worker.outside.visit import Visit
from sonia_tui.engines.worker.worker import Worker
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import ToolCall, Turn

_TIMER_TOOLS = ("set_timer", "list_timers", "cancel_timer")
_EVERYDAY = ("timer", "alarm", "reminder", "list", "note", "time", "weather", "stopwatch")
_SOURCE_CHARACTERS = 30


class Requests:
    def __init__(
        self, worker: Worker, emit: Emit, status: Status, drain: Callable[[float], None]
    ) -> None:
        self._worker, self._emit, self._status, self._drain = worker, emit, status, drain
        self._recent: deque[float] = deque(maxlen=limits.OUTSIDE_EACH_MINUTE)
        self._lock = threading.Lock()

    def serve(self, request: Any, left: Cancellation) -> Future[Any]:
        match request:
            case {"action": "status"}:
                self._drain(0.1)  # so that it shows what the last request did
                return _ready(self._status.now())
            case {"action": "ask", "text": str(text), "piped": str(piped)} if piped.strip():
                text = checked_text(text.strip() or tr("knowledge.piped.question"))
                piped = checked_piped(piped) if self._is_about_it(text) else ""
                visit = Visit("ask", _source_of(request), text, piped, left=left)
            case {"action": "say" | "ask" as action, "text": str(text)}:
                visit = Visit(action, _source_of(request), checked_text(text), left=left)
            case {"action": "toggle"}:
                visit = Visit("toggle", _source_of(request))
            case {"action": "listen", "seconds": int(seconds) | float(seconds)}:
                if not 1 <= seconds <= limits.UTTERANCE_SECONDS:
                    raise SoniaError(tr("outside.bad_timeout"))
                visit = Visit("listen", _source_of(request), seconds=seconds, left=left)
            case {"action": str(tool), "arguments": dict(arguments)} if tool in _TIMER_TOOLS:
                return self._timer(ToolCall(tool, arguments, is_instant=True), _source_of(request))
            case _:
                raise SoniaError(tr("outside.bad_request"))
        if visit.action != "toggle":  # no flood may keep the user from closing the microphone
            self._count()
        elif self._worker.inbox.waiting_jobs > limits.OUTSIDE_WAITING * 10:
            raise SoniaError(tr("outside.too_many"))
        self._worker.receive(visit)
        return visit.outcome

    def _is_about_it(self, words: str) -> bool:
        """A script that sets a timer may have any stdin."""
        request = self._worker.toolbox.understand(words, current_locale())
        return not (request.is_exact and request.kind in _EVERYDAY)

    def _timer(self, call: ToolCall, source: str) -> Future[Any]:
        self._count()
        self._emit(Outside("timer", source))
        result = self._worker.toolbox.call(call, Turn("", current_locale()))
        if not result.ok:
            raise SoniaError(result.text)
        return _ready(result.text)

    def _count(self) -> None:
        with self._lock:
            now, recent = time.monotonic(), self._recent
            if len(recent) == recent.maxlen and now - recent[0] < 60:
                raise SoniaError(tr("outside.too_many"))
            recent.append(now)


def _source_of(request: dict[str, Any]) -> str:
    name, parent = request.get("source"), request.get("parent")
    if not (name and isinstance(name, str)):
        name = "?"
        with suppress(psutil.Error, ValueError, OverflowError):
            name = psutil.Process(parent).name() if type(parent) is int else name
    return exact(name[:_SOURCE_CHARACTERS])


def _ready(result: object) -> Future[Any]:
    outcome = Future[Any]()
    outcome.set_result(result)
    return outcome
