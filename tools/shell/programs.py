"""Which programs can run confined, and which are safe without."""

import os
import shutil
import stat
import sys
import tomllib
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from sonia_tui.tools.blotting.files import has_sensitive_name, real


@cache
def programs_that(trait: str) -> frozenset[str]:
    table = tomllib.loads((files(__package__) / "programs.toml").read_text(encoding="utf-8"))
    return frozenset(table[trait].split())


def works_confined(argv: list[str]) -> bool:
    name = argv[0]
    if name in programs_that("need_more") and argv[1:] != ["--version"]:
        return False
    if sys.platform == "darwin":
        if name in programs_that("need_more_on_macos"):
            return False
    elif name in programs_that("need_more_for_a_network_account") and not _has_local_account():
        return False
    if not (file := shutil.which(name)):
        return True
    # A snap starts through a privileged helper, and a virtual environment may be named .env.
    gains_rights = Path(file).stat().st_mode & (stat.S_ISUID | stat.S_ISGID)
    return not (gains_rights or real(Path(file)).name == "snap" or has_sensitive_name(file))


def _has_local_account() -> bool:
    with suppress(OSError):
        accounts = Path("/etc/passwd").read_text(errors="replace").splitlines()
        return any(line.split(":")[2:3] == [str(os.getuid())] for line in accounts)
    return False
