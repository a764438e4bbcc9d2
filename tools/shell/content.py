"""Whether a command may print the content of a file that the user did not name."""

# ruff: noqa: PTH111, PTH113  (pathlib raises on words that can be no path)

import os
import re
from collections.abc import Sequence
from pathlib import Path

from sonia_tui.config.languages import LANGUAGES
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.blotting.files import real
from sonia_tui.tools.shell.policy.classify import Call, folders_read
from sonia_tui.tools.shell.policy.paths import paths_within
from sonia_tui.tools.shell.policy.read_only import read_operands
from sonia_tui.tools.shell.programs import programs_that
from sonia_tui.tools.words import folded

_OF_THE_SYSTEM = re.compile(r"/(proc|sys)/|/dev/(?!shm/)|/(etc|usr/lib)/os-release$")
_SUMMARY = re.compile(r"-s|--(no-patch|(short|num)?stat|name-only|name-status)")
_PATCH = re.compile(r"-(?!-)[a-zA-Z]*[pU].*|-[ucL].*|--(patch.*|unified.*|word-diff.*|cc|binary)")
_VERBOSE = re.compile(r"-[a-z]*v+|--verbose")
_REVISION = re.compile(r"HEAD[~^\d]*")
_LONGEST_WORDS = 4_000  # of a turn, which are searched once for each file


def shows_unnamed(call: Call, said: Sequence[str]) -> bool:
    """`said` is the user's last few turns."""
    argv, cwd = call.argv, call.cwd
    if argv[0] in programs_that("show_no_content"):
        return False
    if argv[0] == "git":
        return git_shows_content(argv) and not _git_keeps_to_named(argv, cwd, said)
    operands = read_operands(argv)
    if argv[0] == "journalctl" or folders_read(argv, operands, cwd):
        return True
    paths = {cwd / path for argument in argv[1:] for path in paths_within(argument)}
    files = [path for path in paths if os.path.isfile(path)]
    private = (file for file in files if not _OF_THE_SYSTEM.match(str(real(file))))
    return not all(_is_named(file, said) for file in private)


def git_shows_content(argv: list[str]) -> bool:
    verb, rest = argv[1] if argv[1:] else "--version", argv[2:]
    if any(map(_PATCH.fullmatch, rest)) and verb not in ("push", "fetch", "status", "ls-files"):
        return True
    if verb in ("diff", "show"):
        # A summary is of a commit. Of a file's own object, `show` prints it all.
        others = [word for word in rest if not word.startswith("-")]
        is_summary = any(map(_SUMMARY.fullmatch, rest))
        return not (is_summary and (verb == "diff" or all(map(_REVISION.fullmatch, others))))
    if verb in ("status", "commit") and any(map(_VERBOSE.fullmatch, rest)):
        return True
    return verb not in programs_that("git_shows_no_content")


def _git_keeps_to_named(argv: list[str], cwd: Path, said: Sequence[str]) -> bool:
    paths = [word for word in read_operands(argv) or () if not _REVISION.fullmatch(word)]
    is_plain = not any(re.search(r"[*?\[:\\]", path) for path in paths)  # git has globs of its own
    files = [cwd / path for path in paths]
    return bool(files) and is_plain and all(os.path.isfile(f) and _is_named(f, said) for f in files)


def _is_named(file: Path, said: Sequence[str]) -> bool:
    """By a path to it, or by its name if it is in this folder or its folder is named too."""
    target, folder = real(file), real(file.parent)
    # "The README" is its name, whatever its suffix. "The time" does not name time.txt.
    name = file.stem if file.stem.isupper() and len(file.stem) > 2 else file.name
    for words in (each[:_LONGEST_WORDS].replace("\0", " ") for each in said):
        tokens = [token.strip("\"'`()?!,;:").rstrip(".") for token in words.split()]
        if any(real(Path(os.path.expanduser(each))) == target for each in tokens if "/" in each):
            return True
        has_name = _says(words, file.name) or _says(words, name)
        if has_name and (folder == Path.cwd() or _says(words, folder.name)):
            return True
    return False


def _says(words: str, name: str) -> bool:
    """As it is written, or as it is spoken: "notes dot txt"."""
    dots = "|".join(re.escape(tr_in(language, "shell.dot")) for language in LANGUAGES)
    parts = map(re.escape, re.findall(r"[^\W_]+", folded(name)))
    spelling = rf"(?: (?:{dots}) |[\W_]{{1,3}})".join(parts)
    start = r"\." if name.startswith(".") else ""
    whole = rf"(?<![\w./-]){start}{spelling}(?![\w-]|\.\w)"
    return bool(spelling and re.search(whole, folded(words)))
