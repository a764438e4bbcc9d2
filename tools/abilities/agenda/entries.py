"""One thing in the user's day: an event of a calendar, or a reminder or alarm of hers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

from sonia_tui.config.languages import Language
from sonia_tui.tools.reading.names import stems_of
from sonia_tui.tools.schedule.entries import Timer
from sonia_tui.tools.schedule.rules import Rule
from sonia_tui.tools.schedule.scheduler import Scheduler
from sonia_tui.tools.words import words_of

AHEAD = timedelta(days=366)  # how far she looks for the next event, or for one by name
_SHORTEST_PREFIX = 5  # "dentist" finds "dentistry", but "ann" does not find "annual"


@dataclass(frozen=True)
class Entry:
    """Its times are those of the machine's clock."""

    start: datetime
    end: datetime
    title: str
    kind: Literal["event", "reminder", "alarm"] = "event"
    is_all_day: bool = False
    is_busy: bool = False
    location: str = ""
    uid: str = ""
    calendar: str = ""  # its name
    rule: Rule | None = None  # of a reminder or alarm that repeats

    def touches(self, start: datetime, end: datetime) -> bool:
        """Either may be a mere moment."""
        return self.start <= start < self.end or start <= self.start < end or self.start == start


@dataclass
class Findings:
    entries: list[Entry] = field(default_factory=list)
    # Why there may be more: a key of the strings' `[doubt]`, and the calendar's name.
    doubts: list[tuple[str, str]] = field(default_factory=list)
    places: dict[str, str] = field(default_factory=dict)  # of the calendars read, by name


def distinct(entries: Iterable[Entry]) -> list[Entry]:
    """In order, and only once if two calendars have it. A copy that takes up time is preferred."""
    seen, kept = set[object](), []
    for each in sorted(entries, key=lambda e: (e.start, not e.is_all_day, not e.is_busy)):
        names = [(each.kind, *words_of(each.title)), *filter(None, [each.uid])]
        marks = {(name, each.start, each.end) for name in names}
        if seen.isdisjoint(marks):
            kept.append(each)
        seen |= marks
    return kept


def holds(text: str, name: str, language: Language) -> bool:
    """Whether a title has each word of a name."""
    stems = stems_of(text, language)
    return all(
        any(s == said or (len(said) >= _SHORTEST_PREFIX and s.startswith(said)) for s in stems)
        for said in stems_of(name, language)
    )


def rings(scheduler: Scheduler, spans: Sequence[tuple[datetime, datetime]]) -> list[Entry]:
    """Each reminder and alarm once, at its first ring in one of those stretches of time."""
    with scheduler.lock:
        waiting = [t for t in scheduler.timers.values() if t.kind != "timer"]
        upcoming = [_next_ring(timer, scheduler.due_at(timer)) for timer in waiting]
    found = (next(_within(each, spans), None) for each in upcoming)
    return [each for each in found if each]


def _next_ring(timer: Timer, due: float) -> Entry:
    at, rule = datetime.fromtimestamp(round(due)), timer.rule if timer.repeats else None
    return Entry(at, at, timer.label, "alarm" if timer.kind == "alarm" else "reminder", rule=rule)


def _within(ring: Entry, spans: Sequence[tuple[datetime, datetime]]) -> Iterator[Entry]:
    for start, end in spans:
        if (rule := ring.rule) and ring.start < start:
            if not (moment := rule.after(rule.local(start.timestamp() - 1))):
                return
            at = datetime.fromtimestamp(rule.timestamp(moment, 0))
            ring = replace(ring, start=at, end=at)
        if ring.touches(start, end):
            yield ring
