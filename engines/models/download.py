"""A model's files, from wherever they are."""

from collections.abc import Sequence
from pathlib import Path

from sonia_tui.config.catalogue import IN_PACKAGE
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Emit, Loading
from sonia_tui.engines.models import cache


def download(
    repo_or_folder: str, files: Sequence[str], role: str, emit: Emit, name: str = ""
) -> Path:
    """The folder that holds `files`, each a name or a glob that must match something.

    Touches no network if they are cached. Progress is reported under `name`, or the hub id.
    """
    if folder := cache.cached(repo_or_folder, files):
        return folder
    if not cache.is_on_hub(repo_or_folder):
        raise not_on_disk(repo_or_folder, files)

    from sonia_tui.engines.models.hub import fetch

    def report(done: int, total: int) -> None:
        emit(Loading(role, name or repo_or_folder, "downloading", done, total))

    return fetch(repo_or_folder, files, report)


def not_on_disk(source: str, files: Sequence[str]) -> SoniaError:
    if source.startswith(IN_PACKAGE):
        package = source.removeprefix(IN_PACKAGE).partition("/")[0]
        return SoniaError(tr("models.no_package", package=package))
    [folder] = cache.folders_of(source)
    if not folder.is_dir():
        return SoniaError(tr("models.no_folder", source=source))
    lacking = ", ".join(cache.missing(folder, files))
    return SoniaError(tr("models.lacks", source=source, files=lacking))
