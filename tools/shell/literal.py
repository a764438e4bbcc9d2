"""A command that the user spelt out."""

import re
import shutil

from sonia_tui.config.languages import Language, language_data

_THE_DESKS = ("ls", "pwd", "git status", "git log", "git branch")  # it makes a sentence of these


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
