"""What is in the library and in what state, for `library list` and `doctor`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import exact, quoted
from sonia_tui.config.settings import Settings
from sonia_tui.config.settings.places import WIKIPEDIA, in_use, masked
from sonia_tui.config.strings import tr
from sonia_tui.tools.knowledge.kiwix.store import Book, default_book, downloads
from sonia_tui.tools.knowledge.shelf import archives_in, is_archive, shelf_of


class Finding(NamedTuple):
    mark: Literal["✓", "!", "✗", "–"]  # usable, still to come, faulty, not in use
    place: str
    text: str


def findings(settings: Settings) -> Iterator[Finding]:
    for place in in_use("library", settings.library):
        if place == WIKIPEDIA:
            yield _default(default_book(settings))
        else:
            yield finding_on(place)
            yield from (finding_on(str(path)) for path in archives_in(Path(place)))


def unused_downloads(settings: Settings) -> Iterator[Finding]:
    used = {*shelf_of(settings).archives}
    if WIKIPEDIA in in_use("library", settings.library):
        used.add(default_book(settings).path)
    for book in downloads(settings):
        if book.path not in used and book.is_there:
            yield Finding("–", book.name, tr("shelf.unused", size=_size(book.path.stat().st_size)))
        elif book.path not in used:
            yield Finding("–", book.name, tr("shelf.unfinished", size=_size(book.partial_bytes())))


def finding_on(place: str) -> Finding:
    try:
        return Finding("✓", exact(place), _described(place))
    except SoniaError as error:
        return Finding("✗", exact(masked(place)), str(error))


def _default(book: Book) -> Finding:
    if not book.is_there:
        held = book.partial_bytes()
        text = tr("shelf.partly_here", size=_size(held)) if held else tr("shelf.not_here")
        return Finding("!", WIKIPEDIA, text)
    mark, path, text = finding_on(str(book.path))
    return Finding(mark, f"{WIKIPEDIA} ({path})", text)


def _described(place: str) -> str:
    """Raises SoniaError."""
    path = Path(place)
    if "://" in place:
        raise SoniaError(tr("shelf.is_address"))
    try:
        if path.is_dir():
            os.scandir(path).close()
            return tr("shelf.folder")
        os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
        if not path.is_file():
            raise SoniaError(tr("shelf.not_a_file"))
    except OSError as error:
        raise SoniaError(tr("shelf.cannot_open", cause=error.strerror)) from error
    return _archive(path) if is_archive(path) else tr("shelf.document")


def _archive(path: Path) -> str:
    from libzim.reader import Archive

    try:
        archive = Archive(path)
        title, language, date, counter = (
            archive.get_metadata(key).decode(errors="replace")
            if key in archive.metadata_keys
            else ""
            for key in ("Title", "Language", "Date", "Counter")
        )
        # libzim's own count includes the redirects.
        pages = sum(map(int, re.findall(r"(?:^|;)text/html[^=]*=(\d{1,12})", counter)))
        articles = tr("shelf.articles", count=pages or archive.article_count)
        lack = "" if archive.has_fulltext_index else tr("shelf.no_index")
    except (RuntimeError, ValueError, LookupError, OSError, MemoryError) as error:
        raise SoniaError(tr("shelf.damaged", cause=quoted(str(error)))) from error
    facts = (quoted(title), quoted(language), articles, _size(archive.filesize), quoted(date), lack)
    return " · ".join(filter(None, facts))


def _size(count: int) -> str:
    return f"{max(count / 1e6, 1):.0f} MB"
