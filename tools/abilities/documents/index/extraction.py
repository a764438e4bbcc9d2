"""Has a child process read one file after another, and starts a new one when it dies."""

import json
import signal
import threading
from dataclasses import replace

from sonia_tui.config.settings import Settings
from sonia_tui.tools.abilities.documents.index.children import Helper
from sonia_tui.tools.abilities.documents.index.chunks import Chunk
from sonia_tui.tools.abilities.documents.index.database import Extract
from sonia_tui.tools.blotting.secrets import without_secrets

_OUT_OF_TIME = (-signal.SIGPROF, -signal.SIGALRM)
_TRIES = 2  # something other than the file may have ended the child


class Extraction:
    """For one thread, but for `end`. Raises OSError if no child can be had."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._lock = settings, threading.Lock()
        self._child: Helper | None = None
        self._has_ended = False

    @property
    def is_started(self) -> bool:
        return self._child is not None

    def of(self, path: str) -> Extract:
        for _ in range(_TRIES):
            child, lines = self.start(), list[str]()
            child.send(path)
            for line in child.lines():
                if not line:
                    return self._extract(lines)
                lines.append(line)
            if self.rest() in _OUT_OF_TIME:
                return Extract(fault="slow")
        return Extract(fault="damaged")

    def start(self) -> Helper:
        with self._lock:
            if self._has_ended:
                raise ChildProcessError
            if self._child:
                return self._child
            child = self._child = Helper("extractor", self._settings)
        if next(child.lines(), None) is None:
            raise ChildProcessError
        return child

    def rest(self) -> int | None:
        """Gives back the child's memory. Returns its exit status."""
        child, self._child = self._child, None
        return child.close() if child else None

    def end(self) -> None:
        with self._lock:
            self._has_ended, child = True, self._child
        if child:
            child.end()

    def _extract(self, lines: list[str]) -> Extract:
        """Her own keys are taken out here, since no child is told them."""
        head = without_secrets(lines[0], self._settings)
        extract, chunks = Extract(**json.loads(head)), []
        for line in lines[1:]:
            given, terms = line.split("\t")
            packed = without_secrets(given, self._settings)
            if (head, packed) != (lines[0], given):
                terms = Chunk.unpacked(packed).terms([extract.title, extract.name])
            chunks.append((packed, terms))
        return replace(extract, chunks=chunks)
