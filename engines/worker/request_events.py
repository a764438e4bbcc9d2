"""Follows each `user` event of any engine with its `request` event."""

import threading
from collections import deque
from collections.abc import Callable
from functools import partial

from sonia_tui.engines.background import Post, in_background
from sonia_tui.engines.conversation import new_turn
from sonia_tui.engines.events import Emit, Event, Requested, User
from sonia_tui.engines.speaking.announcer import report
from sonia_tui.engines.worker.loader import Loader
from sonia_tui.tools.contract import Request, Trait


class RequestEvents:
    """An engine that serves requests has committed this one. For any other it is worked out here,
    off the audio thread, and the engine's next events wait for that moment.
    """

    def __init__(self, loader: Callable[[], Loader], emit: Emit, post: Post) -> None:
        self._loader, self._emit, self._post = loader, emit, post
        self._is_closed = False
        self._committed = ""
        self._held: deque[tuple[Event, str]] = deque()
        self.is_busy = False
        self._lock = threading.RLock()

    def committed(self, request: Request) -> None:
        self._committed = request.kind

    def emit(self, event: Event) -> None:
        with self._lock:
            kind = ""
            if isinstance(event, User):
                kind, self._committed = self._committed, ""
                entries = self._loader().context.conversation.recent
                kind = kind or ("answer" if entries and entries[-1].aside else "")
            self._held.append((event, kind))
            self._release()

    def close(self) -> None:
        with self._lock:
            self._is_closed, self.is_busy = True, False
            self._release()

    def _release(self) -> None:
        while self._held and not self.is_busy:
            event, kind = self._held.popleft()
            self._emit(event)
            if not isinstance(event, User):
                continue
            if kind or self._is_closed:
                self._emit(Requested(kind or "chat"))
            else:
                self.is_busy = True
                in_background("request", self._post, partial(self._name, event))

    def _name(self, turn: User) -> None:
        kind = "chat"
        try:
            request = self._loader().context.toolbox.glance(turn.text, turn.language)
            kind = request.kind
            self._post(partial(self._overrule, request))
        finally:
            with self._lock:
                if self.is_busy:
                    self._emit(Requested(kind))
                    self.is_busy = False
                    self._release()
            self._post(lambda: None)  # the worker may now be idle

    def _overrule(self, request: Request) -> None:
        """An engine that serves no requests must still keep the health rule, and stop listening
        when told to.
        """
        if not (engine := self._loader().engine):
            return
        toolbox, language, calls = engine.context.toolbox, request.language, request.calls
        if request.health_topic:
            engine.stop()
            toolbox.announce(report(request.reply, language))
        elif len(calls) == 1 and toolbox.providers.has_trait(calls[0], Trait.PRIVACY):
            engine.stop()
            result = toolbox.call(calls[0], new_turn(request.words, language))
            self._emit(engine.context.conversation.add_tool(calls[0], result))
            toolbox.announce(report(result.spoken, language))
