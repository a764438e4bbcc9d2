"""The events that share a UID: one event, or one that repeats and its exceptions."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

import recurring_ical_events
from icalendar import Calendar, Component, Event, vDuration

from sonia_tui.tools.abilities.agenda.calendars.repeats import tame_rules
from sonia_tui.tools.abilities.agenda.calendars.zones import with_known_zones
from sonia_tui.tools.abilities.agenda.entries import Entry
from sonia_tui.tools.provider.online import plain

_TIMING = "DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID"
_TIMING_LINE = re.compile(rf"^\W*({_TIMING})\b(.*)", re.I | re.M)
_RULE = re.compile(r"^RRULE:.*", re.I | re.M)  # Exchange has written "BYDAY=MO, TU"
_DAY = re.compile(r"[:,/=] ?(\d{4})-?(\d\d)-?(\d\d)")
_SLACK = timedelta(days=2)  # more than any two time zones are apart
_TEXT_CHARACTERS = 120


@dataclass(frozen=True)
class Heading:
    """What a calendar's file says of all its events."""

    name: str
    zone: str  # X-WR-TIMEZONE
    zones: Mapping[str, str]  # each VTIMEZONE's text, by name
    horizon: date  # up to which repeats are counted


@dataclass(eq=False)
class Block:
    """The text of one VEVENT, and the days outside which it cannot matter."""

    text: str
    first: date
    last: date
    is_broken: bool = False

    def may_touch(self, start: datetime, end: datetime) -> bool:
        return self.first <= (end + _SLACK).date() and (start - _SLACK).date() <= self.last


def block_of(text: str) -> Block:
    """Its dates are found without parsing it, so that ten years of past events cost little."""
    lines = [(name.upper(), value.upper()) for name, value in _TIMING_LINE.findall(text)]
    if not (days := _days_in(value for _, value in lines)):
        return Block(text, date.max, date.min, is_broken=True)
    ends = _days_in(value for name, value in lines if name in ("DTSTART", "DTEND")) or days
    length = max(ends) - min(ends)  # for which the last repeat goes on
    with suppress(KeyError, ValueError, OverflowError):
        length = abs(vDuration.from_ical(dict(lines)["DURATION"].rpartition(":")[2]))
    is_endless = any(name == "RRULE" and "UNTIL=" not in value for name, value in lines)
    is_endless |= any("THISANDFUTURE" in value or "PERIOD" in value for _, value in lines)
    is_endless |= length > date.max - max(days)
    return Block(text, min(days), date.max if is_endless else max(days) + length)


@dataclass(eq=False)
class Series:
    """It is parsed when first asked about. Whatever the libraries raise marks a block as broken."""

    heading: Heading
    blocks: list[Block] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # each title and its location, once parsed
    _queries: list[recurring_ical_events.CalendarQuery] | None = None

    def may_touch(self, start: datetime, end: datetime) -> bool:
        return any(block.may_touch(start, end) for block in self.blocks)

    def parse(self) -> None:
        if self._queries is None:
            self._queries = []
            with self._guarded():
                self._queries = [*map(self._query, self._versions())]

    def between(self, start: datetime, end: datetime) -> list[Entry]:
        self.parse()
        with self._guarded():
            # With no zone, these are compared in each event's own, which is far quicker.
            found = (query.between(start - _SLACK, end + _SLACK) for query in self._queries or ())
            entries = (self._entry(e) for events in found for e in events if self._is_on(e))
            return [each for each in entries if each.touches(start, end)]
        return []

    def _is_on(self, event: Component) -> bool:
        """Google names a person's own calendar after their address, and keeps what they decline."""
        listed, owner = event.get("ATTENDEE", []), f"mailto:{self.heading.name}".lower()
        attendees = listed if isinstance(listed, list) else [listed]
        own = (each.params.get("PARTSTAT", "") for each in attendees if str(each).lower() == owner)
        return not _is_cancelled(event) and "DECLINED" not in map(str.upper, own)

    @contextmanager
    def _guarded(self, *blocks: Block) -> Iterator[None]:
        try:
            yield
        except Exception:
            for block in blocks or self.blocks:
                block.is_broken = True

    def _versions(self) -> list[list[Component]]:
        """Some programs give all their events one UID, so only a later SEQUENCE replaces one."""
        events = []
        for block in self.blocks:
            with self._guarded(block):
                events.append(self._event(block))
        self.names = [f"{_text(e, 'SUMMARY')} {_text(e, 'LOCATION')}" for e in events]
        exceptions = [each for each in events if "RECURRENCE-ID" in each]
        if not (mains := [each for each in events if "RECURRENCE-ID" not in each]):
            return [exceptions]
        newest = max(each["SEQUENCE"] for each in mains)
        current = (each for each in mains if each["SEQUENCE"] == newest)
        return [[each, *exceptions] for each in current if not _is_cancelled(each)]

    def _event(self, block: Block) -> Component:
        text = _RULE.sub(lambda rule: rule[0].replace(" ", ""), block.text)
        event = Event.from_ical(with_known_zones(text, self.heading.zones))
        if "DTSTART" not in event and _is_cancelled(event):
            event["DTSTART"] = event["RECURRENCE-ID"]
        timing = {name.upper() for name, _ in _TIMING_LINE.findall(block.text)} - {"RDATE"}
        faulty = {name for name, _ in event.errors if name and re.fullmatch(_TIMING, name)}
        if faulty or not timing <= event.keys() or not isinstance(event["DTSTART"].dt, date):
            raise ValueError(block.text)
        if not isinstance(event.get("SEQUENCE"), int):
            event["SEQUENCE"] = 0
        tame_rules(event, self.heading.horizon)
        return event

    def _query(self, events: list[Component]) -> recurring_ical_events.CalendarQuery:
        calendar = Calendar({"X-WR-TIMEZONE": self.heading.zone} if self.heading.zone else {})
        calendar.subcomponents = events
        return recurring_ical_events.of(calendar)

    def _entry(self, event: Component) -> Entry:
        start, end = _local(event["DTSTART"].dt), _local(event["DTEND"].dt)
        is_all_day = not isinstance(event["DTSTART"].dt, datetime)
        if _text(event, "X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE" and not is_all_day:
            start, end = (_local(event[name].dt.date()) for name in ("DTSTART", "DTEND"))
            is_all_day = True
        return Entry(
            start, max(end, start + timedelta(days=is_all_day)), _text(event, "SUMMARY"),
            is_all_day=is_all_day, is_busy=_text(event, "TRANSP").upper() != "TRANSPARENT",
            location=_text(event, "LOCATION"), uid=str(event.get("UID", "")),
            calendar=self.heading.name,
        )  # fmt: skip


def as_text(value: object) -> str:
    """Others wrote it, so it is one short line with nothing that a screen would obey."""
    return plain(unicodedata.normalize("NFC", str(value)), _TEXT_CHARACTERS)


def _days_in(values: Iterable[str]) -> list[date]:
    days = []
    for parts in _DAY.findall(" ".join(values)):
        with suppress(ValueError):
            days.append(date(*map(int, parts)))
    return days


def _text(event: Component, name: str) -> str:
    value = event.get(name, "")
    return as_text(value[0] if isinstance(value, list) else value)


def _is_cancelled(event: Component) -> bool:
    return _text(event, "STATUS").upper() == "CANCELLED"


def _local(moment: date) -> datetime:
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time())
    return moment.astimezone().replace(tzinfo=None) if moment.tzinfo else moment
