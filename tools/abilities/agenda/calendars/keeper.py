"""Keeps each calendar up to date on a thread of its own, and answers from them all."""

import threading
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from sonia_tui.config.strings import tr
from sonia_tui.config.system import log
from sonia_tui.tools.abilities.agenda.calendars.feeds import Address, Copy, Feed, Files
from sonia_tui.tools.abilities.agenda.entries import AHEAD, Findings
from sonia_tui.tools.events import Emit, Notice
from sonia_tui.tools.schedule.clocks import Clocks, local_time

PATIENCE_SECONDS = 3  # how long a question waits for an address that is out of date


class Keeper:
    def __init__(self, places: Sequence[str], emit: Emit, clocks: Clocks) -> None:
        self._feeds = [Address(p, clocks) if "://" in p else Files(Path(p), clocks) for p in places]
        self._emit, self._clocks = emit, clocks
        self._changed = threading.Condition()
        self._due = set(self._feeds)  # to be refreshed now, or being so
        self._warned: dict[Feed, str] = {}
        self._expanding = threading.Lock()  # dateutil's cached rules can deadlock two threads
        self._is_closed = False
        for feed in self._feeds:
            threading.Thread(target=self._follow, args=[feed], name="calendar", daemon=True).start()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def catch_up(self) -> None:
        """Before a question: rereads the files that changed, and hurries a late address."""
        late = {feed for feed in self._feeds if isinstance(feed, Address) and feed.doubt()}
        deadline = time.monotonic() + PATIENCE_SECONDS
        with self._changed:
            self._due |= late
            self._changed.notify_all()
        for feed in self._feeds:
            if isinstance(feed, Files):
                self._refresh(feed)
        with self._changed:
            self._changed.wait_for(lambda: not late & self._due, deadline - time.monotonic())

    def between(
        self, start: datetime, end: datetime, is_named: Callable[[str], bool] | None = None
    ) -> Findings:
        """`is_named` spares the expanding of the events whose title and location it refuses."""
        found = Findings()
        with self._expanding:
            for feed in self._feeds:
                copy, doubt = feed.copy, feed.doubt()
                for series in (each for each in copy.series if each.may_touch(start, end)):
                    series.parse()
                    if not is_named or any(map(is_named, series.names)):
                        found.entries += series.between(start, end)
                    if any(each.is_broken and each.may_touch(start, end) for each in series.blocks):
                        doubt = doubt or "broken_event"
                found.doubts += [(doubt, feed.name)] if doubt else []
                if copy.series or not doubt:
                    names = {each.heading.name for each in copy.series} or {feed.name}
                    found.places |= dict.fromkeys(sorted(names), feed.place)
        return found

    def names(self) -> set[str]:
        """The titles and locations of the year ahead, as last read. Quick, and with no effects."""
        now = local_time(self._clocks)
        parsed = (each for feed in self._feeds for each in feed.copy.series if each.names)
        return {name for each in parsed if each.may_touch(now, now + AHEAD) for name in each.names}

    def _follow(self, feed: Feed) -> None:
        while not self._is_closed:
            seconds = self._refresh(feed)
            with self._changed:
                self._due.discard(feed)
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._is_closed or feed in self._due, seconds)

    def _refresh(self, feed: Feed) -> float | None:
        """Warns once, and again only if the calendar was well in between."""
        try:
            seconds = feed.refresh()
        except Exception as error:  # its message may hold the address
            text = tr("agenda.fault.unexpected", name=feed.name, cause=type(error).__name__)
            feed.copy, seconds = Copy(fault=log.unexpected("a calendar", error, text)), None
        copy = feed.copy
        broken = sum(block.is_broken for series in copy.series for block in series.blocks)
        trouble = "calendar" if copy.fault else "events" if broken else ""
        with self._changed:
            is_news, self._warned[feed] = trouble != self._warned.get(feed), trouble
        if trouble and is_news and not self._is_closed:
            fields = {"name": feed.name, "fault": copy.fault, "count": broken}
            self._emit(Notice("warning", tr(f"agenda.warning.{trouble}", **fields)))
        return seconds
