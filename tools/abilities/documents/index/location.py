"""Where the index is kept: in the cache folder for one instance, and in memory for any other."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sonia_tui.config.settings import Settings

VERSION = 1  # raise it when the tables change, or what is made of a file
_BUSY_SECONDS = 3


def index_file(settings: Settings) -> Path:
    return settings.cache_dir / "documents" / "index.sqlite"


class Location:
    """Instances may have different folders, so only the first one writes the file."""

    def __init__(self, settings: Settings) -> None:
        self._path, self._persists = index_file(settings).absolute(), settings.chat_persist
        self._lock = FileLock(self._path.with_suffix(".lock"), mode=0o600, thread_local=False)

    def connect(self) -> sqlite3.Connection:
        """Raises OSError or sqlite3.Error."""
        if not self._persists:
            return in_memory()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.parent.chmod(0o700)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            return self._copy()
        self._path.touch(0o600)
        return sqlite3.connect(self._path, _BUSY_SECONDS, check_same_thread=False)

    def erase(self) -> None:
        """Unless another instance is using it."""
        if self._persists and self._path.exists():
            with suppress(OSError), self._lock.acquire(blocking=False):
                for path in self._path.parent.glob(f"{self._path.name}*"):
                    path.unlink()

    def release(self) -> None:
        self._lock.release(force=True)

    def _copy(self) -> sqlite3.Connection:
        """Of the other instance's, which spares reading the same files again."""
        copy, address = in_memory(), f"{self._path.as_uri()}?mode=ro"
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(address, _BUSY_SECONDS, uri=True)) as source,
        ):
            source.execute("BEGIN")  # or the backup would wait for ever on a busy file
            if source.execute("PRAGMA user_version").fetchone() == (VERSION,):
                source.backup(copy)
        return copy


def in_memory() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", check_same_thread=False)
