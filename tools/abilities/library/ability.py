"""The ZIM files of the library, as a source of answers."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sonia_tui.config.languages import Language, language_data
from sonia_tui.config.safe_text import exact, quoted
from sonia_tui.config.strings import tr
from sonia_tui.tools.events import Notice
from sonia_tui.tools.knowledge.shelf import shelf_of
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.sources import Document, Query

if TYPE_CHECKING:
    from sonia_tui.tools.abilities.library.zim import Zim


class Library(ToolProvider):
    tier = Tier.EVERYDAY

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._lock = threading.Lock()
        self._opened: dict[Path, tuple[object, Zim | None]] = {}  # each with the file's state then
        self._warned: set[Path] = set()

    @property
    def is_on(self) -> bool:
        return bool(shelf_of(self.context.settings).archives)

    @property
    def needs_a_model(self) -> bool:
        return False

    def warm_up(self) -> None:
        self._archives()

    def search(self, query: Query) -> Sequence[Document]:
        found = list[Document]()
        for path, archive in {} if query.is_personal else self._archives().items():
            try:
                found += archive.search(query) if _is_in(archive, query.language) else ()
            except (RuntimeError, KeyError, UnicodeError) as error:  # its other parts may be sound
                self._warn(path, "damaged", error)
        return found

    def _archives(self) -> "dict[Path, Zim]":
        with self._lock:
            paths = shelf_of(self.context.settings).archives
            self._opened = {path: self._open(path) for path in paths}
            return {path: archive for path, (_, archive) in self._opened.items() if archive}

    def _open(self, path: Path) -> "tuple[object, Zim | None]":
        from sonia_tui.tools.abilities.library.zim import Zim  # libzim would delay Ready

        try:
            status = path.stat()
        except OSError as error:
            self._warn(path, "missing", error.strerror)
            return None, None
        state = (status.st_size, status.st_mtime_ns, status.st_ino)
        if path in self._opened and self._opened[path][0] == state:
            return self._opened[path]
        try:
            return state, Zim(path)
        except (RuntimeError, KeyError, UnicodeError) as error:
            self._warn(path, "damaged", error)
            return state, None

    def _warn(self, path: Path, key: str, cause: object) -> None:
        if path not in self._warned:
            self._warned.add(path)
            text = tr(f"library.{key}", path=exact(str(path)), cause=quoted(str(cause)))
            self.context.emit(Notice("warning", text))


def _is_in(archive: "Zim", language: Language) -> bool:
    """She could not read out an article in another language than the question's."""
    own = {language, language_data(language, "language")["three_letters"], "mul"}
    return not archive.languages or bool(own.intersection(archive.languages))
