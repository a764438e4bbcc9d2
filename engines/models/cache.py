"""Finds and checks model files on disk. Nothing here touches the network.

The hub's cache keeps a repository's files in `blobs/`, named by their hashes, and links to them
from `snapshots/COMMIT/`.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from importlib.util import find_spec
from pathlib import Path

from sonia_tui.config.catalogue import IN_PACKAGE
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.models.passing import PassingError

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def hub_cache() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    home = os.environ.get("HF_HOME") or f"{caches}/huggingface"
    chosen = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE")
    return Path(os.path.expandvars(chosen or f"{home}/hub")).expanduser()


def repo_cache(repo: str) -> Path:
    return hub_cache() / f"models--{repo.replace('/', '--')}"


def is_on_hub(source: str) -> bool:
    return bool(_HUB_ID.fullmatch(source)) and not Path(source).is_dir()


def folders_of(source: str) -> list[Path]:
    """The folders that may hold the files of a hub id, package or folder, newest first."""
    if source.startswith(IN_PACKAGE):
        package, _, inside = source.removeprefix(IN_PACKAGE).partition("/")
        spec = find_spec(package)
        return [Path(root, inside) for root in (spec and spec.submodule_search_locations) or ()]
    if not is_on_hub(source):
        return [Path(os.path.expanduser(source))]  # noqa: PTH111 (pathlib raises for ~nobody)
    # Not only the latest commit: fetching one more voice must not hide those already here.
    snapshots = repo_cache(source).glob("snapshots/*")
    return sorted(snapshots, key=lambda folder: folder.stat().st_mtime, reverse=True)


def cached(source: str, files: Sequence[str]) -> Path | None:
    """The folder that already has all the files."""
    return next((folder for folder in folders_of(source) if not missing(folder, files)), None)


def missing(folder: Path, files: Sequence[str]) -> list[str]:
    names = names_in(folder) if any(map(is_glob, files)) else []
    return [
        file
        for file in files
        if not (folder / file).is_file() and not (is_glob(file) and matching(names, file))
    ]


def names_in(folder: Path) -> list[str]:
    """The files down to the depth at which the Piper repository keeps its voices."""
    paths = (path for depth in range(5) for path in folder.glob("*/" * depth + "*"))
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_file())


def is_glob(file: str) -> bool:
    return any(mark in file for mark in "*?[")


def matching(names: Iterable[str], pattern: str) -> list[str]:
    return [name for name in names if fnmatchcase(name, pattern)]


def has_hash(path: Path, etag: str) -> bool:
    """The hub tags large files with SHA-256 and small ones with git's hash. Other tags pass."""
    if re.fullmatch("[0-9a-f]{64}", etag):
        digest = hashlib.sha256()
    elif re.fullmatch("[0-9a-f]{40}", etag):
        digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    else:
        return True
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == etag


def is_damaged(path: Path) -> bool:
    """Whether a file in the hub's cache no longer has the hash that it came with."""
    if not path.is_symlink() or not path.is_relative_to(hub_cache()):
        return False
    return not has_hash(path, path.readlink().name)


def discard_damaged(source: str, files: Sequence[str]) -> bool:
    """Remove damaged files from the hub's cache, so that they are fetched again."""
    paths = (folder / file for folder in folders_of(source) for file in files)
    damaged = [path for path in paths if path.exists() and is_damaged(path)]
    try:
        for path in damaged:
            path.resolve().unlink(missing_ok=True)
            path.unlink()
    except OSError as error:
        raise cannot_store(error) from error
    return bool(damaged)


def cannot_store(error: OSError) -> SoniaError:
    return PassingError(tr("models.cannot_store", path=hub_cache(), cause=error.strerror))
