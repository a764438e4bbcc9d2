"""Downloads a book: from any of its mirrors, on from where it stopped, and verified."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import BinaryIO

import httpx2
from filelock import Timeout

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.knowledge.kiwix import catalogue
from sonia_tui.tools.knowledge.kiwix.catalogue import Edition, Listing, Unavailable
from sonia_tui.tools.knowledge.kiwix.store import Book

REPORT_SECONDS = 1.0
LOCK_SECONDS = 1.0

Report = Callable[[int, int], None]
"""Gets the bytes that are there, and the size."""


class CalledOff(Exception):
    pass


class Download:
    def __init__(
        self, settings: Settings, book: Book, report: Report, ending: Cancellation
    ) -> None:
        self._catalogue, self._book = settings.kiwix_url, book
        self._report, self._ending = report, ending
        self._report_due = 0.0

    def run(self, listing: Listing | None = None, waiting: Callable[[], object] = bool) -> None:
        """Raises SoniaError or CalledOff. Uses no network if the book is there.

        With no `listing`, nobody chose its size, so that is limited. `waiting` is called while
        another instance has the same download.
        """
        try:
            while not self._book.is_there:
                self._book.folder.mkdir(parents=True, exist_ok=True)
                with suppress(Timeout), self._book.lock():
                    if not self._book.is_there:
                        self._fetch(self._edition(listing))
                    return
                waiting()
                self._pause(LOCK_SECONDS)
        except OSError as error:
            cause = error.strerror or error
            text = tr("shelf.cannot_store", path=self._book.folder, cause=cause)
            raise SoniaError(text) from error

    def _pause(self, seconds: float = 0) -> None:
        if self._ending.wait(seconds):
            raise CalledOff

    def _edition(self, chosen: Listing | None) -> Edition:
        listing = chosen or catalogue.find(self._catalogue, self._book.name)
        self._pause()
        edition = catalogue.edition_of(listing)
        if not chosen and edition.size > limits.DEFAULT_LIBRARY_BYTES:
            sizes = {"size": edition.size / 1e6, "limit": limits.DEFAULT_LIBRARY_BYTES / 1e6}
            raise SoniaError(tr("shelf.over_limit", name=self._book.name, **sizes))
        return edition

    def _fetch(self, edition: Edition) -> None:
        path = self._book.draft(edition.sha256)
        for stale in {*self._book.drafts()} - {path}:
            stale.unlink()
        mirrors: Sequence[str] = edition.mirrors
        for _ in range(2):  # the fault may lie in one mirror, or in the part from an earlier run
            self._make_room(edition.size - self._book.partial_bytes())
            with path.open("a+b") as draft:
                used = self._fill(draft, edition, mirrors)
                draft.flush()
                os.fsync(draft.fileno())
                draft.seek(0)
                is_right = hashlib.file_digest(draft, "sha256").hexdigest() == edition.sha256
            if is_right:
                self._book.keep(edition.sha256)
                self._report(edition.size, edition.size)
                return
            path.unlink()
            mirrors = sorted(mirrors, key=used.__contains__)
        raise SoniaError(tr("shelf.corrupt", name=self._book.name))

    def _make_room(self, missing: int) -> None:
        """The conversation and the notes must still fit afterwards."""
        folder, needed = self._book.folder, missing + limits.SPARE_DISK_BYTES
        if missing > 0 and needed > (free := shutil.disk_usage(folder).free):
            sizes = {"needed": needed / 1e6, "free": free / 1e6}
            raise SoniaError(tr("shelf.no_room", name=self._book.name, path=folder, **sizes))

    def _fill(self, draft: BinaryIO, edition: Edition, mirrors: Sequence[str]) -> set[str]:
        """Goes round the mirrors for as long as any brings something, and gives those that did."""
        used, fruitless, turn = set[str](), 0, 0
        while (held := draft.tell()) < edition.size:
            self._pause()
            mirror = mirrors[turn % len(mirrors)]
            cause = self._append(draft, edition.size, mirror)
            turn, fruitless = turn + 1, fruitless + 1
            if draft.tell() > held:
                used.add(mirror)
                fruitless = 0
            elif fruitless == len(mirrors):
                percent = 100 * held // edition.size
                text = tr("shelf.cut", name=self._book.name, percent=percent, cause=cause)
                raise Unavailable(text)
        return used

    def _append(self, draft: BinaryIO, size: int, mirror: str) -> str:
        """Adds to the draft whatever one request brings, and says why that ended."""
        headers = {"Range": f"bytes={draft.tell()}-"}
        try:
            with catalogue.client().stream("GET", mirror, headers=headers) as response:
                if not response.is_success:
                    return f"HTTP {response.status_code}"
                position = _start_of(response, size)
                if position is None or position > draft.tell():
                    return tr("shelf.other_file")
                for block in response.iter_raw():
                    self._pause()
                    # A server that ignores the range first sends what is here already.
                    draft.write(block[draft.tell() - position : size - position])
                    self._tick(draft.tell(), size)
                    if (position := position + len(block)) >= size:
                        break
        except catalogue.NETWORK_FAULTS as error:
            return catalogue.cause_of(error)
        return tr("shelf.ended_early")

    def _tick(self, held: int, size: int) -> None:
        if held < size and time.monotonic() >= self._report_due:
            self._report_due = time.monotonic() + REPORT_SECONDS
            self._report(held, size)


def _start_of(response: httpx2.Response, size: int) -> int | None:
    """Where in the file the body begins, or None if it is of some other file."""
    if response.headers.get("Content-Type", "").startswith("text/html"):
        return None
    if response.status_code != 206:
        return 0 if response.headers.get("Content-Length", str(size)) == str(size) else None
    stated = response.headers.get("Content-Range", "")
    part = re.fullmatch(rf"bytes (\d{{1,15}})-\d+/({size}|\*)", stated)
    return int(part[1]) if part else None
