"""Confinement on Linux: Landlock for files, and a list of system calls for all else.

Neither needs a user namespace or a mount, so `df`, `ps` and `ls -l` see the real machine.
"""

import ctypes
import errno
import os
import termios
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from socket import SOCK_STREAM

from landlockpy import AccessFS, Ruleset, Scope
from seccompy import Action, ArgCmp, CmpOp, Filter

from sonia_tui.config.system.processes import Errors, Process
from sonia_tui.tools.shell.walls import Walls

NAME = "Landlock"

_READ = AccessFS.READ_FILE | AccessFS.EXECUTE
_SCRATCH = (
    _READ | AccessFS.WRITE_FILE | AccessFS.TRUNCATE | AccessFS.MAKE_REG | AccessFS.REMOVE_FILE
    | AccessFS.MAKE_DIR | AccessFS.REMOVE_DIR
)  # fmt: skip
_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")  # the only readable ones
_HARMLESS_IOCTLS = "TCGETS TIOCGWINSZ TIOCGPGRP FIONREAD FIONBIO FIOCLEX FIONCLEX".split()
_CAPABILITIES_VERSION = 0x20080522
_READ_ANY_FILE = 0b110  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH
_SOCKET_TYPE = 0xF  # the other bits are flags


def start(
    command: Sequence[str], environment: Mapping[str, str], errors: Errors, walls: Walls,
    scratch: Path,
) -> Process:  # fmt: skip
    """Both restrictions hold for one thread and what it starts, so a thread is spent on each."""

    def confined() -> Process:
        with Ruleset(scoped=Scope.ABSTRACT_UNIX_SOCKET | Scope.SIGNAL) as rules:
            rules.allow_path("/", AccessFS.READ_DIR)
            rules.allow_path(os.devnull, AccessFS.WRITE_FILE)
            rules.allow_path(scratch, _SCRATCH)
            for path in (*_all_but(walls.hidden), *_DEVICES, *map(str, walls.readable)):
                with suppress(OSError):  # it has gone, or is not the user's to see
                    rules.allow_path(path, _READ)
            rules.restrict()
        _give_up_roots_powers()
        _system_calls().load()
        return Process(command, environment, errors=errors)

    with ThreadPoolExecutor(1, "confined") as thread:
        return thread.submit(confined).result()


def _all_but(hidden: frozenset[Path]) -> Iterator[str]:
    """Landlock can only allow, so each folder above a hidden path is allowed name by name."""
    devices = Path("/dev")
    above = {Path("/"), devices / "shm", *(parent for path in hidden for parent in path.parents)}
    left_out = {str(path) for path in (*hidden, *above, devices)}
    for folder in above - {devices}:
        with suppress(OSError), os.scandir(folder) as entries:
            # A rule on a link would be one on its target.
            yield from (e.path for e in entries if e.path not in left_out and not e.is_symlink())


def _give_up_roots_powers() -> None:
    """With them, Landlock does not keep a program from the environment of other processes."""
    if os.geteuid() == 0:
        libc = ctypes.CDLL(None, use_errno=True)
        header, sets = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION), (ctypes.c_uint32 * 6)()
        failed = libc.capget(header, sets)
        sets = type(sets)(*(each & _READ_ANY_FILE for each in sets[:3]))
        if failed or libc.capset(header, sets):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _system_calls() -> Filter:
    """Landlock leaves modes, times and owners open, and on most kernels Unix sockets and UDP."""
    calls = Filter(default=Action.ERRNO | errno.ENOSYS)
    for name, flags in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_ACCMODE):  # before Linux 6.2 these could empty a file
            emptying = ArgCmp(flags, CmpOp.MASKED_EQ, os.O_TRUNC | mode, os.O_TRUNC | os.O_ACCMODE)
            with suppress(ValueError):
                calls.errno(name, errno.EACCES, args=[emptying])
    for name in _allowed_calls():
        with suppress(ValueError):  # this processor has no such call
            calls.allow(name)
    for request in _HARMLESS_IOCTLS:
        calls.allow("ioctl", args={1: getattr(termios, request)})
    calls.errno("ioctl", errno.ENOTTY)
    calls.allow("kill", args={0: 0})  # its own group
    calls.allow("kill", args={1: 0})  # only asks whether a process lives
    calls.allow("prlimit64", args={0: 0})
    # A pair of datagram sockets could still send to any address.
    calls.allow("socketpair", args=[ArgCmp(1, CmpOp.MASKED_EQ, SOCK_STREAM, _SOCKET_TYPE)])
    calls.errno("socket", errno.EACCES)
    return calls


@cache
def _allowed_calls() -> list[str]:
    table = tomllib.loads((files(__package__) / "system_calls.toml").read_text(encoding="utf-8"))
    return " ".join(table.values()).split()
