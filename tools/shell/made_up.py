"""Commands of a model's that are not worth putting to the user."""

import os
import re
import shutil
from collections.abc import Sequence

from sonia_tui.config.languages import LANGUAGES, language_data
from sonia_tui.tools.shell.policy.syntax import parse
from sonia_tui.tools.shell.programs import programs_that
from sonia_tui.tools.words import words_of

# Ways to print words that came from nowhere.
_PRINTING = re.compile(
    r"\b(?:echo|printf?|yes|say|figlet|cowsay|puts|console\.log|notify-send)\b|<<"
)
_PATH = re.compile(r"(?<![^\s'\"=])(?:~?/|path/to/)[\w./-]*\w")
_PROGRAM = re.compile(r"\s*([\w./-]+)(?!\S)")
_DESTROYING = re.compile(r"\b(?:rm|mv|shred|truncate)\b|-delete")
_CAN_DO_MORE = {"find", "sed", "systemctl"}  # than read what it is given
_FILTERS = ("grep", "head", "sort", "tail", "uniq", "wc")


def is_made_up(command: str, words: str) -> bool:
    """Whether it prints words of its own, as `echo 'Build failed'` does for "why did it fail?",
    works on a path of its own, such as /path/to/file, or runs a program that is not installed.
    """
    program = _PROGRAM.match(command)
    if program and not (shutil.which(program[1]) or program[1] in programs_that("are_built_in")):
        return True
    said = set(words_of(words))
    unsaid = [path for path in _PATH.findall(command) if not said >= set(words_of(path))]
    is_invented = not all(map(os.path.exists, map(os.path.expanduser, unsaid)))
    if is_invented or (unsaid and _DESTROYING.search(command)):
        return True
    is_a_variable = re.fullmatch(r'echo "?\$\w+"?', command.strip())
    is_the_users = "echo" in said and said >= set(words_of(command))
    return bool(_PRINTING.search(command)) and not (is_a_variable or is_the_users)


def is_beside_the_point(command: str, words: str) -> bool:
    """A small model writes some command for any words: `git checkout main` for "delete main".

    So each program must be one that the words name or describe, and unless it only reads, it may
    work only on what they name.
    """
    said = words_of(words)
    script = parse(command)
    programs = [[word.text for word in each] for each in script.commands if each]
    if not programs or command.count("{") != command.count("}"):  # a brace of the call's JSON
        return True
    first, *later = programs
    own = [first, *(argv for argv in later if argv[0] not in _FILTERS)]
    own += [["rm"]] if _DESTROYING.search(" ".join(first[1:])) else []  # as `find -delete` does
    written = [each.target.text for each in script.redirections if each.writes]
    return not (all(_is_asked_for(argv, said) for argv in own) and _are_named(written, said))


def _is_asked_for(argv: Sequence[str], said: Sequence[str]) -> bool:
    size = 2 if _purposes(" ".join(argv[:2])) else 1
    operands = [word for word in argv[size:] if not word.startswith("-")]
    if purposes := _purposes(" ".join(argv[:size])):
        is_meant = any(re.search(rf"(?<!\S)(?:{each})(?!\S)", " ".join(said)) for each in purposes)
    else:
        is_meant = argv[0].rstrip("0123456789") in said or argv[0] in said
    only_reads = size == 1 and argv[0] in programs_that("run_nothing") - _CAN_DO_MORE
    is_usable = argv[0] not in programs_that("need_a_terminal") and "the" not in operands
    is_usable &= bool(operands) or argv[:2] != ["git", "commit"]  # it would open an editor
    return is_meant and is_usable and (only_reads or _are_named(operands, said))


def _are_named(operands: Sequence[str], said: Sequence[str]) -> bool:
    """Nobody names `*` or `.`."""
    return all(words and set(words) <= set(said) for words in map(words_of, operands))


def _purposes(program: str) -> list[str]:
    tables = (language_data(each, "grammar/shell")["purposes"] for each in LANGUAGES)
    return [table[program] for table in tables if program in table]
