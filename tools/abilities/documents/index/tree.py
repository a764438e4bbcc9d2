"""Which files in the user's folders are documents. Each is known by its real path."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

from sonia_tui.tools.abilities.documents.faults import Fault
from sonia_tui.tools.abilities.documents.kinds import kind_of
from sonia_tui.tools.blotting.files import has_sensitive_name, real

# Hidden, an editor's lock, or what programs keep for themselves.
_SKIPPED = re.compile(
    r"\..*|~\$.*|node_modules|bower_components|(site|dist)-packages|venv|__pycache__|__MACOSX"
    r"|.*\.(app|(egg|dist)-info)|\$RECYCLE\.BIN|System Volume Information|lost\+found|@eaDir",
    re.IGNORECASE | re.DOTALL,
)


def stamp_of(path: str) -> str:
    """Changes when the file or its permissions do. Empty for all but a plain file."""
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    is_shown = not getattr(status, "st_flags", 0) & stat.UF_HIDDEN
    stamp = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
    return stamp if stat.S_ISREG(status.st_mode) and is_shown else ""


class Tree:
    """What one walk finds. `own` are her settings, and the files of keys that she was given."""

    def __init__(self, places: Sequence[str], own: Sequence[str]) -> None:
        self._places, self._own = places, tuple(f"{each}/" for each in own)
        self.tops: list[str] = []  # the folders that were named, and those that links lead to
        self.singles: list[str] = []  # the same for files
        self.folders: set[str] = set()
        self.links: set[str] = set()
        self.faults: dict[str, Fault] = {}

    def walk(self) -> Iterator[str]:
        for place in self._places:
            target = real(Path(place))
            if self._is_sensitive(place) or self._is_sensitive(str(target)):
                self.faults[place] = "sensitive"
            elif not os.access(target, os.F_OK):
                self.faults[place] = "missing"
            elif not (target.is_dir() or kind_of(target.name)):
                self.faults[place] = "unknown"
            elif target.is_dir() and not os.access(target, os.R_OK | os.X_OK):
                self.faults[place] = "forbidden"
            else:
                yield from self._under(target)

    def admits(self, path: str) -> bool:
        """For a file or folder in one of `folders`."""
        return not (_SKIPPED.fullmatch(path.rpartition("/")[2]) or self._is_sensitive(path))

    def _is_sensitive(self, path: str) -> bool:
        return has_sensitive_name(path) or f"{path}/".startswith(self._own)

    def _under(self, place: Path) -> Iterator[str]:
        tops = [str(place)]
        for top in tops:
            if not os.path.isdir(top):  # noqa: PTH112  (pathlib raises where it may not look)
                self.singles += [top] if kind_of(top) else []
                yield from [top] if kind_of(top) else []
                continue
            self.tops += [] if top in self.folders else [top]
            for entry in self._entries(top):
                if entry.is_symlink():
                    self.links.add(entry.path)
                    target = real(Path(entry.path))
                    tops += [str(target)] if self._may_follow(target, place) else []
                elif kind_of(entry.name):
                    yield entry.path

    def _entries(self, top: str) -> Iterator[os.DirEntry[str]]:
        """The files and links under it."""
        pending = [top]
        while pending:
            if (folder := pending.pop()) in self.folders:
                continue
            self.folders.add(folder)
            try:
                with os.scandir(folder) as listing:
                    entries = list(listing)
                if folder != top and getattr(os.lstat(folder), "st_flags", 0) & stat.UF_HIDDEN:
                    continue
            except OSError:
                continue
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                if (is_folder or entry.is_symlink() or kind_of(entry.name)) and self.admits(
                    entry.path
                ):
                    pending += [entry.path] if is_folder else []
                    yield from [] if is_folder else [entry]

    def _may_follow(self, target: Path, place: Path) -> bool:
        """Not upwards, where a link would bring in far more than was named."""
        if place.is_relative_to(target) or target.is_relative_to(place):
            return False
        way = target.relative_to(os.path.commonpath([target, place])).parts
        return not (any(map(_SKIPPED.fullmatch, way)) or self._is_sensitive(str(target)))
