"""The allow-list: commands that provably change nothing, by program, verb and flag."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

_COUNT = re.compile(r"-\d+[ckMG]?")  # as in `git log -3` and `find -size -2M`


@dataclass(frozen=True)
class Rule:
    flags: str
    most: int | None = None
    first: str = ".*"
    together: str = ".*"


@cache
def rules() -> dict[tuple[str, ...], Rule]:
    table = tomllib.loads((files(__package__) / "read_only.toml").read_text(encoding="utf-8"))
    return {tuple(command.split()): Rule(**rule) for command, rule in table.items()}


def read_operands(argv: Sequence[str]) -> list[str] | None:
    """The operands of a command that is on the list, or None if it is not."""
    keys = (tuple(argv[:length]) for length in (3, 2, 1))
    key = next((key for key in keys if key in rules()), None)
    if key is None:
        return None
    rule, arguments = rules()[key], argv[len(key) :]
    if rule.flags == "*":
        return [argument for argument in arguments if not argument.startswith("-")]
    operands = _operands(iter(arguments), set(rule.flags.split()))
    if operands is None or (rule.most is not None and len(operands) > rule.most):
        return None
    if not re.fullmatch(rule.together, "".join(f"{each} " for each in operands), re.DOTALL):
        return None
    return operands if not operands or re.fullmatch(rule.first, operands[0], re.DOTALL) else None


def _operands(arguments: Iterator[str], flags: set[str]) -> list[str] | None:
    operands: list[str] = []
    for argument in arguments:
        if argument == "--":
            rest = list(arguments)
            # find goes on reading flags after it.
            return None if any(word.startswith("-") for word in rest) else operands + rest
        if argument == "-" or not argument.startswith("-"):
            operands.append(argument)
        elif not _allowed(argument, arguments, flags):
            return None
    return operands


def _allowed(flag: str, following: Iterator[str], flags: set[str]) -> bool:
    """Checks one flag or cluster of letters, and uses up its value."""
    if flag in flags or _COUNT.fullmatch(flag):
        return True
    if f"{flag}=" in flags:
        return _is_value(next(following, "-"))
    if flag.startswith("--"):
        name = flag.partition("=")[0]
        return name in flags or f"{name}=" in flags
    for index, letter in enumerate(flag[1:], start=2):
        if f"-{letter}=" in flags:
            if attached := flag[index:]:
                return not re.search("[a-zA-Z]", attached)  # tree would read them as more flags
            return _is_value(next(following, "-"))
        if f"-{letter}" not in flags:
            return False
    return True


def _is_value(word: str) -> bool:
    """Another version of the program may take no value there, and would obey a flag."""
    return not word.startswith("-") or bool(_COUNT.fullmatch(word))
