"""A stored file that the user may also edit while the app runs."""

import json
import stat
import threading
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from sonia_tui.config.settings import Settings
from sonia_tui.config.system.storage import Sift, StoredFile
from sonia_tui.tools.events import Emit, Notice

Content = TypeVar("Content")


class Store(Generic[Content]):
    """Private, versioned and replaced in one step. With --no-persist, writes stay in memory.

    `parse` is given the JSON, and rejects a wrong shape with KeyError, TypeError or ValueError.
    With `sift`, it is given only the entries that can be used.
    """

    def __init__(
        self, settings: Settings, emit: Emit, name: str, parse: Callable[[Any], Content],
        version: int = 1, sift: Sift | None = None,
    ) -> None:  # fmt: skip
        self.persists = settings.chat_persist
        self.path = settings.data_dir / f"{name}.json"
        self._file = StoredFile(
            self.path, version, lambda text: emit(Notice("warning", text)), self.persists
        )
        self._parse, self._sift = parse, sift
        self._lock = threading.RLock()
        self._document: Any = None
        self._content: Content | None = None
        self._seen: tuple[int, ...] | None = None
        self._was_written = False

    def read(self) -> Content | None:
        """What the file holds now: the same object until it changes. None if there is none."""
        with self._lock:
            stamp = self._stamp()
            if stamp != self._seen and (self.persists or not self._was_written):
                loaded = None
                if stamp is not None:
                    last = self._document if isinstance(self._document, dict) else None
                    loaded = self._file.load(self._with_content, self._sift, last)
                if loaded or stamp is None:
                    self._document, self._content = loaded or (None, None)
                self._seen = stamp if loaded else self._stamp()
            return self._content

    def write(self, fields: Mapping[str, object]) -> Content:
        """Raises SoniaError, and then nothing has changed."""
        with self._lock:
            self._file.save(fields)
            self._document, self._was_written = json.loads(json.dumps(fields)), True
            self._content, self._seen = self._parse(self._document), self._stamp()
            return self._content

    def _with_content(self, document: Any) -> tuple[Any, Content]:
        return document, self._parse(document)

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            status = self._file.path.stat()
        except FileNotFoundError:
            return None
        except OSError:
            return ()  # loading names the cause
        if stat.S_ISDIR(status.st_mode):
            return None  # saving names the cause
        return status.st_mtime_ns, status.st_size, status.st_ino
