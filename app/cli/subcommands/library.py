"""`sonia-tui library list|add|remove`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from filelock import Timeout

from sonia_tui.app.cli.subcommands.library_report import (
    Finding,
    finding_on,
    findings,
    unused_downloads,
)
from sonia_tui.app.console.printing import PlainLog, say
from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.languages import LANGUAGES
from sonia_tui.config.safe_text import exact
from sonia_tui.config.settings import Settings
from sonia_tui.config.settings.loading import (
    LoadedSettings,
    change_settings,
    save_settings,
    saved_setting,
)
from sonia_tui.config.settings.paths import config_file
from sonia_tui.config.settings.places import WIKIPEDIA, in_use, masked, with_place, without_place
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Loading
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.knowledge.kiwix import catalogue
from sonia_tui.tools.knowledge.kiwix.download import Download
from sonia_tui.tools.knowledge.kiwix.store import (
    PLAIN_NAME,
    Book,
    book_named,
    default_book,
    downloads,
)
from sonia_tui.tools.knowledge.shelf import shelf_of


def run(loaded: LoadedSettings, action: str, places: Sequence[str]) -> int:
    settings, source = loaded.settings, loaded.sources["library"]
    if not all(map(str.strip, places)):
        raise UsageError(tr("shelf.usage"))
    is_overridden = source != saved_setting("library")[1]
    status = _list(settings) if action == "list" else 0
    for place in places:
        (_add if action == "add" else _remove)(settings, place)
    if places:
        say(tr("shelf.saved", path=exact(str(config_file()))))
    if is_overridden:
        say(tr("shelf.overridden", source=source))
    return status


def _list(settings: Settings) -> int:
    found = [*findings(settings)]
    if not found:
        say(tr("shelf.empty"))
    for finding in (*found, *unused_downloads(settings)):
        _show(finding)
    return int(any(finding.mark == "✗" for finding in found))


def _add(settings: Settings, given: str) -> None:
    place = _placed(settings, given)
    if place == WIKIPEDIA:
        _save(with_place("library", _saved(), place))  # offline, the app fetches it later
        _download(settings, default_book(settings))
    elif _is_catalogue_name(given):
        place = str(_fetched(settings, given.lower()).path)
    elif not in_use("library", (place,)):
        raise UsageError(tr("shelf.usage"))
    found = [*findings(replace(settings, library=(place,)))]
    if found[0].mark == "✗":
        raise UsageError(tr("shelf.not_added", place=found[0].place, cause=found[0].text))
    if any("\ud800" <= char <= "\udfff" for char in place):  # TOML could not be read back
        raise UsageError(tr("shelf.not_added", place=exact(place), cause=tr("shelf.not_utf8")))
    _save(with_place("library", _saved(), place))
    for finding in found:
        _show(finding)


def _is_catalogue_name(given: str) -> bool:
    """Each of Kiwix's has an underscore, so most mistyped paths are never sent there."""
    is_plain = PLAIN_NAME.fullmatch(given.lower()) and not given.lower().endswith(".zim")
    return bool(is_plain) and "_" in given and not os.path.lexists(given)


def _fetched(settings: Settings, name: str) -> Book:
    listing, book = None, book_named(settings, name)
    if not _is_sound(book):
        listing = catalogue.find(settings.kiwix_url, name)
        book = book_named(settings, listing.name)
    _download(settings, book, listing)
    return book


def _is_sound(book: Book) -> bool:
    return finding_on(str(book.path)).mark == "✓"


def _download(settings: Settings, book: Book, listing: catalogue.Listing | None = None) -> None:
    if book.is_hers and not _is_sound(book):
        _discard(book)
    log = PlainLog()

    def report(done: int, size: int) -> None:
        log.tell_progress(Loading("library", book.name, "downloading", done, size))

    waiting = cache(lambda: say(tr("shelf.waiting", name=book.name)))
    Download(settings, book, report, Cancellation()).run(listing, waiting)


def _remove(settings: Settings, given: str) -> None:
    saved, hers = _saved(), downloads(settings)
    place = _meant(replace(settings, library=saved), given, hers)
    if place in in_use("library", saved):
        _save(saved := without_place("library", saved, place))
        say(tr("shelf.removed", place=exact(masked(place))))
    still_used = shelf_of(replace(settings, library=saved)).archives
    for book in hers:
        is_meant = book in _defaults(settings) if place == WIKIPEDIA else str(book.path) == place
        if is_meant and book.path not in still_used:
            _discard(book)


def _meant(settings: Settings, given: str, hers: Sequence[Book]) -> str:
    """An entry of the setting or a download of hers, by its path or else by its name."""
    place, listed = _placed(settings, given), in_use("library", settings.library)
    if place in listed or (place == WIKIPEDIA and {*hers} & _defaults(settings)):
        return place
    known = {*listed, *(str(book.path) for book in hers)} - {WIKIPEDIA}
    named = {each for each in known if os.path.realpath(each) == os.path.realpath(place)}
    if not named and place != WIKIPEDIA:
        named = {each for each in known if Path(each).name == given.rstrip("/")}
        named |= {str(book.path) for book in hers if book.goes_by(given)}
    if len(named) > 1:
        raise UsageError(tr("shelf.which", places=exact(", ".join(map(masked, sorted(named))))))
    if not named and Path(place) in shelf_of(settings).archives:
        raise UsageError(tr("shelf.in_folder", place=exact(place)))
    if not named:
        raise UsageError(tr("shelf.not_in_library", place=exact(masked(given))))
    is_default = named - {*listed} == {str(default_book(settings).path)}
    return WIKIPEDIA if is_default and WIKIPEDIA in listed else named.pop()


def _defaults(settings: Settings) -> set[Book]:
    return {default_book(settings, language) for language in LANGUAGES}


def _discard(book: Book) -> None:
    try:
        if freed := book.discard():
            say(tr("shelf.deleted", name=book.name, size=freed / 1e6))
    except Timeout:
        raise SoniaError(tr("shelf.busy", name=book.name)) from None
    except OSError as error:
        raise SoniaError(tr("storage.cannot_erase", path=book.path, cause=error.strerror)) from None


def _placed(settings: Settings, given: str) -> str:
    """As the setting would hold it."""
    return change_settings(settings, {"library": (given,)}).library[0]


def _saved() -> tuple[str, ...]:
    """Read afresh, since a download may take hours."""
    return tuple(saved_setting("library")[0])


def _save(places: tuple[str, ...]) -> None:
    save_settings({"library": places})


def _show(finding: Finding) -> None:
    say(f"{finding.mark} {finding.place}\n    {finding.text}")
