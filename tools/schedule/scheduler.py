"""Keeps timers, alarms and reminders through restarts, sleep and clock changes, and rings them."""

import threading
import time
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Literal

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.tools.contract import Announce, Announcement
from sonia_tui.tools.events import Emit, Notice, Task
from sonia_tui.tools.schedule.clocks import Clocks, local_time
from sonia_tui.tools.schedule.entries import PREFIXES, Kind, Ringing, Timer
from sonia_tui.tools.schedule.records import (
    FILES,
    NEWEST_FORMAT,
    Records,
    file_of,
    format_of,
    record_of,
    records_in,
    timer_from,
    usable,
)
from sonia_tui.tools.schedule.rules import Rule
from sonia_tui.tools.schedule.wording import panel_label, ring_words
from sonia_tui.tools.store import Store

MISSED_AFTER_SECONDS = 5
ALARM_MISSED_AFTER_SECONDS = 60  # a laptop that wakes within the minute still rings
CLOCK_CHANGE_SECONDS = 2
BETWEEN_RINGS_SECONDS = 8
JUST_ENDED_SECONDS = 10

_State = Literal["running", "ringing", "done", "missed", "cancelled"]


class Scheduler:
    """An entry stays on disk until its ring was heard. Hold `lock` to read or change one."""

    def __init__(self, settings: Settings, emit: Emit, announce: Announce, clocks: Clocks) -> None:
        self.timers: dict[str, Timer] = {}
        self.lock = threading.Condition()
        self.settings = settings
        self.clocks = clocks
        self._emit = emit
        self._announce = announce
        self._ringing: dict[Timer, Ringing] = {}
        self._shown_due: dict[str, float] = {}
        self._ended_alone: tuple[Timer, float] | None = None
        self._numbers = Counter[Kind]()
        self._stores = {
            n: Store(settings, emit, n, partial(records_in, n), NEWEST_FORMAT, partial(usable, n))
            for n in FILES
        }
        self._on_disk: dict[str, Records | None] = dict.fromkeys(FILES)
        self._unsaved: set[str] = set()
        self._save_failed = False
        self._saving = threading.Lock()
        self._closed = False

    def start(self) -> None:
        for file in FILES:
            self._take_edits(file, at_start=True)
        threading.Thread(target=self._run, name="timers", daemon=True).start()

    def close(self) -> None:
        with self.lock:
            self._closed = True
            self.lock.notify()
        self._save()

    def left(self, timer: Timer) -> float:
        if timer.paused_with is not None:
            return timer.paused_with
        if timer.rule and timer.next and not timer.snoozed:
            return timer.rule.timestamp(timer.next, timer.since) - self.clocks.wall()
        return timer.due - self.clocks.steady()

    def due_at(self, timer: Timer) -> float:
        return round(self.clocks.wall() + self.left(timer), 3)

    def add(self, seconds: int, label: str, language: Language, kind: Kind = "timer") -> Timer:
        timer = self._new(kind, label, seconds, language)
        self.wind(timer, seconds, paused=False)
        return timer

    def add_rule(self, rule: Rule, label: str, language: Language, kind: Kind) -> Timer:
        timer = self._new(kind, label, 0, language)
        self.move(timer, rule)
        return timer

    def wind(self, timer: Timer, left: float, paused: bool) -> None:
        """One with a rule is snoozed, and follows the rule again afterwards."""
        timer.due, timer.paused_with = self.clocks.steady() + left, left if paused else None
        timer.snoozed = timer.rule is not None
        self._restart(timer)

    def move(self, timer: Timer, rule: Rule) -> None:
        timer.since = self.clocks.wall()
        timer.rule, timer.next = rule, rule.after(rule.local(timer.since)) or rule.first
        timer.seconds, timer.paused_with, timer.snoozed = 0, None, False
        self._restart(timer)

    def rename(self, timer: Timer, label: str) -> None:
        timer.label = label
        self._restart(timer)

    def cancel(self, timer: Timer) -> None:
        self._show(timer, "cancelled")
        self._remove(timer)

    def put_back(self, was: Timer) -> None:
        """In the place of whatever has its id now."""
        if now := self.timers.get(was.id):
            self._silence(now)
        self.timers[was.id] = was = replace(was, ring=None)
        self._restart(was)

    def ringing(self) -> list[Timer]:
        """Those that the user has heard come first."""
        with self.lock:
            return sorted(self._ringing, key=lambda timer: not self._ringing[timer].sounded)

    def dismiss(self) -> None:
        """End the rings that have sounded. If none has, each is still said once."""
        with self.lock:
            sounded = [timer for timer, ringing in self._ringing.items() if ringing.sounded]
            for ringing in () if sounded else self._ringing.values():
                ringing.dismissed = True
            for timer in sounded:
                self.end_ring(timer)

    def end_ring(self, timer: Timer) -> None:
        if not timer.missed:
            self._show(timer, "done")
        self.advance(timer)

    def advance(self, timer: Timer) -> None:
        """On to its rule's following moment. With none, it is over."""
        rule, now = timer.rule, self.clocks.wall()
        following = rule.after(max(timer.next, rule.local(now))) if rule and timer.next else None
        if following:
            timer.next, timer.since, timer.snoozed = following, now, False
            self._restart(timer)
        else:
            self._remove(timer)

    def take_just_ended(self) -> Timer | None:
        """One that stopped ringing by itself a moment ago, which "cancel it" would still mean."""
        ended, self._ended_alone = self._ended_alone, None
        return ended[0] if ended and self.clocks.steady() < ended[1] + JUST_ENDED_SECONDS else None

    def announced(self, announcement: Announcement, complete: bool = True) -> None:
        with self.lock:
            timer = self.timers.get(announcement.id)
            if not timer or timer.ring != announcement:
                return
            ringing, now = self._ringing[timer], self.clocks.steady()
            ringing.sounded = True
            if complete and ringing.first_heard is None:
                ringing.first_heard = now
            if ringing.dismissed or (complete and timer.missed):
                self._end_alone(timer)
            elif complete:
                ringing.again_at = now + BETWEEN_RINGS_SECONDS
                self.lock.notify()

    def saved(self, words: str, language: Language) -> str:
        """Save now, without `lock`, so that nothing is confirmed that a kill would lose."""
        return words if self._save() else f"{words} {tr_in(language, 'schedule.not_saved')}"

    def _new(self, kind: Kind, label: str, seconds: int, language: Language) -> Timer:
        timer = Timer(self._new_id(kind), label, seconds, language, due=0, kind=kind)
        self.timers[timer.id] = timer
        return timer

    def _new_id(self, kind: Kind) -> str:
        self._numbers[kind] += 1
        return f"{PREFIXES[kind]}{self._numbers[kind]}"

    def _restart(self, timer: Timer) -> None:
        self._silence(timer)
        self._show(timer, "running")
        self._changed(timer)

    def _remove(self, timer: Timer) -> None:
        self._silence(timer)
        del self.timers[timer.id]
        self._shown_due.pop(timer.id, None)
        self._changed(timer)

    def _end_alone(self, timer: Timer) -> None:
        self._ended_alone = timer, self.clocks.steady()
        self.end_ring(timer)

    def _run(self) -> None:
        """Saves here too, since a ring ends and a ✕ arrives on the audio path."""
        while not self._closed:
            with self.lock:
                time.tzset()
                for timer in sorted(self._counting(), key=self.left):
                    self._follow_the_clock(timer)
                    if self.left(timer) <= 0:
                        self._ring(timer)
                for timer, ringing in list(self._ringing.items()):
                    self._ring_again(timer, ringing)
                if (self._save_failed or not self._unsaved) and not self._closed:
                    # A wait stands still during sleep, so it is kept short while anything runs.
                    idle = not self.timers and not self._unsaved
                    self.lock.wait(None if idle else min([1, *map(self.left, self._counting())]))
            self._save()

    def _counting(self) -> list[Timer]:
        return [t for t in self.timers.values() if not t.ring and t.paused_with is None]

    def _follow_the_clock(self, timer: Timer) -> None:
        """Setting the clock moves a countdown's end, and a change of zone moves a rule's."""
        shown = self._shown_due.get(timer.id)
        if shown and abs(self.due_at(timer) - shown) > CLOCK_CHANGE_SECONDS:
            self._show(timer, "running")
            self._changed(timer)

    def _ring(self, timer: Timer) -> None:
        late = -self.left(timer)
        if timer.rule and timer.repeats and late > ALARM_MISSED_AFTER_SECONDS:
            late = self._catch_up(timer, timer.rule)
        grace = MISSED_AFTER_SECONDS if timer.kind == "timer" else ALARM_MISSED_AFTER_SECONDS
        timer.missed = timer.missed or late > grace
        text = ring_words(timer, late, local_time(self.clocks))
        timer.ring = Announcement(timer.id, "ring", text, timer.language)
        self._ringing[timer] = Ringing()
        self._show(timer, "missed" if timer.missed else "ringing")
        self._announce(timer.ring)
        if timer.then:
            (seconds, label), *later = timer.then
            following = self._new("timer", label, seconds, timer.language)
            timer.then, following.then = (), tuple(later)
            self.wind(following, seconds - late, paused=False)

    def _catch_up(self, timer: Timer, rule: Rule) -> float:
        """Of several moments that have passed, only the latest counts. Returns how late it is."""
        latest = rule.latest(rule.local(self.clocks.wall()))
        if latest and timer.next and latest > timer.next:
            timer.next, timer.snoozed, timer.missed = latest, False, False
        return -self.left(timer)

    def _ring_again(self, timer: Timer, ringing: Ringing) -> None:
        now, ring = self.clocks.steady(), timer.ring
        if not ring or ringing.again_at is None or ringing.first_heard is None:
            return
        if now >= ringing.first_heard + self.settings.ring_seconds:
            self._end_alone(timer)
        elif now >= ringing.again_at:
            ringing.again_at = None
            timer.ring = Announcement(ring.id, "ring", ring.text, ring.language, is_repeat=True)
            self._announce(timer.ring)

    def _silence(self, timer: Timer) -> None:
        if timer.ring:
            timer.ring.withdrawn.cancel()
        timer.ring, timer.missed = None, False
        self._ringing.pop(timer, None)

    def _show(self, timer: Timer, state: _State) -> None:
        due_at = self._shown_due[timer.id] = self.due_at(timer)
        shown = due_at if timer.paused_with is None else None
        self._emit(Task(timer.id, timer.kind, panel_label(timer), state, shown))

    def _changed(self, timer: Timer) -> None:
        self._unsaved.add(file_of(timer))
        self.lock.notify()

    def _save(self) -> bool:
        """A failure is told once, and the save is tried again every second."""
        with self._saving:
            due = (file for file in FILES if file in self._unsaved)
            failures = list(filter(None, map(self._save_file, due)))
            if failures and not self._save_failed:
                self._emit(Notice("warning", failures[0]))
            elif self._save_failed and not failures:
                self._emit(Notice("info", tr("schedule.saved_after_all")))
            self._save_failed = bool(failures)
            return not failures

    def _save_file(self, file: str) -> str | None:
        """Returns what went wrong."""
        store = self._stores[file]
        try:
            self._take_edits(file)
            with self.lock:
                self._unsaved.remove(file)
                own = (timer for timer in self.timers.values() if file_of(timer) == file)
                records = [record_of(timer, self.due_at(timer)) for timer in own]
            self._on_disk[file] = store.write({"v": format_of(records), file: records})
        except SoniaError as error:
            with self.lock:
                self._unsaved.add(file)
            return str(error)
        return None

    def _take_edits(self, file: str, at_start: bool = False) -> None:
        """Adopt what differs in the file from what it last held. Our own changes stay."""
        store, before = self._stores[file], self._on_disk[file] or {}
        if not store.persists or (edited := store.read()) is None or edited is self._on_disk[file]:
            return
        with self.lock:
            self._on_disk[file] = edited
            for id in (before.keys() - edited.keys()) & self.timers.keys():
                self.cancel(self.timers[id])
            for id, record in edited.items():
                if record != before.get(id):
                    timer = timer_from(self.clocks.wall() - self.clocks.steady(), **record)
                    self._adopt(timer, is_new=id not in before, at_start=at_start)
            self.lock.notify()

    def _adopt(self, timer: Timer, is_new: bool, at_start: bool) -> None:
        number = int(timer.id.removeprefix(PREFIXES[timer.kind]))
        self._numbers[timer.kind] = max(self._numbers[timer.kind], number)
        if (ours := self.timers.get(timer.id)) and is_new:
            timer.id = self._new_id(timer.kind)
            self._changed(timer)
        elif ours:
            self._silence(ours)
        self.timers[timer.id] = timer
        if self.left(timer) > 0:
            self._show(timer, "running")
        else:
            timer.missed = at_start and timer.kind == "timer"
