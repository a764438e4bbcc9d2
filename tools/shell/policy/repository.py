"""Whether reading a git repository could run a program that the repository chose.

Git itself is asked, so includes, worktrees and `.git` files mean just what they will mean to it.
"""

import fnmatch
import os
import re
import subprocess
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import takewhile
from pathlib import Path

from sonia_tui.config.settings import Settings
from sonia_tui.tools.blotting.files import real
from sonia_tui.tools.blotting.secrets import command_environment

# A read then writes no index, fetches nothing for a partial clone, and starts no daemon.
ONLY_READING = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_CONFIG_PARAMETERS": "'core.fsmonitor=false'",
}

_SECONDS = 5
_MOST_REPOSITORIES = 200
_USERS_SCOPES = ("system", "global", "command", "unknown")  # the last is Apple's own file
_HOOK = "hooks/post-index-change"  # the only one that a read can set off
_DRIVER = re.compile(r"(filter|diff)\.(.+)\.(clean|smudge|process|command|textconv)", re.DOTALL)
_SUBMODULE_MODE = "160000"


class _Untrusted(Exception):
    """With the setting or file that is the cause."""


@dataclass
class Repository:
    objection: str = ""  # the setting or file that may run a program
    tracked: list[str] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)  # the files that hold the user's own


def examined(folder: Path) -> Repository:
    """With its submodules. Outside a repository, there is nothing to object to."""
    repository, pending, seen = Repository(), [real(folder)], set[Path]()
    try:
        while pending:
            if (current := pending.pop()) not in seen:
                seen.add(current)
                pending += _submodules_of(current, repository)
            if len(seen) > _MOST_REPOSITORIES:
                raise _Untrusted(".gitmodules")
    except _Untrusted as cause:
        return Repository(str(cause))
    except subprocess.TimeoutExpired:
        return Repository(".git")
    return repository


def root_of(folder: Path) -> Path | None:
    above = (folder, *folder.parents)
    return next((each for each in above if os.path.lexists(each / ".git")), None)


def bare_repository_at(folder: Path) -> Path | None:
    """A clone can carry one among its files, with settings and hooks of its own."""
    root = root_of(folder)
    within = takewhile(lambda each: each != root, (folder, *folder.parents))
    return next((each for each in within if os.path.lexists(each / "HEAD")), None)


def has_changed(file: Path) -> bool:
    """Whether a tracked file differs from the last commit. Examine its repository first."""
    try:
        return bool(_git(file.parent, "--literal-pathspecs", "status", "-suno", "--", file.name))
    except subprocess.TimeoutExpired:
        return True


def _submodules_of(folder: Path, found: Repository) -> list[Path]:
    """Raises _Untrusted before git is asked anything that could run a program."""
    if bare := bare_repository_at(folder):
        raise _Untrusted(bare / "HEAD")
    root = root_of(folder)
    if _git(folder, "--version") is None:
        return []  # no git, or no such folder: the command will say so
    drivers = _users_drivers(folder, found)
    places = _git(folder, "rev-parse", "--show-toplevel", "--git-path", _HOOK, "--git-common-dir")
    if places is None and root is None:
        return []
    match (places or "").split("\n"):
        case [top, hook, common, ""] if real(Path(top)) == root and root:
            if os.path.lexists(folder / hook):
                raise _Untrusted(hook)
        case _:
            raise _Untrusted("core.worktree" if places else ".git")
    if (listing := _git(root, "ls-files", "--stage", "-z")) is None:
        raise _Untrusted(".git/index")
    rows = [row.partition("\t") for row in listing.split("\0")[:-1]]
    tracked = [path for _, _, path in rows]
    found.tracked += [f"{root}/{path}" for path in tracked]
    for text in _attributes(root, folder / common, tracked) if drivers else ():
        if used := drivers.intersection(text.replace('"', " ").split()):
            raise _Untrusted(min(used))
    inner = [root / path for about, _, path in rows if about.startswith(_SUBMODULE_MODE)]
    return [real(each) for each in inner if os.path.lexists(each / ".git")]


def _users_drivers(folder: Path, found: Repository) -> set[str]:
    """Checks the settings, and gives the attributes by which files would choose a program."""
    listing = _git(folder, "config", "--list", "--includes", "--show-scope", "--show-origin", "-z")
    if listing is None:
        raise _Untrusted(".git/config")
    drivers, parts, origins = set(), listing.split("\0"), set()
    for scope, origin, setting in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        key, _, value = setting.partition("\n")
        if scope not in _USERS_SCOPES:
            if not any(k.fullmatch(key) and v.fullmatch(value) for k, v in _harmless()):
                raise _Untrusted(key)
            continue
        origins.add(origin.removeprefix("file:"))
        if driver := _DRIVER.fullmatch(key):
            drivers.add(f"{driver[1]}={driver[2]}")
    found.settings += [str(real(folder / origin)) for origin in origins]
    return drivers


def _attributes(root: Path, git_folder: Path, tracked: list[str]) -> Iterator[str]:
    """Git reads a folder's attributes from the disk, or else from the index."""
    folders = {""}
    for path in tracked:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    on_disk = [f"{root}/{folder}/.gitattributes" for folder in folders]
    for file in filter(os.path.isfile, [*on_disk, f"{git_folder}/info/attributes"]):
        try:
            with Path(file).open(errors="replace") as lines:
                yield from lines
        except OSError:
            raise _Untrusted(file) from None
    search = "grep --cached --no-recurse-submodules --no-color -ah = -- :(glob)**/.gitattributes"
    yield _git(root, *search.split()) or ""


def _git(folder: Path, *arguments: str) -> str | None:
    """None if it fails."""
    environment = command_environment(Settings()) | ONLY_READING
    environment.pop("GIT_CONFIG", None)  # `git config` alone would read that file and no other
    try:
        ended = subprocess.run(
            ["git", "-C", folder, *arguments],
            env=environment, stdin=subprocess.DEVNULL, capture_output=True,
            timeout=_SECONDS, start_new_session=True,
        )  # fmt: skip
    except OSError:
        return None
    return None if ended.returncode else os.fsdecode(ended.stdout)


@cache
def _harmless() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    table = tomllib.loads((files(__package__) / "git_keys.toml").read_text(encoding="utf-8"))
    values = {f"{table['any_value']} {table['followed']}": ".*", **table["values"]}
    return [
        (
            re.compile("|".join(map(fnmatch.translate, keys.split())), re.IGNORECASE),
            re.compile(value, re.IGNORECASE | re.DOTALL),
        )
        for keys, value in values.items()
    ]
