"""Keeps one database in step with the user's folders, until it is stopped."""

import json
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from sonia_tui.config.settings import Settings
from sonia_tui.tools.abilities.documents.faults import Fault
from sonia_tui.tools.abilities.documents.index.children import Helper
from sonia_tui.tools.abilities.documents.index.database import Database
from sonia_tui.tools.abilities.documents.index.extraction import Extraction
from sonia_tui.tools.abilities.documents.kinds import kind_of
from sonia_tui.tools.blotting.files import own_secrets

_FEW_FILES = 200  # to read, which a question may wait for
_SETTLING_SECONDS = 2  # before a warning, since a file may be only half written
_PURGE_SECONDS = 0.1  # at a time
_PURGE_SHARE = 0.03  # of the time, at most, however often files change


@dataclass
class _Lane:
    """PDFs have one of their own, so that no other file waits for them."""

    extraction: Extraction
    stays_ready: bool
    paths: OrderedDict[str, None] = field(default_factory=OrderedDict)
    is_busy: bool = False


class Keeper:
    """`warn` is given the files that are left out, and the places of the setting that are."""

    def __init__(
        self, database: Database, places: Sequence[str], settings: Settings,
        warn: Callable[[Mapping[str, Fault], Mapping[str, Fault]], None],
        on_progress: Callable[[], None],
    ) -> None:  # fmt: skip
        self.database, self._places, self._settings = database, places, settings
        self.found: dict[str, str] = {}  # the stamp of each file that is there now
        self.is_complete = False  # every file of the first listing has been read
        self._warn, self._on_progress = warn, on_progress
        self._stored = database.stamps()
        self._text, self._pdf = (
            _Lane(Extraction(settings), True),
            _Lane(Extraction(settings), False),
        )
        self._changed = threading.Condition()
        self._faults: Mapping[str, Fault] | None = None  # of the places, once they are listed
        self._failure: Exception | None = None
        self._is_stopped = False
        self._read_at = self._purge_at = self._purge_took = 0.0
        self._scout = Helper("scout", settings)

    @property
    def is_far_behind(self) -> bool:
        return len(self._text.paths) + len(self._pdf.paths) > _FEW_FILES

    def run(self) -> None:
        """Returns once it is stopped. Raises what went wrong on any of its threads."""
        threads = [
            threading.Thread(target=self._work, args=(lane,), name="documents", daemon=True)
            for lane in (self._text, self._pdf)
        ]
        for thread in threads:
            thread.start()
        try:
            own = list(map(str, own_secrets(self._settings.mcp_config)))
            self._scout.send({"places": self._places, "own": own})
            for line in self._scout.lines():
                self._take(**json.loads(line))
                self._tidy()
            self.stop(ChildProcessError())
        finally:
            self.stop()
            self._scout.close()
            for thread in threads:
                thread.join()
        if self._failure:
            raise self._failure
        self._purge()
        self.database.commit()

    def stop(self, failure: Exception | None = None) -> None:
        with self._changed:
            if self._is_stopped:
                return
            self._is_stopped, self._failure = True, failure
            self._changed.notify_all()
        for child in (self._scout, self._text.extraction, self._pdf.extraction):
            child.end()

    def _take(self, stamps: Mapping[str, str], faults: Mapping[str, Fault] | None = None) -> None:
        is_first = self._faults is None
        with self._changed:
            if is_first and faults is not None:
                stamps = dict.fromkeys(self._stored.keys() - self.found.keys(), "")
            for path, stamp in stamps.items():
                if stamp:
                    self.found[path] = stamp
                else:
                    self.found.pop(path, None)
                lane = self._pdf if kind_of(path) == "pdf" else self._text
                if stamp != self._stored.get(path):
                    lane.paths[path] = None
                    lane.paths.move_to_end(path, last=is_first and bool(stamp))  # news comes first
            self._faults = self._faults if faults is None else faults
            if stamps:
                self._changed.notify_all()
        if not self.is_complete:
            self._on_progress()

    def _work(self, lane: _Lane) -> None:
        try:
            while path := self._next(lane):
                self._bring_up_to_date(path, lane.extraction)
                lane.is_busy, self._read_at = False, time.monotonic()
                if not (lane.paths or self.is_complete):
                    self._report()
        except Exception as error:
            self.stop(error)
        finally:
            lane.extraction.rest()

    def _next(self, lane: _Lane) -> str | None:
        if not (lane.paths or lane.stays_ready):
            lane.extraction.rest()
        with self._changed:
            self._changed.wait_for(lambda: lane.paths or self._is_stopped or self._is_cold(lane))
            if self._is_stopped:
                return None
            if lane.paths:
                lane.is_busy = True
                return lane.paths.popitem(last=False)[0]
        lane.extraction.start()
        return self._next(lane)

    def _is_cold(self, lane: _Lane) -> bool:
        """An edit should not have to wait for a child to start."""
        return lane.stays_ready and bool(self.found) and not lane.extraction.is_started

    def _bring_up_to_date(self, path: str, extraction: Extraction) -> None:
        if not (stamp := self.found.get(path)):
            self._stored.pop(path, None)
            self.database.remove(path)
        elif stamp != self._stored.get(path):
            extract = extraction.of(path)
            if not self._is_stopped:  # or its fault may be only that the child was ended
                self._stored[path] = stamp
                self.database.put(path, stamp, extract)

    @property
    def _is_idle(self) -> bool:
        with self._changed:
            lanes = (self._text, self._pdf)
            return self._faults is not None and not any(e.paths or e.is_busy for e in lanes)

    def _tidy(self) -> None:
        if not self.is_complete or time.monotonic() > self._read_at + _SETTLING_SECONDS:
            self._report()
        if self._faults is not None and not self._text.paths and time.monotonic() > self._purge_at:
            self._purge()
        self.database.commit()

    def _report(self) -> None:
        with self._changed:
            if not self._is_idle:
                return
            self._warn(self.database.take_untold(), self._faults or {})
            was_complete, self.is_complete = self.is_complete, True
        if not was_complete:
            self._on_progress()

    def _purge(self) -> None:
        began, has_more = time.monotonic(), True
        while has_more and time.monotonic() < began + _PURGE_SECONDS:
            has_more = self.database.purge()
            time.sleep(0.001 if has_more else 0)  # a search that waits gets its turn
        self._purge_took += time.monotonic() - began
        if not has_more:
            self._purge_at = time.monotonic() + self._purge_took / _PURGE_SHARE
            self._purge_took = 0
