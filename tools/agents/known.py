"""From the `agent` setting to a program: a known agent's name, or a command line."""

import os
import shlex
import shutil
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from sonia_tui.config.errors import UsageError
from sonia_tui.config.safe_text import exact
from sonia_tui.config.strings import tr


@dataclass(frozen=True)
class Program:
    name: str
    argv: tuple[str, ...]
    env: Mapping[str, str]  # what makes it ask first


def installed() -> tuple[str, ...]:
    return tuple(name for name, entry in _known().items() if shutil.which(entry["argv"][0]))


def program_for(setting: str) -> Program:
    """Raises UsageError if it cannot be read. It may not be installed."""
    try:
        argv = _known().get(setting.strip().lower(), {}).get("argv") or shlex.split(setting)
        first = os.path.expanduser(argv[0])  # noqa: PTH111  (a Path would lose a leading ./)
    except (ValueError, IndexError) as error:
        raise UsageError(tr("agents.unreadable", line=exact(setting))) from error
    name = PurePath(first).name
    name = next((key for key, entry in _known().items() if entry["argv"][0] == name), name)
    return Program(exact(name), (first, *argv[1:]), _known().get(name, {}).get("env", {}))


@cache
def spoken_name(setting: str) -> str:
    """What else "the agent" may be called. Not "python", nor "pi", which mean other things."""
    with suppress(UsageError):
        name = program_for(setting).name
        return name if _known().get(name, {}).get("spoken", name in _known()) else ""
    return ""


def require_installed(program: Program) -> None:
    if not shutil.which(program.argv[0]):
        found = ", ".join(installed()) or tr("agents.none")
        raise UsageError(tr("agents.missing", program=exact(program.argv[0]), installed=found))


@cache
def _known() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("known.toml").read_text(encoding="utf-8"))
