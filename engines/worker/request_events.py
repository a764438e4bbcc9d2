"""Follows each `user` event of any engine with its `request` event."""

import threading
from collections import deque
from collections.abc import Callable
from functools import partial

from sonia_tui.engines.background import in_background
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.events import Emit, Event, Requested, User
from sonia_tui.engines.worker.inbox import Job
from sonia_tui.tools.contract import Request


class RequestEvents:
    """An engine that uses the stage has committed the request. For any other it is worked out
    here, off the audio thread, and the engine's next events wait for that moment.
    """

    def __init__(self, conversation: Conversation, emit: Emit, post: Callable[[Job], None]) -> None:
        self.understand: Callable[[str, str], Request] | None = None
        self.on_uncommitted: Callable[[Request], None] = lambda request: None
        self._conversation, self._emit, self._post = conversation, emit, post
        self._committed = ""
        self._held: deque[tuple[Event, str]] = deque()
        self._is_waiting = False
        self._lock = threading.RLock()

    @property
    def is_busy(self) -> bool:
        return self._is_waiting

    def committed(self, request: Request) -> None:
        self._committed = request.kind

    def emit(self, event: Event) -> None:
        with self._lock:
            kind = ""
            if isinstance(event, User):
                kind, self._committed = self._committed, ""
                entries = self._conversation.recent
                kind = kind or ("answer" if entries and entries[-1].aside else "")
            self._held.append((event, kind))
            self._release()

    def close(self) -> None:
        with self._lock:
            self.understand, self._is_waiting = None, False
            self._release()

    def _release(self) -> None:
        while self._held and not self._is_waiting:
            event, kind = self._held.popleft()
            self._emit(event)
            if not isinstance(event, User):
                continue
            if kind or not self.understand:
                self._emit(Requested(kind or "chat"))
            else:
                self._is_waiting = True
                in_background("request", self._post, partial(self._name, self.understand, event))

    def _name(self, understand: Callable[[str, str], Request], turn: User) -> None:
        kind = "chat"
        try:
            request = understand(turn.text, turn.language)
            kind = request.kind
            self._post(partial(self.on_uncommitted, request))
        finally:
            with self._lock:
                if self._is_waiting:
                    self._emit(Requested(kind))
                    self._is_waiting = False
                    self._release()
            self._post(lambda: None)  # the worker may now be idle
