"""A command that the user spelt out, and one in which a model wrote something of its own."""

import os
import re
import shutil

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.shell.programs import programs_that
from sonia_tui.tools.words import words_of

_THE_DESKS = ("ls", "pwd", "git status", "git log", "git branch")  # it makes a sentence of these
# Ways to print words that came from nowhere.
_PRINTING = re.compile(
    r"\b(?:echo|printf?|yes|say|figlet|cowsay|puts|console\.log|notify-send)\b|<<"
)
_PATH = re.compile(r"(?<![^\s'\"=])(?:~?/|path/to/)[\w./-]*\w")
_PROGRAM = re.compile(r"\s*([\w./-]+)(?!\S)")
_DESTROYING = re.compile(r"\b(?:rm|mv|shred|truncate)\b|-delete")


def spelt_out(words: str, language: Language) -> str | None:
    """As in "run make test": a program that is installed, and no word of a sentence after it."""
    grammar = language_data(language, "grammar/shell")
    if not (found := re.fullmatch(grammar["running"], words.strip(), re.IGNORECASE)):
        return None
    program, *rest = found["command"].strip("`").split() or [""]
    program = program if shutil.which(program) else program.lower()
    is_prose = any(re.fullmatch(grammar["prose"], word.lower()) for word in (program, *rest))
    command = " ".join([program, *rest])
    return command if shutil.which(program) and not is_prose and command not in _THE_DESKS else None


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
