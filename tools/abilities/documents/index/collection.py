"""The user's documents as the ability sees them, through changes of the setting and faults."""

import sqlite3
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.config.system import log
from sonia_tui.tools.abilities.documents.faults import Fault, warning_of
from sonia_tui.tools.abilities.documents.index.database import Database, Hit
from sonia_tui.tools.abilities.documents.index.keeper import Keeper
from sonia_tui.tools.abilities.documents.index.location import Location, in_memory, index_file
from sonia_tui.tools.abilities.documents.index.ranking import named_by, ranked
from sonia_tui.tools.abilities.documents.index.tree import stamp_of
from sonia_tui.tools.events import Emit, Notice

WAIT_SECONDS = 5.0  # for the first indexing, by all questions together
_CLOSING_SECONDS = 0.6
_RESTARTS = 3
_MOST_NAMED = 500


class Collection:
    """Starts on a thread of its own. `places` is empty to do no more than erase the index."""

    def __init__(
        self, places: Sequence[str], settings: Settings, emit: Emit, earlier: "Collection | None"
    ) -> None:
        self.places, self._settings, self._emit = places, settings, emit
        self._changed = threading.Condition()
        self._keeper: Keeper | None = None
        self._is_over = False
        self._patience = WAIT_SECONDS
        self._told: Mapping[str, Fault] = earlier.told if earlier else {}
        self._thread = threading.Thread(
            target=self._run, args=([earlier],), name="documents", daemon=True
        )
        self._thread.start()

    @property
    def told(self) -> Mapping[str, Fault]:
        """The places of which the user was warned."""
        return self._told

    @property
    def is_complete(self) -> bool:
        return self._is_over or bool(self._keeper and self._keeper.is_complete)

    @property
    def has_files(self) -> bool:
        return bool((keeper := self._keeper) and keeper.found)

    def search(self, terms: Sequence[str], most: int) -> list[Hit]:
        """A file that has changed since it was read gives nothing until it is read again."""

        def best(database: Database) -> list[Hit]:
            return [hit for hit in ranked(database, terms) if hit.stamp == stamp_of(hit.path)]

        return self._ask(best, most)

    def named(self, words: Sequence[str]) -> list[Hit]:
        return self._ask(lambda database: named_by(database, words, _MOST_NAMED) if words else [])

    def whole(self, path: str) -> list[Hit]:
        return self._ask(lambda database: database.whole(path))

    def close(self, seconds: float | None = _CLOSING_SECONDS) -> None:
        with self._changed:
            self._is_over, keeper = True, self._keeper
            self._changed.notify_all()
        if keeper:
            keeper.stop()
        self._thread.join(seconds)

    def _ask(self, ask: Callable[[Database], list[Hit]], most: int | None = None) -> list[Hit]:
        for _ in range(2):
            if not (keeper := self._waited_for()):
                break
            try:
                hits = [hit for hit in ask(keeper.database) if hit.path in keeper.found][:most]
                return [hit for hit in hits if hit.chunk.blocks]
            except sqlite3.Error as error:
                self._set(None, instead_of=keeper)
                keeper.stop(error)
        return []

    def _waited_for(self) -> Keeper | None:
        def will_do() -> bool:
            return self.is_complete or bool(self._keeper and self._keeper.is_far_behind)

        with self._changed:
            began = time.monotonic()
            if not will_do():
                self._changed.wait_for(will_do, self._patience)
                self._patience = max(0, self._patience - (time.monotonic() - began))
            return None if self._is_over else self._keeper

    def _run(self, earlier: "list[Collection | None]") -> None:
        if last := earlier.pop():  # and so let go of
            last.close(None)
        location = Location(self._settings)
        try:
            if self.places:
                self._keep_anyhow(location)
            else:
                location.erase()
        except Exception as error:
            self._emit(
                Notice("warning", log.unexpected("documents", error, tr("documents.stopped")))
            )
        finally:
            location.release()
            self._is_over = True
            self._wake()

    def _keep_anyhow(self, location: Location) -> None:
        """A damaged index is made again. If that fails too, the disk is at fault."""
        for is_last in (False, True):
            try:
                return self._keep(location.connect)
            except (sqlite3.Error, OSError) as error:
                if isinstance(error, ChildProcessError):
                    raise
                log.failure("the index of documents", error)
                location.erase()
                if is_last:
                    path = index_file(self._settings).parent
                    self._emit(Notice("warning", tr("documents.in_memory", path=path)))
        return self._keep(in_memory)

    def _keep(self, connect: Callable[[], sqlite3.Connection]) -> None:
        with closing(Database(connect())) as database:
            for restarts_left in reversed(range(_RESTARTS + 1)):
                keeper = Keeper(database, self.places, self._settings, self._warn, self._wake)
                self._set(keeper, instead_of=None)
                if self._is_over:
                    keeper.stop()
                try:
                    keeper.run()
                    return
                except ChildProcessError:
                    if not restarts_left:
                        raise
                finally:
                    self._set(None, instead_of=keeper)

    def _set(self, keeper: Keeper | None, instead_of: Keeper | None) -> None:
        with self._changed:
            if self._keeper is instead_of:
                self._keeper = keeper

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _warn(self, files: Mapping[str, Fault], places: Mapping[str, Fault]) -> None:
        new = {place: fault for place, fault in places.items() if self._told.get(place) != fault}
        self._told = places
        if files or new:
            self._emit(Notice("warning", warning_of({**files, **new})))
