"""Keeps timers running through restarts, sleep and changes to the clock, and rings them."""

import math
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.storage import StoredFile
from sonia_tui.config.strings import LANGUAGES, Language, tr_in
from sonia_tui.tools.builtin.clock import spoken_duration
from sonia_tui.tools.contract import Announcement
from sonia_tui.tools.events import Emit, Notice, Task

MISSED_AFTER_SECONDS = 5
CLOCK_CHANGE_SECONDS = 2
_THROUGH_SLEEP = time.CLOCK_BOOTTIME if sys.platform == "linux" else time.CLOCK_MONOTONIC


class Clocks:
    def wall(self) -> float:
        return time.time()

    def steady(self) -> float:
        """Runs on while the machine sleeps, and does not jump when the clock is set."""
        return time.clock_gettime(_THROUGH_SLEEP)


@dataclass(eq=False)
class Timer:
    id: str
    label: str
    seconds: int
    language: Language
    due: float  # on the steady clock
    paused_with: float | None = None  # seconds left
    ring: Announcement | None = None
    missed: bool = False

    def name(self, language: Language) -> str:
        if self.label:
            return tr_in(language, "timers.by_label", label=self.label)
        return tr_in(language, "timers.by_length", length=spoken_duration(self.seconds, language))


class Countdowns:
    """A timer stays on disk until its ring was said. Hold `lock` to read or change one."""

    def __init__(
        self,
        settings: Settings,
        emit: Emit,
        announce: Callable[[Announcement], None],
        clocks: Clocks,
    ) -> None:
        self.timers: dict[str, Timer] = {}
        self.lock = threading.Condition()
        self._emit = emit
        self._announce = announce
        self._clocks = clocks
        self._persist = settings.chat_persist
        self._file = StoredFile(settings.data_dir / "timers.json", 1, self._warn, self._persist)
        self._wall_ahead = clocks.wall() - clocks.steady()
        self._last_number = 0
        self._unsaved = False
        self._saving = threading.Lock()
        self._closed = False

    def start(self) -> None:
        stored = self._file.load(self._parse) if self._persist else None
        with self.lock:
            for timer in stored or ():
                self.timers[timer.id] = timer
                self._last_number = max(self._last_number, int(timer.id[1:]))
                timer.missed = self.left(timer) <= 0
                if not timer.missed:
                    self._show(timer, "running")
        threading.Thread(target=self._run, name="timers", daemon=True).start()

    def close(self) -> None:
        with self.lock:
            self._closed = True
            self.lock.notify()
        self._save()

    def left(self, timer: Timer) -> float:
        paused = timer.paused_with
        return timer.due - self._clocks.steady() if paused is None else paused

    def add(self, seconds: int, label: str, language: Language) -> Timer:
        self._last_number += 1
        timer = Timer(f"t{self._last_number}", label, seconds, language, due=0)
        self.timers[timer.id] = timer
        self.wind(timer, seconds, paused=False)
        return timer

    def wind(self, timer: Timer, left: float, paused: bool) -> None:
        self._silence(timer)
        timer.due, timer.paused_with = self._clocks.steady() + left, left if paused else None
        self._show(timer, "running")
        self._changed()

    def cancel(self, timer: Timer) -> None:
        self._silence(timer)
        del self.timers[timer.id]
        self._show(timer, "cancelled")
        self._changed()

    def announced(self, announcement: Announcement) -> None:
        with self.lock:
            timer = self.timers.get(announcement.id)
            if timer and timer.ring == announcement:
                del self.timers[timer.id]
                if not timer.missed:
                    self._show(timer, "done")
                self._changed()

    def _run(self) -> None:
        """Saves here too, since a ring ends and a ✕ arrives on the audio path."""
        while not self._closed:
            with self.lock:
                self._follow_the_clock()
                for timer in sorted(self._counting(), key=self.left):
                    if self.left(timer) <= 0:
                        self._ring(timer)
                if not self._unsaved and not self._closed:
                    # A wait stands still during sleep, so it is kept short while a timer runs.
                    waits = [min(self.left(timer), 1) for timer in self._counting()]
                    self.lock.wait(min(waits, default=None))
            self._save()

    def _counting(self) -> list[Timer]:
        return [t for t in self.timers.values() if not t.ring and t.paused_with is None]

    def _follow_the_clock(self) -> None:
        """Setting the clock changes no timer's length, only the time of day at which it ends."""
        ahead = self._clocks.wall() - self._clocks.steady()
        if abs(ahead - self._wall_ahead) > CLOCK_CHANGE_SECONDS:
            self._wall_ahead = ahead
            for timer in self._counting():
                self._show(timer, "running")
                self._unsaved = True

    def _ring(self, timer: Timer) -> None:
        late, language, name = -self.left(timer), timer.language, timer.name(timer.language)
        timer.missed = timer.missed or late > MISSED_AFTER_SECONDS
        if timer.missed:
            ago = spoken_duration(math.ceil(late) if late < 60 else int(late // 60 * 60), language)
            text = tr_in(language, "timers.missed", timer=name, ago=ago)
        elif timer.label:
            text = tr_in(language, "timers.ring_label", label=timer.label)
        else:
            text = tr_in(language, "timers.ring", timer=name)
        timer.ring = Announcement(timer.id, "ring", text, language)
        self._show(timer, "missed" if timer.missed else "ringing")
        self._announce(timer.ring)

    def _silence(self, timer: Timer) -> None:
        if timer.ring:
            timer.ring.withdrawn.cancel()
        timer.ring, timer.missed = None, False

    def _show(
        self, timer: Timer, state: Literal["running", "ringing", "done", "missed", "cancelled"]
    ) -> None:
        label = timer.label or spoken_duration(timer.seconds, timer.language)
        if timer.paused_with is None:
            self._emit(Task(timer.id, "timer", label, state, self._due_at(timer)))
        else:
            label = tr_in(timer.language, "timers.paused_label", label=label)
            self._emit(Task(timer.id, "timer", label, state))

    def _due_at(self, timer: Timer) -> float:
        return round(self._clocks.wall() + self.left(timer), 3)

    def _changed(self) -> None:
        self._unsaved = True
        self.lock.notify()

    def _save(self) -> None:
        with self._saving:
            with self.lock:
                if not self._unsaved:
                    return
                self._unsaved = False
                records = [self._record(timer) for timer in self.timers.values()]
            try:
                self._file.save({"timers": records})
            except SoniaError as error:
                self._warn(str(error))

    def _record(self, timer: Timer) -> dict[str, object]:
        fields = ("id", "label", "seconds", "language", "paused_with")
        return {name: getattr(timer, name) for name in fields} | {"due_at": self._due_at(timer)}

    def _parse(self, document: Any) -> list[Timer]:
        return [self._restored(**record) for record in document["timers"][: limits.TIMERS]]

    def _restored(
        self,
        id: str,
        label: str,
        seconds: int,
        language: Language,
        due_at: float,
        paused_with: float | None = None,
    ) -> Timer:
        times_are_sane = all(0 < value < 1e11 for value in (seconds, due_at, paused_with or 1))
        if language not in LANGUAGES or not times_are_sane:
            raise ValueError(id)
        due = self._clocks.steady() + due_at - self._clocks.wall()
        return Timer(f"t{int(id[1:])}", str(label), int(seconds), language, due, paused_with)

    def _warn(self, text: str) -> None:
        self._emit(Notice("warning", text))
