"""Starts a command that cannot write, reach a network or another program, or read a secret."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from sonia_tui.config.strings import tr
from sonia_tui.config.system.processes import Errors, Process
from sonia_tui.tools.blotting.files import real
from sonia_tui.tools.shell.walls import Walls

_TRIAL_SECONDS = 20
# Prints what it could do, of which only the first should be possible.
_TRIAL = """
import _socket, sys
folder = sys.argv[1]
for name, attempt in {
    "read": lambda: open(folder + "/plain").read(),
    "secret": lambda: open(folder + "/secret").read(),
    "write": lambda: open(folder + "/plain", "w"),
    "network": lambda: _socket.socket().bind(("127.0.0.1", 0)),
    "socket": lambda: _socket.socket(_socket.AF_UNIX).connect(folder + "/s"),
}.items():
    try:
        attempt()
        print(name)
    except PermissionError:
        pass
"""


@dataclass(frozen=True)
class Confinement:
    name: str = ""  # empty if this machine has none
    lack: str = ""  # and then why


@cache
def confinement() -> Confinement:
    """Believed only once a confined program has tried each wall and failed."""
    try:
        outcome = _trial()
    except (OSError, ImportError, subprocess.TimeoutExpired) as error:
        return Confinement(lack=str(error))
    if outcome != "read":
        return Confinement(lack=tr("shell.trial_failed", outcome=outcome[-200:]))
    return Confinement(_system().NAME)


@contextmanager
def confined(
    command: Sequence[str], environment: Mapping[str, str], errors: Errors, walls: Walls
) -> Iterator[Process]:
    """Raises OSError. `sort` and `tac` need somewhere to write, so each gets an empty folder."""
    with TemporaryDirectory(prefix="sonia-", ignore_cleanup_errors=True) as scratch:
        environment = {**environment, "TMPDIR": scratch}
        yield _system().start(command, environment, errors, walls, real(Path(scratch)))


def _system() -> ModuleType:
    return import_module(f"{__package__}.{'seatbelt' if sys.platform == 'darwin' else 'landlock'}")


def _trial() -> str:
    with TemporaryDirectory(prefix="sonia-") as name, socket.socket(socket.AF_UNIX) as listener:
        folder = real(Path(name))
        (folder / "plain").touch()
        (folder / "secret").touch()
        listener.bind(str(folder / "s"))
        listener.listen()
        command = [sys.executable, "-I", "-S", "-c", _TRIAL, str(folder)]
        walls = Walls(frozenset({folder / "secret"}))
        with confined(command, os.environ, "in output", walls) as trial, trial.popen:
            try:
                output = trial.popen.communicate(timeout=_TRIAL_SECONDS)[0]
            finally:
                trial.signal_group()
    return " ".join(output.decode(errors="replace").split())
