"""Sorts a command line into a class of risk, and says which classes ask first."""

# ruff: noqa: PTH111, PTH112, PTH113  (pathlib raises on words that can be no path)

import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from importlib.resources import files
from pathlib import Path

from sonia_tui.config import limits
from sonia_tui.tools.blotting.files import own_secrets, real
from sonia_tui.tools.shell.policy.paths import Files, TooManyFiles
from sonia_tui.tools.shell.policy.read_only import read_operands
from sonia_tui.tools.shell.policy.repository import Repository, bare_repository_at, examined
from sonia_tui.tools.shell.policy.syntax import HARMLESS_ASSIGNMENT, Redirection, Word, parse


class Risk(IntEnum):
    """In rising order: a line of several commands takes the highest."""

    READ_ONLY = 0
    SKILL_SCRIPT = 1
    WRITE = 2  # all that is not provably read-only
    OPAQUE = 3  # what it would run or read cannot be told from its text
    SENSITIVE = 4
    PRIVILEGED = 5
    DESTRUCTIVE = 6


_SHELLS = {"sh", "bash", "dash", "zsh", "ksh", "fish", "csh", "tcsh"}
_WRAPPERS = {
    "env", "xargs", "nice", "ionice", "nohup", "time", "timeout", "command", "builtin", "exec",
    "eval", "stdbuf", "setsid", "watch", "flock", "caffeinate", "busybox", "strace", "taskset",
    "parallel", "find", "uv", "npx", "arch", "coproc",
}  # fmt: skip
_SEARCHERS = {"grep", "egrep", "fgrep", "rg", "ag", "ack"}
_FOLDER_READERS = {*_SEARCHERS, "diff", "cp", "scp", "rsync", "tar", "zip", "7z", "ditto"}
_SCRIPT_SUFFIXES = {
    "sh": ".sh", "bash": ".sh .bash", "zsh": ".sh .zsh", "python": ".py", "python3": ".py",
    "uv run": ".py", "node": ".js .mjs .cjs .ts", "bun": ".js .ts", "ruby": ".rb", "perl": ".pl",
}  # fmt: skip
_WRAPPED_WORDS = 30
_NESTED_SHELLS = 3


@dataclass(frozen=True)
class Call:
    argv: list[str]  # with globs expanded, and without git's own options
    cwd: Path


@dataclass
class Findings:
    """What was seen on the way to a line's class."""

    calls: list[Call] = field(default_factory=list)
    repositories: dict[Path, Repository] = field(default_factory=dict)
    script: Path | None = None  # of a skill

    @property
    def objection(self) -> str:
        """What in a repository may make git run a program."""
        return max((each.objection for each in self.repositories.values()), default="")


def classify(
    command: str, cwd: Path, skill_folders: Sequence[Path] = (), own: Sequence[Path] = (),
    findings: Findings | None = None,
) -> Risk:  # fmt: skip
    """Reads the disk and asks git for its settings, and runs nothing of the command."""
    if len(command) > limits.COMMAND_CHARACTERS or re.search("[\0\ud800-\udfff]", command):
        return Risk.OPAQUE
    judge = _Judge(skill_folders, Files(own or own_secrets()), findings or Findings())
    return judge.line(command, cwd.absolute())


def needs_approval(risk: Risk, cmd_mode: str, saw_tool_output: bool) -> bool:
    if cmd_mode == "auto" and not saw_tool_output:
        return risk > Risk.WRITE
    return risk > Risk.SKILL_SCRIPT


class _Judge:
    def __init__(self, skill_folders: Sequence[Path], files: Files, findings: Findings) -> None:
        self._skill_folders = [real(folder) for folder in skill_folders]
        self._files = files
        self._findings = findings
        self._shells_left = _NESTED_SHELLS

    def line(self, line: str, cwd: Path) -> Risk:
        script = parse(line)
        is_plain = script.lone or script.piped
        risks = [Risk.OPAQUE if script.opaque else Risk.READ_ONLY if is_plain else Risk.WRITE]
        moves = [words[1:] for words in script.commands if words[0].text == "cd"]
        folders = [cwd]  # a cd may fail or be skipped, so both places are judged
        if len(moves) == 1 and (destination := _destination(moves[0])):
            folders.append(cwd / destination)
        elif moves:
            risks.append(Risk.OPAQUE)
        for folder in folders:
            risks += [self._command(words, folder) for words in script.commands]
            risks += [self._redirection(each, folder) for each in script.redirections]
        return Risk.WRITE if script.piped and max(risks) is Risk.SKILL_SCRIPT else max(risks)

    def _redirection(self, redirection: Redirection, cwd: Path) -> Risk:
        if redirection.target.is_glob:
            return Risk.OPAQUE
        (target,) = self._files.expand(redirection.target, cwd)
        if not redirection.writes:
            self._findings.calls.append(Call(["cat", target], cwd))
        if redirection.truncates and os.path.isfile(cwd / target):
            return Risk.DESTRUCTIVE
        return Risk.SENSITIVE if self._files.names_secret(target, cwd) else Risk.WRITE

    def _command(self, words: list[Word], cwd: Path) -> Risk:
        try:
            argv = [argument for word in words for argument in self._files.expand(word, cwd)]
            risk = self._program(argv, cwd)
            globs = {word.text for word in words if word.is_glob}
            if risk is Risk.WRITE and not globs and self._in_skill(argv, cwd):
                return Risk.SKILL_SCRIPT
            if risk >= Risk.WRITE and _name(argv[0]) in _WRAPPERS:
                risk = max(risk, self._wrapped(argv, cwd))
        except TooManyFiles:
            return max(Risk.OPAQUE, _danger([word.text for word in words]))
        if words[0].is_glob:
            return max(risk, Risk.OPAQUE)
        # The shell orders the matches in its own way, so they may not be verbs or flags.
        operands = read_operands([word.text for word in words]) or ()
        in_place = all(glob in operands or re.match(r"--[\w-]+=", glob) for glob in globs)
        return risk if in_place else max(risk, Risk.WRITE)

    def _wrapped(self, argv: list[str], cwd: Path) -> Risk:
        """Each wrapper has its own flags, so any later word may be where the command starts."""
        hidden = len(argv) > _WRAPPED_WORDS or any(
            re.search(r"^\w+=|[\s;&|$`<>]", word) and not HARMLESS_ASSIGNMENT.fullmatch(word)
            for word in argv[1:]
        )
        starts = [n for n, word in enumerate(argv[:_WRAPPED_WORDS]) if n and word != "."]
        inner = [self._program(argv[start:_WRAPPED_WORDS], cwd) for start in starts]
        return max([Risk.OPAQUE if hidden else Risk.WRITE, *inner])

    def _program(self, argv: list[str], cwd: Path) -> Risk:
        argv = [re.sub(r"^(/usr)?/bin/(?=[\w-]+$)", "", argv[0]), *argv[1:]]
        secret = any(self._files.names_secret(argument, cwd) for argument in _read_by(argv, cwd))
        if argv[0] == "git":
            argv, cwd = _without_git_options(argv, cwd)
            secret = secret or any(self._files.names_secret(word, cwd) for word in argv[1:])
        operands = read_operands(argv)
        risk = Risk.READ_ONLY if operands is not None else self._unlisted(argv, cwd)
        self._findings.calls.append(Call(argv, cwd))
        if argv[0] == "git" and argv != ["git", "--version"] and risk < Risk.OPAQUE:
            risk = max(risk, self._repository(cwd, reads=operands is not None))
        if risk < Risk.SENSITIVE and (
            secret or any(map(self._files.holds_secret, folders_read(argv, operands, cwd)))
        ):
            return Risk.SENSITIVE
        return risk

    def _repository(self, cwd: Path, reads: bool) -> Risk:
        """A write may run the repository's hooks, as `make` runs its Makefile."""
        if not reads:
            return Risk.OPAQUE if bare_repository_at(real(cwd)) else Risk.WRITE
        known = self._findings.repositories
        known[cwd] = known.get(cwd) or examined(cwd)
        return Risk.OPAQUE if known[cwd].objection else Risk.READ_ONLY

    def _unlisted(self, argv: list[str], cwd: Path) -> Risk:
        if _overwrites(argv, cwd):
            return Risk.DESTRUCTIVE
        if _name(argv[0]) not in _SHELLS:
            return _danger(argv)
        if len(argv) > 2 and re.fullmatch(r"-[eluxv]*c", argv[1]) and self._shells_left:
            self._shells_left -= 1
            return max(Risk.WRITE, self.line(argv[2], cwd))
        return Risk.WRITE if len(argv) > 1 and os.path.isfile(cwd / argv[1]) else Risk.OPAQUE

    def _in_skill(self, argv: list[str], cwd: Path) -> bool:
        script = _script(argv)
        if script is None or ".." in script.parts or not os.path.isfile(cwd / script):
            return False
        self._findings.script = file = real(cwd / script)
        return any(map(file.is_relative_to, self._skill_folders))


def _script(argv: list[str]) -> Path | None:
    """The file that a command runs, directly or through the interpreter meant for it."""
    if "/" in argv[0]:
        return Path(argv[0])
    for length, word in enumerate(argv[1:3], start=1):
        suffixes = _SCRIPT_SUFFIXES.get(" ".join(argv[:length]), "").split()
        if Path(word).suffix in suffixes and not word.startswith("-"):
            return Path(word)
    return None


def _destination(arguments: list[Word]) -> str | None:
    if not arguments:
        return str(Path.home())
    word = arguments[0]
    if word.is_glob or word.text.startswith("-"):
        return None
    return os.path.expanduser(word.text)


def _without_git_options(argv: list[str], cwd: Path) -> tuple[list[str], Path]:
    rest = argv[1:]
    while len(rest) > 1 and rest[0] in ("--no-pager", "-C"):
        cwd, rest = (cwd / rest[1], rest[2:]) if rest[0] == "-C" else (cwd, rest[1:])
    return ["git", *rest], cwd


def folders_read(argv: list[str], operands: list[str] | None, cwd: Path) -> list[Path]:
    """The folders whose files it would read, at any depth."""
    name = _name(argv[0])
    if name not in _FOLDER_READERS and argv[:2] not in (["git", "diff"], ["git", "grep"]):
        return []
    sources = argv[1:-1] if name == "cp" else argv[1:]
    folders = [cwd / word for word in sources if word and os.path.isdir(cwd / word)]
    recursive = "grep" not in name or any(re.match(r"-\w*[rRd]|--(rec|der|dir)", w) for w in argv)
    searches_here = (name in _SEARCHERS or "grep" in argv[:2]) and len(operands or ()) < 2
    return [*folders, cwd] if recursive and searches_here else folders


def _overwrites(argv: list[str], cwd: Path) -> bool:
    name, paths = _name(argv[0]), [cwd / word for word in argv[1:] if not word.startswith("-")]
    if name == "tee":
        return "-a" not in argv and any(map(os.path.isfile, paths))
    if argv[:2] == ["git", "checkout"]:
        return any(map(os.path.exists, paths[1:]))
    if name in ("cp", "mv", "ln", "install", "rsync", "ditto") and len(paths) > 1:
        *sources, target = paths
        if any(re.match(r"-[a-zA-Z]*t$|--target", word) for word in argv) and name != "rsync":
            return True  # the folder comes first
        if any(os.path.lexists(target / source.name) for source in sources):
            return True
        words = [word for word in argv[1:] if not word.startswith("-")][:-1]
        has_flag = any(re.match(r"-[a-zA-Z]*T|--no-target", word) for word in argv)
        pours = has_flag or name == "ditto" or any(re.search(r"(^|/)\.$|/$", w) for w in words)
        if pours and name != "mv" and os.path.isdir(target):  # a folder's content into another
            return True
        return os.path.isfile(target) or target == Path(os.devnull)
    return False


def _read_by(argv: list[str], cwd: Path) -> list[str]:
    """Its arguments, but for those that are known to name no file whose content it shows."""
    arguments, operands = argv[1:], read_operands(argv)
    if argv[0] in ("df", "diskutil", "lsblk"):
        return [word for word in arguments if not re.fullmatch(r"/dev/\w[\w/-]*", word)]
    has_patterns = any(re.match(r"-[a-zA-Z]*e|--files", word) for word in arguments)
    is_search = argv[0] in _SEARCHERS and not has_patterns
    # One that is also a file may have come from a glob, in any order.
    if is_search and operands and not os.path.lexists(cwd / operands[0]):
        arguments.remove(operands[0])
    return arguments


def _danger(argv: list[str]) -> Risk:
    line = " ".join([_name(argv[0]), *argv[1:], ""])
    return max((risk for risk, form in _dangers().items() if form.match(line)), default=Risk.WRITE)


@cache
def _dangers() -> dict[Risk, re.Pattern[str]]:
    table = tomllib.loads((files(__package__) / "dangers.toml").read_text(encoding="utf-8"))
    return {Risk[name]: re.compile("|".join(forms), re.DOTALL) for name, forms in table.items()}


def _name(program: str) -> str:
    return program.rpartition("/")[2].lower()  # macOS finds rm for RM
