"""Models rewritten for a runtime: built once, and never seen half done."""

import hashlib
import shutil
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.models.passing import PassingError
from sonia_tui.engines.models.runtime import unusable

on_converting: ContextVar[Callable[[], None]] = ContextVar("on_converting", default=lambda: None)
"""Tells whoever is loading a model, some calls up, why it takes longer this time."""


def converted(
    settings: Settings, source: Path, name: str, build: Callable[[Path], object], revision: str = ""
) -> Path:
    """The file or folder that `build` creates at the path it is given, made anew if the file or
    folder `source`, or the `revision` of `build`, has changed. `name` ends that path.
    """
    home = settings.cache_dir / "converted" / _digest(f"{source.resolve()} {name}")
    version = home / _digest(_state_of(source) + revision)
    if (version / name).exists():
        return version / name

    from filelock import FileLock

    draft = home / "draft"
    try:
        with FileLock(home.with_suffix(".lock")):
            if not (version / name).exists():
                on_converting.get()()
                shutil.rmtree(home, ignore_errors=True)  # an older version, or a killed run's draft
                draft.mkdir(parents=True)
                try:
                    build(draft / name)
                    draft.rename(version)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    except SoniaError:
        raise
    except Exception as error:  # whatever a converter's libraries make of a bad file
        if isinstance(error, OSError) and not isinstance(error, FileNotFoundError):
            path, cause = settings.cache_dir, error.strerror or error
            raise PassingError(tr("models.cannot_convert", path=path, cause=cause)) from error
        raise unusable(source, error) from error
    return version / name


def _state_of(source: Path) -> str:
    files = sorted(source.iterdir()) if source.is_dir() else [source]
    states = ((file.name, file.stat()) for file in files if file.is_file())
    return repr([(name, state.st_size, int(state.st_mtime)) for name, state in states])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
