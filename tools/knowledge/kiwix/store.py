"""The ZIM files that she downloads, in the cache folder. Nothing here uses the network.

NAME.zim exists only once it is whole and verified. Beside it, NAME.sha256 marks it as hers to
delete. A download in progress is NAME.CHECKSUM.part, so that two editions are never joined.
"""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sonia_tui.config.settings import Settings, usual_language

if TYPE_CHECKING:
    from filelock import BaseFileLock

PLAIN_NAME = re.compile(r"[a-z0-9][a-z0-9._+-]{0,149}")
_OURS = re.compile(rf"({PLAIN_NAME.pattern})\.(?:sha256|[0-9a-f]{{64}}\.part)")


@dataclass(frozen=True)
class Book:
    """Kiwix's word for one ZIM file in all its dated editions."""

    folder: Path
    name: str  # with its flavour, such as wikipedia_en_top_mini

    @property
    def path(self) -> Path:
        return self.folder / f"{self.name}.zim"

    @property
    def is_there(self) -> bool:
        return os.path.isfile(self.path)  # noqa: PTH113 (never raises)

    @property
    def is_hers(self) -> bool:
        return os.path.isfile(self._receipt)  # noqa: PTH113

    @property
    def _receipt(self) -> Path:
        return self.folder / f"{self.name}.sha256"

    def goes_by(self, name: str) -> bool:
        """With or without its flavour."""
        return name.lower() in (self.name, self.name.rpartition("_")[0])

    def draft(self, sha256: str) -> Path:
        return self.folder / f"{self.name}.{sha256}.part"

    def drafts(self) -> list[Path]:
        return sorted(self.folder.glob(self.draft("?" * 64).name))

    def partial_bytes(self) -> int:
        with suppress(OSError):  # another instance may finish meanwhile
            return sum(draft.stat().st_size for draft in self.drafts())
        return 0

    def lock(self) -> "BaseFileLock":
        """Held by whoever downloads or deletes it."""
        from filelock import FileLock

        return FileLock(self.folder / f"{self.name}.lock", blocking=False)

    def keep(self, sha256: str) -> None:
        """Makes the verified draft the book."""
        self._receipt.write_text(f"{sha256}  {self.path.name}\n")
        self.draft(sha256).replace(self.path)

    def discard(self) -> int:
        """Deletes what she downloaded of it, and gives the bytes freed. Raises OSError."""
        with self.lock():
            files = [*self.drafts(), *([self.path] if self.is_hers and self.is_there else [])]
            freed = sum(file.lstat().st_size for file in files)
            for file in (*files, self._receipt):
                file.unlink(missing_ok=True)
        return freed


def book_named(settings: Settings, name: str) -> Book:
    return Book(settings.cache_dir / "library", name)


def default_book(settings: Settings, language: str = "") -> Book:
    """The opening section and infobox of Wikipedia's 50,000 best articles."""
    return book_named(settings, f"wikipedia_{language or usual_language(settings)}_top_mini")


def downloads(settings: Settings) -> list[Book]:
    """All that she has downloaded, wholly or in part."""
    try:
        files = [*default_book(settings).folder.iterdir()]
    except OSError:
        return []
    names = {ours[1] for file in files if (ours := _OURS.fullmatch(file.name))}
    books = (book_named(settings, name) for name in sorted(names))
    return [book for book in books if book.is_there or book.drafts()]
