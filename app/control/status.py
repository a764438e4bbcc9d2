"""What `sonia-tui status` tells, kept up from the events."""

import threading
import time
from dataclasses import asdict
from typing import Any

from sonia_tui.engines import events


class Status:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._state = events.State("loading")
        self._tasks: dict[str, events.Task] = {}
        self._approval: events.Approval | None = None
        self._servers: dict[str, str] = {}
        self._is_dictating = False
        self._hears = True

    def see(self, event: events.Event, _time: float) -> None:
        with self._lock:
            match event:
                case events.State():
                    self._state = event
                case events.Ready():
                    self._hears = event.hears
                case events.Task(state="running" | "ringing"):
                    self._tasks[event.id] = event
                case events.Task():
                    self._tasks.pop(event.id, None)
                case events.Approval():
                    self._approval = event
                case events.ApprovalClosed() if self._approval and self._approval.id == event.id:
                    self._approval = None
                case events.Servers(servers):
                    self._servers = {server.name: server.state for server in servers}
                case events.Outside(action="listen" | "listened" as action):
                    self._is_dictating = action == "listen"

    def now(self) -> dict[str, Any]:
        with self._lock:
            return {
                "state": self._state.activity,
                "hears": self._hears,
                "muted": self._state.muted,
                "asleep": self._state.asleep,
                "dictating": self._is_dictating,
                "tasks": [_with_time_left(task) for task in self._tasks.values()],
                "approval": _without_word(self._approval) if self._approval else None,
                "servers": self._servers,
            }


def _without_word(approval: events.Approval) -> dict[str, Any]:
    """A program that knew it could say it through the speakers."""
    return {name: value for name, value in asdict(approval).items() if name != "word"}


def _with_time_left(task: events.Task) -> dict[str, Any]:
    left = None if task.due_at is None else max(round(task.due_at - time.time()), 0)
    return {**asdict(task), "seconds_left": left}
