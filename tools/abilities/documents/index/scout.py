"""The child process that lists the documents and watches them.

Each line that it prints has the `stamps` that changed, by path: an empty one is of a file that is
gone. A line with `faults` ends a whole listing. It prints a few times a second, and so ends with
the app.
"""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from sonia_tui.config import limits
from sonia_tui.tools.abilities.documents.index.children import NICENESS
from sonia_tui.tools.abilities.documents.index.tree import Tree, stamp_of
from sonia_tui.tools.abilities.documents.kinds import kind_of
from sonia_tui.tools.blotting.files import real

_BATCH = 250
_TICK_MS, _GATHER_MS, _QUIET_MS = 300, 200, 50
_RELIST_SECONDS = 300  # a network drive reports no changes
_UNWATCHED_SECONDS = 5


class Scout:
    def __init__(self, places: Sequence[str], own: Sequence[str]) -> None:
        self._places, self._own = places, own
        self._stamps: dict[str, str] = {}
        self._list()

    def follow(self) -> None:
        while True:
            watched, is_first = self._identities, True
            for paths in _changes(self._tree.tops):
                is_due = time.monotonic() > self._listed_at + _RELIST_SECONDS
                # The first listing was made before the watch began.
                if is_first or is_due or not self._is_as_listed() or not self._update(paths):
                    self._list()
                is_first = False
                if self._identities != watched:
                    break
            else:
                self._list()

    def _list(self) -> None:
        tree = self._tree = Tree(self._places, self._own)
        paths, seen = tree.walk(), set[str]()
        while batch := list(islice(paths, min(_BATCH, limits.DOCUMENTS - len(seen)))):
            seen.update(batch)
            self._report({path: stamp_of(path) for path in batch})
        if beyond := next(paths, None):
            tree.faults[str(Path(beyond).parent)] = "crowded"
        self._report(dict.fromkeys(self._stamps.keys() - seen, ""))
        self._identities, self._listed_at = self._identify(), time.monotonic()
        print(json.dumps({"stamps": {}, "faults": tree.faults}), flush=True)

    def _is_as_listed(self) -> bool:
        return self._identify() == self._identities

    def _identify(self) -> list[tuple[str, int, int]]:
        """A folder may appear, vanish or be replaced, of which no watch inside it tells."""
        found = []
        for path in (*self._places, *self._tree.tops):
            with suppress(OSError):
                status = Path(path).stat()
                found.append((path, status.st_dev, status.st_ino))
        return found

    def _update(self, paths: Iterable[str]) -> bool:
        """False if more has changed than some files."""
        tree, files = self._tree, list(self._tree.singles)
        for reported in map(Path, paths):
            folder = real(reported.parent)
            path = str(folder / reported.name)
            if path in tree.folders or path in tree.links:
                return False
            if str(folder) in tree.folders and tree.admits(path):
                if os.path.isdir(path) or os.path.islink(path):  # noqa: PTH112, PTH114
                    return False
                files += [path] if kind_of(path) else []
        self._report({path: stamp_of(path) for path in files})
        return len(self._stamps) <= limits.DOCUMENTS

    def _report(self, stamps: dict[str, str]) -> None:
        changed = {path: new for path, new in stamps.items() if new != self._stamps.get(path, "")}
        for path, stamp in changed.items():
            if stamp:
                self._stamps[path] = stamp
            else:
                del self._stamps[path]
        print(json.dumps({"stamps": changed}), flush=True)


def _changes(folders: Sequence[str]) -> Iterator[list[str]]:
    """The paths that changed, at each tick. It ends after a while if they cannot be watched."""
    from watchfiles import watch

    with suppress(OSError, RuntimeError):
        for changes in watch(
            *folders, watch_filter=None, debounce=_GATHER_MS, step=_QUIET_MS,
            rust_timeout=_TICK_MS, yield_on_timeout=True, ignore_permission_denied=True,
            force_polling=False, debug=False,
        ):  # fmt: skip
            yield [path for _, path in changes]
    for _ in range(_UNWATCHED_SECONDS * 1000 // _TICK_MS):
        time.sleep(_TICK_MS / 1000)
        print(json.dumps({"stamps": {}}), flush=True)


if __name__ == "__main__":
    scout = Scout(**json.loads(sys.stdin.readline()))
    os.nice(NICENESS)  # only now, since a question may be waiting for the first listing
    scout.follow()
