"""A small rotating log for bug reports.

It says where things went wrong, and never with what: an error's message may quote the user, a
model or a key, so only its type and its frames are kept.
"""

import faulthandler
import logging
import os
import platform
import traceback
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs

from sonia_tui.config.strings import tr

FILE_BYTES = 250_000
OLDER_FILES = 2
_FRAMES = 40
_CAUSES = 8


class _File(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        Path(self.baseFilename).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        descriptor = os.open(self.baseFilename, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        return os.fdopen(descriptor, "a", encoding="utf-8", errors="backslashreplace")

    def handleError(self, record: logging.LogRecord) -> None:
        record.is_lost = True  # a full disk has notices of its own


def log_path() -> Path:
    return platformdirs.user_log_path("sonia-tui") / "sonia-tui.log"


def note(text: str) -> bool:
    """`text` is our own fixed words. Returns whether it was written."""
    record = logging.makeLogRecord({"msg": text})
    _file(log_path()).handle(record)
    return not hasattr(record, "is_lost")


def failure(where: str, error: BaseException) -> str:
    """Keeps the traceback. Returns a sentence that names the log, if it could be written."""
    is_kept = note("\n".join([f"failure in {where}", *_described(error)]))
    return tr("engine.see_log", path=log_path()) if is_kept else ""


def unexpected(where: str, error: BaseException, text: str) -> str:
    """`text`, and where its traceback now is."""
    return f"{text} {failure(where, error)}".strip()


def keep_native_crashes() -> None:
    """A crash in a library's own code leaves each thread's frames."""
    if stream := _file(log_path()).stream:
        with suppress(OSError):
            faulthandler.enable(os.dup(stream.fileno()))


def this_install() -> str:
    system = f"{platform.system()} {platform.mac_ver()[0] or platform.release()}"
    return f"Python {platform.python_version()}, {system}, {platform.machine()}"


def places(frames: Sequence[traceback.FrameSummary]) -> list[str]:
    """Paths start at the package, since the rest would name the user."""
    return [
        f"  {'/'.join(Path(each.filename).parts[-3:])}:{each.lineno} in {each.name}"
        for each in frames[-_FRAMES:]
    ]


@cache
def _file(path: Path) -> _File:
    file = _File(path, maxBytes=FILE_BYTES, backupCount=OLDER_FILES, delay=True)
    file.setFormatter(logging.Formatter("%(asctime)s [%(process)d] %(message)s"))
    return file


def _described(error: BaseException) -> list[str]:
    lines, waiting = list[str](), [error]
    for _ in range(_CAUSES):
        if not waiting:
            break
        error = waiting.pop(0)
        numbers = ((name, getattr(error, name, None)) for name in ("errno", "status"))
        known = "".join(f", {name} {value}" for name, value in numbers if isinstance(value, int))
        known += f", module {error.name}" if isinstance(error, ImportError) else ""
        lines.append(f" {'from ' * bool(lines)}{type(error).__qualname__}{known}")
        walk = traceback.walk_tb(error.__traceback__)
        lines += places(traceback.StackSummary.extract(walk, lookup_lines=False))
        waiting += error.exceptions if isinstance(error, BaseExceptionGroup) else ()
        waiting += filter(None, [error.__cause__ or error.__context__])
    return lines
