"""What a confined command may not read, and the search for it."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from sonia_tui.tools.blotting.files import has_sensitive_name, real
from sonia_tui.tools.shell.policy.paths import FILES_EXAMINED

_NAMES_PER_SEARCH = 2_000  # after which it goes into no further folder
_SYSTEM_FOLDERS = ("/etc", "/etc/ssh", "/etc/ssl", "/run")
# A walk of the whole home would be slow, and macOS would ask the user about each private folder.
_HOME_FOLDERS = (
    ".", ".[!.]*/", ".config/*/", ".local/share", ".local/share/fish", ".cache/huggingface",
    "Library", "Library/Application Support", "Library/Application Support/Claude",
)  # fmt: skip
_NOT_SEARCHED = {".git", ".venv", "venv", "node_modules", "__pycache__"}
_OF_THE_KERNEL = re.compile(r"/(proc|sys|dev(?!/shm/))(/|$)")


@dataclass(frozen=True)
class Walls:
    """All paths are real ones."""

    hidden: frozenset[Path]  # files, and folders with all that is in them
    readable: frozenset[Path] = frozenset()  # files that stay so, though they are among those


def walls_around(folders: Sequence[Path], own: Iterable[Path], needed: Iterable[str]) -> Walls:
    """Hides `own`, and what is sensitive in the usual places and near `folders`."""
    home, starts = real(Path.home()), [real(folder) for folder in folders]
    places = {real(Path(folder)) for folder in _SYSTEM_FOLDERS}
    places.update(parent for start in starts for parent in start.parents)
    for pattern in _HOME_FOLDERS:
        with suppress(OSError):
            places.update(home.glob(pattern) if "*" in pattern else [home / pattern])
    entries = [*(entry for place in places for entry in _entries(place)), *_below(starts, home)]
    found = [Path(entry.path) for entry in entries if has_sensitive_name(entry.path)]
    # A history is often a link to /dev/null, and a link to / would swallow all the others.
    targets = (path for path in map(real, [*found, *own]) if path.name)
    hidden = {path for path in targets if not _OF_THE_KERNEL.match(str(path))}
    hidden = {path for path in hidden if hidden.isdisjoint(path.parents) and os.path.lexists(path)}
    beginnings = tuple(f"{path}/" for path in hidden)
    within = (Path(file) for file in needed if f"{file}/".startswith(beginnings))
    readable = (file for file in within if real(file) == file and os.path.isfile(file))  # noqa: PTH113
    return Walls(frozenset(hidden), frozenset(readable))


def _below(starts: Sequence[Path], home: Path) -> Iterator[os.DirEntry[str]]:
    """The nearest first."""
    pending, left = deque(dict.fromkeys(starts)), _NAMES_PER_SEARCH
    while pending and left > 0:
        folder = pending.popleft()
        entries = _entries(folder)
        left -= len(entries)
        yield from entries
        if not home.is_relative_to(folder):
            inner = (each for each in entries if each.is_dir(follow_symlinks=False))
            pending += [Path(each.path) for each in inner if each.name not in _NOT_SEARCHED]


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    if not _OF_THE_KERNEL.match(str(folder)):
        with suppress(OSError), os.scandir(folder) as entries:
            return list(islice(entries, FILES_EXAMINED))
    return []
