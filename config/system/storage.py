"""The user's own files: private, versioned, replaced atomically, never overwritten when damaged."""

import glob
import json
import os
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.config.system.salvage import Salvage
from sonia_tui.config.system.sieve import WRONG_SHAPE, Sieve, number_in

DRAFT = ".draft"

Content = TypeVar("Content")
Sift = Callable[[Any, Sieve], Mapping[str, Any]]
"""Gives the fields of a document, with only the entries that can be used."""


def write_private(path: Path, text: str | bytes) -> None:
    """Replace `path` in one step with a file that only its owner can read."""
    target = path.resolve()  # a link into a dotfiles folder stays a link
    try:
        target.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        descriptor, name = tempfile.mkstemp(DRAFT, f".{target.name}.", target.parent)
        try:
            with os.fdopen(descriptor, "wb") as draft:
                draft.write(_encoded(text))
                draft.flush()
                os.fsync(descriptor)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise SoniaError(tr("storage.cannot_write", path=path, cause=error.strerror)) from error


def write_shorter(path: Path, text: str) -> None:
    """As `write_private`, but in place if there is no room for a second file."""
    try:
        write_private(path, text)
    except SoniaError as failure:
        try:
            with path.open("r+b") as file:
                if len(data := _encoded(text)) > os.fstat(file.fileno()).st_size:
                    raise failure
                file.write(data)
                file.truncate()
        except OSError:
            raise failure from None


def erase(path: Path) -> None:
    """Needs no free space. In a folder that cannot be changed, the file is emptied."""
    try:
        path.resolve().unlink(missing_ok=True)
    except OSError:
        try:
            os.truncate(path, 0)
        except OSError as error:
            raise SoniaError(tr("storage.cannot_erase", path=path, cause=error.strerror)) from error


def drafts_of(path: Path, ending: str = "") -> list[Path]:
    """What runs that were killed in `write_private` have left."""
    target = path.resolve()
    return sorted(target.parent.glob(f".{glob.escape(target.name)}.*{ending}"))


def originals_of(path: Path) -> list[Path]:
    """The copies that were kept of it when it was damaged."""
    return sorted(path.parent.glob(f"{path.name}.damaged-*"))


def _encoded(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode(errors="backslashreplace")


class StoredFile:
    """A JSON file in the data folder, whose `v` is the version of its format."""

    def __init__(
        self, path: Path, version: int, warn: Callable[[str], None], writable: bool = True
    ) -> None:
        self.path = path
        self._version = version
        self._warn = warn
        self._writable = writable
        self.is_only_original = False  # it is damaged, and no copy of it could be kept

    def load(
        self, parse: Callable[[Any], Content], sift: Sift | None = None, last: Any = None
    ) -> Content | None:
        """What `parse` makes of the JSON, or None if the file is missing or of no use.

        `parse` rejects a wrong shape with KeyError, TypeError or ValueError. With `sift`, a bad
        entry costs only itself. `last` is the document to go back to if the file is of no use.
        """
        data, sieve = self._read(), Sieve()
        self.is_only_original = False
        if data is None or not (data or last):
            return None
        try:
            document, is_whole = self._document_in(data, sift, may_be_cut=not last)
            document = sift(document, sieve) if sift else document
            content = parse(document)
        except WRONG_SHAPE:
            self._replace(
                last, tr("storage.went_back" if last else "storage.empty", path=self.path)
            )
            return parse(last) if last else None
        if sieve.left_out:
            self._replace(document, tr("storage.left_out", path=self.path, entries=sieve.names()))
        elif not is_whole:
            self._replace(document, tr("storage.mended", path=self.path))
        return content

    def save(self, fields: Mapping[str, object]) -> None:
        if self._writable:
            self.keep_original()
            write_private(self.path, json.dumps({"v": self._version, **fields}, ensure_ascii=False))

    def keep_original(self) -> None:
        """Call it before writing. Raises SoniaError while that would lose a damaged file."""
        if self.is_only_original and (aside := self._copy_aside()):
            self._warn(tr("storage.kept_as", path=self.path, aside=aside))

    def _read(self) -> bytes | None:
        try:
            if self.path.stat().st_size > limits.STORED_FILE_BYTES:
                megabytes = limits.STORED_FILE_BYTES // 10**6
                raise SoniaError(tr("storage.too_large", path=self.path, megabytes=megabytes))
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            cause = error.strerror
            raise SoniaError(tr("storage.cannot_read", path=self.path, cause=cause)) from error

    def _document_in(self, data: bytes, sift: Sift | None, may_be_cut: bool) -> tuple[Any, bool]:
        """And whether it was proper JSON."""
        try:
            document, is_whole = json.loads(data), True
        except (ValueError, RecursionError):
            if not sift or ((salvage := Salvage(data)).is_cut_short and not may_be_cut):
                raise
            document, is_whole = salvage.document, False
        with suppress(AttributeError, TypeError):
            if number_in(document.get("v")) > self._version:
                raise SoniaError(tr("storage.newer", path=self.path, version=document["v"]))
        return document, is_whole

    def _replace(self, document: Any, what_happened: str) -> None:
        """The file is touched only once a copy of it is safe."""
        self.is_only_original, fate = True, tr("storage.left_alone")
        with suppress(SoniaError, OSError):
            if self._writable and (aside := self._copy_aside()):
                fate = tr("storage.kept_as", path=self.path, aside=aside)
                if document:
                    self.save(document)
                else:
                    self.path.unlink()
        self._warn(f"{what_happened} {fate}")

    def _copy_aside(self) -> Path | None:
        aside = None
        if (data := self._read()) is not None:
            names = (self.path.with_name(f"{self.path.name}.damaged-{n}") for n in count(1))
            aside = next(name for name in names if not name.exists() or _holds(name, data))
            write_private(aside, data)
        self.is_only_original = False
        return aside


def _holds(path: Path, data: bytes) -> bool:
    try:
        return path.stat().st_size == len(data) and path.read_bytes() == data
    except OSError:
        return False
