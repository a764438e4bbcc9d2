"""A command that the user spelt out, and one in which a model only wrote an answer of its own."""

import re
import shutil

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.words import words_of

_THE_DESKS = ("ls", "pwd", "git status", "git log", "git branch")  # it makes a sentence of these
# Ways to print words that came from nowhere.
_PRINTING = re.compile(
    r"\b(?:echo|printf?|yes|say|figlet|cowsay|puts|console\.log|notify-send)\b|<<"
)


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
    """Whether it prints words of its own, as `echo 'Build failed'` does for "why did it fail?"."""
    is_a_variable = re.fullmatch(r'echo "?\$\w+"?', command.strip())
    is_the_users = set(words_of(command)) <= {"echo", *words_of(words)} and "echo" in words_of(
        words
    )
    return bool(_PRINTING.search(command)) and not (is_a_variable or is_the_users)
