"""One place of the setting, kept up to date: a file, a folder or an address."""

import os
import re
import stat
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

from sonia_tui.config import limits
from sonia_tui.config.safe_text import exact
from sonia_tui.config.strings import tr
from sonia_tui.config.system.http import web_address
from sonia_tui.tools.abilities.agenda.calendars.ics import Contents, contents_of
from sonia_tui.tools.abilities.agenda.calendars.series import Series, as_text
from sonia_tui.tools.abilities.agenda.entries import AHEAD
from sonia_tui.tools.defining import brief
from sonia_tui.tools.provider.online import Unanswered, fetch
from sonia_tui.tools.schedule.clocks import Clocks, local_time

REFRESH_SECONDS = 900
STALE_SECONDS = 2 * REFRESH_SECONDS  # so one fetch may fail
_AGAIN_SECONDS = 60  # until the next look at files, or the next try after a failure
_NAME_CHARACTERS = 40


@dataclass(frozen=True)
class Copy:
    """What was last read of a place."""

    series: list[Series] = field(default_factory=list)
    fault: str = ""  # why it is not all there, and the fix
    read_at: float | None = None  # on the steady clock


class Feed:
    """`name` and `place` may be shown, so neither holds more of an address than its host."""

    name: str
    place: str

    def __init__(self, clocks: Clocks) -> None:
        self.copy = Copy()
        self._clocks = clocks

    def refresh(self) -> float:
        """Returns the seconds until it is due again."""
        raise NotImplementedError

    def doubt(self) -> str:
        """The key of why the copy is not to be relied on, if it is not."""
        return "unread" if self.copy.fault or self.copy.read_at is None else ""

    def _contents(self, data: bytes, name: str) -> Contents:
        """With the year ahead parsed, so that no question waits for that."""
        now = local_time(self._clocks)
        contents = contents_of(data, name, (now + AHEAD).date())
        for series in contents.series:
            if series.may_touch(now, now + AHEAD):
                series.between(now, now + timedelta(days=1))
        return contents


class Files(Feed):
    def __init__(self, path: Path, clocks: Clocks) -> None:
        super().__init__(clocks)
        self.name, self.place = _shown(path.name), str(path)
        self._path, self._lock = path, threading.Lock()
        self._read: dict[Path, tuple[object, Contents]] = {}

    def refresh(self) -> float:
        with self._lock:
            faults, read = list[str](), {}
            for file in self._files(faults):
                try:
                    read[file] = self._current(file)
                except OSError as error:
                    faults.append(_cannot_open(error))
                    continue
                if key := read[file][1].fault:
                    faults.append(_said(key, file.name))
            faults += [] if read or faults else [_said("no_files", self.name)]
            series = [each for _, contents in read.values() for each in contents.series]
            self._read, self.copy = read, Copy(series, "".join(faults[:1]), self._clocks.steady())
        return _AGAIN_SECONDS

    def _files(self, faults: list[str]) -> Iterator[Path]:
        """A vdir is a folder for each calendar, with a file for each event."""
        if not os.path.isdir(self._path):  # noqa: PTH112 - Path.is_dir can raise
            yield self._path
            return
        count, seen = 0, set()
        walk = os.walk(self._path, True, lambda e: faults.append(_cannot_open(e)), followlinks=True)
        for folder, folders, names in walk:
            is_new = (real := os.path.realpath(folder)) not in seen
            seen.add(real)
            folders[:] = sorted(each for each in folders if is_new and not each.startswith("."))
            if (count := count + 1 + len(names)) > limits.CALENDAR_FILES:
                faults.append(_said("too_many", self.name))
                return
            for name in sorted(names) if is_new else ():
                if name.lower().endswith(".ics") and not name.startswith("."):
                    yield Path(folder, name)

    def _current(self, file: Path) -> tuple[object, Contents]:
        status = file.stat()
        stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
        if file in self._read and self._read[file][0] == stamp:
            return self._read[file]
        if not stat.S_ISREG(status.st_mode):
            return stamp, Contents([], "not_a_calendar")
        if status.st_size > limits.CALENDAR_BYTES:
            return stamp, Contents([], "too_large")
        return stamp, self._contents(file.read_bytes(), self._name_for(file))

    def _name_for(self, file: Path) -> str:
        if file == self._path:
            return self.name
        with suppress(OSError):
            if (named := file.with_name("displayname")).is_file():
                return as_text(named.read_text("utf-8-sig", "replace")) or self.name
        return self.name


class Address(Feed):
    def __init__(self, address: str, clocks: Clocks) -> None:
        super().__init__(clocks)
        self._url = web_address(re.sub(r"(?i)^webcals?:", "https:", address))
        self.name = self.place = self._url.host if self._url else f"{address.split('://')[0]}://…"

    def refresh(self) -> float:
        contents, fault = self._fetched()
        if fault and (self.copy.series or not contents.series):  # the last whole copy is better
            self.copy = replace(self.copy, fault=fault)
        else:
            self.copy = Copy(contents.series, fault, None if fault else self._clocks.steady())
        return _AGAIN_SECONDS if fault else REFRESH_SECONDS

    def doubt(self) -> str:
        if (read_at := self.copy.read_at) is None:
            return "unread" if self.copy.fault else "fetching"
        return "stale" if self._clocks.steady() - read_at > STALE_SECONDS else ""

    def _fetched(self) -> tuple[Contents, str]:
        if not self._url:
            return Contents([]), _said("bad_address", self.name)
        try:
            bounds = limits.CALENDAR_BYTES, limits.CALENDAR_SECONDS
            data = fetch(str(self._url), *bounds, follow_redirects=True)
        except Unanswered as fault:
            return Contents([]), tr(fault.key, service=self.name, status=fault.status)
        contents = self._contents(data, self.name)
        return contents, contents.fault and _said(contents.fault, self.name)


def _shown(name: str) -> str:
    """Short, since an address that lacks its https:// is taken for a path."""
    return brief(exact(name), _NAME_CHARACTERS)


def _said(key: str, name: str, cause: str = "") -> str:
    sizes = {"megabytes": limits.CALENDAR_BYTES // 10**6, "files": limits.CALENDAR_FILES}
    return tr(f"agenda.fault.{key}", name=_shown(name), cause=cause, **sizes)


def _cannot_open(error: OSError) -> str:
    return _said("cannot_open", Path(error.filename or "").name, error.strerror or "")
