"""What the setting `library` stands for: ZIM files, and folders of documents."""

import os
from dataclasses import dataclass
from pathlib import Path

from sonia_tui.config.settings import Settings
from sonia_tui.config.settings.places import WIKIPEDIA, in_use
from sonia_tui.tools.knowledge.kiwix.store import default_book


@dataclass(frozen=True)
class Shelf:
    archives: tuple[Path, ...] = ()  # ZIM files
    documents: tuple[Path, ...] = ()  # folders, and single files


def shelf_of(settings: Settings) -> Shelf:
    """Quick enough to ask at each question, so a file counts as soon as it is there.

    What the user named is given even if it is missing, for its reader to warn about.
    """
    archives, documents = [], []
    for place in in_use("library", settings.library):
        path = Path(place)
        if place == WIKIPEDIA:
            book = default_book(settings)
            archives += [book.path] if book.is_there else []
        elif is_archive(path):
            archives.append(path)
        else:
            archives += archives_in(path)
            documents.append(path)
    return Shelf(tuple(dict.fromkeys(archives)), tuple(documents))


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zim" and not os.path.isdir(path)  # noqa: PTH112 (never raises)


def archives_in(folder: Path) -> list[Path]:
    try:
        names = os.listdir(folder)  # noqa: PTH208 (a Path for each of 10,000 documents is slow)
    except OSError:
        return []
    wanted = (name for name in names if name.lower().endswith(".zim") and name[0] != ".")
    return [folder / name for name in sorted(wanted) if is_archive(folder / name)]
