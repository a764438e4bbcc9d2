"""The timers, alarms and reminders that quitting would keep from ringing."""

from datetime import datetime

from sonia_tui.config.safe_text import exact
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Event, Task

_NAMED = 3
_LABEL_CHARACTERS = 40


class Unrung:
    def __init__(self) -> None:
        self._set: dict[str, tuple[float, Task]] = {}

    @property
    def ids(self) -> frozenset[str]:
        return frozenset(self._set.copy())

    def see(self, event: Event, _time: float) -> None:
        if not isinstance(event, Task) or event.kind not in ("timer", "alarm", "reminder"):
            return
        may_repeat = event.state == "ringing" and event.kind != "timer"
        if event.due_at and (event.state == "running" or may_repeat):  # a paused one is never due
            self._set[event.id] = event.due_at, event
        else:
            self._set.pop(event.id, None)

    def warning(self, settings: Settings) -> str:
        """Empty if nothing is set."""
        if not (soonest := sorted(self._set.copy().values(), key=lambda each: each[0])):
            return ""
        names = [_name(*each) for each in soonest[:_NAMED]]
        if more := len(soonest[_NAMED:]):
            names.append(tr("storage.more", count=more))
        key = "session.will_not_ring" if settings.chat_persist else "session.will_never_ring"
        return tr(key, tasks="; ".join(names))


def _name(due_at: float, task: Task) -> str:
    due = datetime.fromtimestamp(due_at)
    when = f"{due:%H:%M}" if due.date() == datetime.now().date() else f"{due:%Y-%m-%d %H:%M}"
    label = exact(task.label[:_LABEL_CHARACTERS]) + "…" * (len(task.label) > _LABEL_CHARACTERS)
    return f"{tr(f'tui.task_{task.kind}')} “{label}” ({when})"
