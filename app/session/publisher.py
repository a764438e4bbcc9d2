"""Hands events to the front ends on a thread of its own, so that none can hold up the audio."""

import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import is_dataclass, replace
from functools import partial
from itertools import islice
from queue import SimpleQueue
from typing import Any

from sonia_tui.app.session.port import Listener
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.config.system import log
from sonia_tui.engines.events import Event, Loading, Notice, Timeline
from sonia_tui.tools.blotting.secrets import without_secrets

MAX_WAITING = 10_000

Prepare = Callable[[Event], Sequence[Event]]
"""Gives what the listeners get for an event. It may block."""


class Publisher:
    def __init__(self, settings: Settings, clock: Callable[[], float], prepare: Prepare) -> None:
        self.settings = settings
        self.listeners: list[Listener] = []
        self._prepare = prepare
        self._clock = clock
        self._queue: SimpleQueue[tuple[Event, float] | Callable[[], None] | None] = SimpleQueue()
        self._dropped = 0
        self._faulty: list[Listener] = []
        self._ended = False
        self._thread = threading.Thread(target=self._run, name="events", daemon=True)
        self._thread.start()

    def emit(self, event: Event) -> None:
        if self._ended or (isinstance(event, Timeline) and not self.settings.debug_timeline):
            return
        if self._queue.qsize() >= MAX_WAITING:
            self._dropped += 1
            return
        if isinstance(event, Notice | Loading) and (entry := _log_entry(event)):
            self._queue.put(partial(_write_to_log, entry, sys.exception()))
        if self._dropped:
            notice = Notice("warning", tr("session.events_dropped", count=self._dropped))
            self._dropped = 0
            self._queue.put((notice, self._clock()))
        self._queue.put((event, self._clock()))

    def drain(self, seconds: float | None = None) -> None:
        """Wait until the listeners have had every event so far."""
        reached = threading.Event()
        self._queue.put(reached.set)
        if not self._ended:
            reached.wait(seconds)

    def end_with(self, event: Event) -> None:
        self._ended = True
        self._queue.put((event, self._clock()))
        self._queue.put(None)
        self._thread.join(0.2)

    def _run(self) -> None:
        while item := self._queue.get():
            if callable(item):
                item()
                continue
            event, time = item
            for each in self._prepare(event):
                shown = _redacted(each, self.settings) if self.settings.secrets else each
                for listener in tuple(self.listeners):
                    self._tell(listener, shown, time)

    def _tell(self, listener: Listener, event: Event, time: float) -> None:
        try:
            listener(event, time)
        except Exception as error:  # the others, and its own later events, must not be lost too
            if listener not in self._faulty:
                self._faulty.append(listener)
                text = tr("session.listener_failed", cause=type(error).__name__)
                self.emit(Notice("error", log.unexpected("a listener", error, text)))


def _log_entry(event: Notice | Loading) -> str:
    """Where a notice came from, since its text may quote the user."""
    if isinstance(event, Loading) and event.stage in ("ready", "skipped"):
        return f"{event.role}: {event.model.rpartition('/')[2]} {event.stage}"
    if isinstance(event, Notice) and event.level != "info":
        callers = islice(traceback.walk_stack(inspect.currentframe()), 2, 7)
        frames = traceback.StackSummary.extract(callers, lookup_lines=False)
        return "\n".join([f"{event.level} shown from", *log.places(frames[::-1])])
    return ""


def _write_to_log(entry: str, error: BaseException | None) -> None:
    log.note(entry)
    if isinstance(error, SoniaError):
        log.failure("a known way", error)


def _redacted(value: Any, settings: Settings) -> Any:
    if isinstance(value, str):
        return without_secrets(value, settings)
    if isinstance(value, Mapping):
        return {key: _redacted(item, settings) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_redacted(item, settings) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **_redacted(vars(value), settings))
    return value
