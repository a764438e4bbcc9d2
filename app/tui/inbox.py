"""Carries events from any thread to the interface, without ever making the sender wait."""

import threading
from collections.abc import Callable, Hashable
from itertools import count

from sonia_tui.config.strings import tr
from sonia_tui.engines.events import (
    AgentWork,
    Approval,
    Caption,
    Event,
    Levels,
    Loading,
    Metrics,
    Notice,
    Partial,
)

MAX_WAITING = 10_000


class Inbox:
    """Of the events that only replace the one before, just the newest waits."""

    def __init__(self, wake: Callable[[], object]) -> None:
        self._wake = wake
        self._lock = threading.Lock()
        self._waiting: dict[Hashable, tuple[Event, float]] = {}
        self._serials = count()
        self._dropped = 0
        self.is_urgent = False  # what waits should not be kept for the next round of drawing

    def put(self, event: Event, seconds: float) -> None:
        with self._lock:
            wakes = not self._waiting
            if isinstance(event, Approval | AgentWork) and not self.is_urgent:
                wakes = self.is_urgent = True
            key = self._key(event)
            self._waiting.pop(key, None)
            self._waiting[key] = (event, seconds)
            if len(self._waiting) > MAX_WAITING:
                del self._waiting[next(iter(self._waiting))]
                self._dropped += 1
        if wakes:
            self._wake()

    def take(self) -> list[tuple[Event, float]]:
        with self._lock:
            events, dropped = list(self._waiting.values()), self._dropped
            self._waiting, self._dropped, self.is_urgent = {}, 0, False
        if dropped:
            events.append((Notice("warning", tr("tui.events_dropped", count=dropped)), 0))
        return events

    def _key(self, event: Event) -> Hashable:
        if isinstance(event, Levels | Metrics | Caption | Partial | AgentWork):
            return event.type
        if isinstance(event, Loading):
            return event.role, event.model, event.stage
        return next(self._serials)
