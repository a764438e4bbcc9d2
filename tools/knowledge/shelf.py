"""What the setting `library` stands for: ZIM files, and folders of documents."""

from dataclasses import dataclass
from pathlib import Path

from sonia_tui.config.catalogue import is_off
from sonia_tui.config.settings import Settings


@dataclass(frozen=True)
class Shelf:
    archives: tuple[Path, ...] = ()  # ZIM files
    documents: tuple[Path, ...] = ()  # folders, and single files


def shelf_of(settings: Settings) -> Shelf:
    """Quick enough to ask at each question, so a file counts as soon as it is there."""
    paths = [Path(each) for each in settings.library if not is_off(each)]
    archives = [path for path in paths if path.suffix.lower() == ".zim"]
    return Shelf(tuple(archives), tuple(path for path in paths if path not in archives))
