"""The user's own files: private, versioned, replaced atomically, never overwritten when damaged."""

import json
import os
import tempfile
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr

Content = TypeVar("Content")


def write_private(path: Path, text: str) -> None:
    """Replace `path` in one step with a file that only its owner can read."""
    target = path.resolve()  # a link into a dotfiles folder stays a link
    try:
        target.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8", errors="backslashreplace") as draft:
                draft.write(text)
                draft.flush()
                os.fsync(descriptor)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise SoniaError(tr("storage.cannot_write", path=path, cause=error.strerror)) from error


class StoredFile:
    """A JSON file in the data folder, whose `v` is the version of its format."""

    def __init__(
        self, path: Path, version: int, warn: Callable[[str], None], writable: bool = True
    ) -> None:
        self.path = path
        self._version = version
        self._warn = warn
        self._writable = writable

    def load(
        self,
        parse: Callable[[Any], Content],
        rescue: Callable[[bytes], Content | None] | None = None,
    ) -> Content | None:
        """What `parse` makes of the JSON, or None if the file is missing or damaged.

        `parse` rejects a wrong shape with KeyError, TypeError or ValueError. `rescue` gives what
        can be saved of a damaged file.
        """
        data = b""
        try:
            if self.path.stat().st_size > limits.STORED_FILE_BYTES:
                megabytes = limits.STORED_FILE_BYTES // 10**6
                raise SoniaError(tr("storage.too_large", path=self.path, megabytes=megabytes))
            document = json.loads(data := self.path.read_bytes())
            if isinstance(document, dict) and document.get("v", 1) > self._version:
                raise SoniaError(tr("storage.newer", path=self.path, version=document["v"]))
            return parse(document)
        except FileNotFoundError:
            return None
        except OSError as error:
            cause = error.strerror
            raise SoniaError(tr("storage.cannot_read", path=self.path, cause=cause)) from error
        except (KeyError, TypeError, ValueError, RecursionError):
            rescued = rescue(data) if rescue else None
            self._set_aside(is_rescued=rescued is not None)
            return rescued

    def save(self, fields: Mapping[str, object]) -> None:
        if self._writable:
            write_private(self.path, json.dumps({"v": self._version, **fields}, ensure_ascii=False))

    def _set_aside(self, is_rescued: bool = False) -> None:
        if not self._writable:
            self._warn(tr("storage.damaged", path=self.path))
            return
        names = (self.path.with_name(f"{self.path.name}.damaged-{n}") for n in count(1))
        aside = next(name for name in names if not name.exists())
        try:
            self.path.rename(aside)
        except OSError:
            self._writable = False
            self._warn(tr("storage.damaged", path=self.path))
        else:
            key = "storage.rescued" if is_rescued else "storage.set_aside"
            self._warn(tr(key, path=self.path, aside=aside))
