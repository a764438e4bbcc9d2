"""The first real error in a program's output: not a warning, and not make's "Error 1" after it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_LINE_CHARACTERS = 500
_LINES_AROUND = 8
_REACH = 400  # lines of one traceback
_COLOUR = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_NOT_THE_USERS = re.compile(r"^(node:|<)|/(node_modules|(site|dist)-packages|lib/python[\d.]+)/")

_FILE = r"(?P<file>[^\s:()\"][^:()\"]*)"
_AT = rf"{_FILE}:(?P<line>\d+)(?::\d+)?"
_EXCEPTION = r"(?:[\w.]*(?:Error|Exception))(?: \[\w+\])?(?::.*)?"

# Errors that have their place on the same line: compilers, tsc, the linker, make, Go.
_PLACED = [
    re.compile(pattern)
    for pattern in (
        rf"{_AT}(?::| -) (?:fatal )?error(?: TS\d+|\[\w+\])?: (?P<text>.+)",
        rf"{_FILE}\((?P<line>\d+),\d+\): error \w+: (?P<text>.+)",
        rf"(?:\S*ld: )?{_FILE}:(?:(?P<line>\d+)|\(\S+\)): "
        r"(?P<text>(?:undefined reference|multiple definition) .+)",
        rf"{_AT}: \*\*\* (?P<text>.+?)(?:\.  Stop\.)?",
        r"(?P<file>\S+\.go):(?P<line>\d+):\d+: (?P<text>.+)",
    )
]
_PYTHON_FRAME = re.compile(r'\s*File "(?P<file>[^"]+)", line (?P<line>\d+).*')
_PYTEST_HEADING = re.compile(r"_+ \S.* _+|=+ .* =+")
_PYTEST_ERROR = re.compile(r"E {3,}(?P<text>\S.*)")
_PYTEST_FRAME = re.compile(r"(?P<file>[^\s:][^:]*\.py):(?P<line>\d+):(?: in \S+| [\w.]+)?")
_RUST_ERROR = re.compile(r"error(?:\[\w+\])?: (?P<text>.+)")
_RUST_PLACE = re.compile(rf"\s*--> {_AT}")
_RUST_PANIC = re.compile(rf"thread .* panicked at {_AT}:")
_NODE_ERROR = re.compile(rf"\s*(?:Uncaught )?(?P<text>{_EXCEPTION})")
_NODE_FRAME = re.compile(rf"\s+at (?:.* \()?(?:file://)?{_AT}\)?(?: \{{)?")
_NODE_HEADING = re.compile(r"(?:file://)?(?P<file>/[^:]+):(?P<line>\d+)")

# With no place, the best first. The last only tell that something before them failed.
_UNPLACED = [
    re.compile(pattern)
    for pattern in (
        r"(?:FAILED|ERROR) (?P<file>\S+\.py)\S* - (?P<text>.+)",
        r"\S*make(?:\[\d+\])?: \*\*\* (?P<text>[^\[].+?)(?:\.  Stop\.)?",
        r"(?i)(?!.*\bwarning\b)(?P<text>(?:\S+: )*(?:fatal(?: error)?|error|panic)(?:\[\w+\])?: .+"
        r"|.*(?:: (?:command )?not found|no such file or directory|permission denied"
        r"|segmentation fault).*)",
        r"npm (?:error|ERR!) (?!code |errno |syscall |path |A complete log)(?P<text>\S.*)",
        r"(?P<text>(?:\S+ ){0,3}\[?(?:ERROR|FATAL|CRITICAL|FAIL(?:ED)?)\b.+)",
        r"\S*make(?:\[\d+\])?: \*\*\* (?P<text>.+)",
    )
]


@dataclass(frozen=True)
class Failure:
    message: str  # in the program's own words
    file: str  # empty if the output names none
    line: int | None
    quote: str  # the whole line that has the message
    passage: str  # the lines around it


_Found = tuple[int, str, re.Match[str] | None]  # the message's line, the message, and its place


def first_error(output: str) -> Failure | None:
    """None if nothing in it reads as an error. Blot its secrets first."""
    lines = [each[:_LINE_CHARACTERS].rstrip() for each in _COLOUR.sub("", output).splitlines()]
    readers = (_on_one_line, _of_python, _of_pytest, _of_rust, _of_node)
    placed = (read(lines, at) for at, line in enumerate(lines) if line for read in readers)
    if not (found := next(filter(None, placed), None) or _with_no_place(lines)):
        return None
    at, message, place = found
    where = place.groupdict() if place else {}
    passage = "\n".join(lines[max(at - _LINES_AROUND, 0) : at + _LINES_AROUND])
    line = int(where["line"]) if where.get("line") else None
    return Failure(message.strip(), where.get("file") or "", line, lines[at].strip(), passage)


def _on_one_line(lines: Sequence[str], at: int) -> _Found | None:
    found = next(filter(None, (each.fullmatch(lines[at]) for each in _PLACED)), None)
    return (at, found["text"], found) if found else None


def _of_python(lines: Sequence[str], at: int) -> _Found | None:
    if not _PYTHON_FRAME.fullmatch(lines[at]):
        return None
    indent = len(lines[at]) - len(lines[at].lstrip())
    for end, line in enumerate(lines[at : at + _REACH], at):
        if line[:indent].strip():
            is_named = re.fullmatch(r"[\w.]+(?::.*)?", line.strip())
            return (end, line, _own(_PYTHON_FRAME, lines[at:end][::-1])) if is_named else None
    return None


def _of_pytest(lines: Sequence[str], at: int) -> _Found | None:
    """A long report has the place after its `E` lines, and a short one before them."""
    if not (found := _PYTEST_ERROR.fullmatch(lines[at])):
        return None
    if place := _PYTHON_FRAME.fullmatch(lines[at][1:]):  # a syntax error, which is named below
        rest = enumerate(lines[at : at + _LINES_AROUND], at)
        named = ((n, line[1:], place) for n, line in rest if _NODE_ERROR.fullmatch(line[1:]))
        return next(named, None)
    after = _in_one_report(lines[at : at + _REACH])
    before = _in_one_report(lines[max(at - _REACH, 0) : at][::-1])
    closing = next((line for line in after if line and not line.startswith("E")), "")
    return at, found["text"], _own(_PYTEST_FRAME, [closing, *before])


def _in_one_report(lines: Sequence[str]) -> Sequence[str]:
    ends = (at for at, line in enumerate(lines) if _PYTEST_HEADING.fullmatch(line))
    return lines[: next((at for at in ends if lines[at].strip("_ ")), len(lines))]


def _of_rust(lines: Sequence[str], at: int) -> _Found | None:
    following = "".join(lines[at + 1 : at + 2])
    if following and (panic := _RUST_PANIC.fullmatch(lines[at])):
        return at + 1, following, panic
    found, place = _RUST_ERROR.fullmatch(lines[at]), _RUST_PLACE.fullmatch(following)
    return (at, found["text"], place) if found and place else None


def _of_node(lines: Sequence[str], at: int) -> _Found | None:
    if not (found := _NODE_ERROR.fullmatch(lines[at])):
        return None
    heading = _own(_NODE_HEADING, lines[max(at - 4, 0) : at])
    return at, found["text"], heading or _own(_NODE_FRAME, lines[at : at + 3 * _LINES_AROUND])


def _own(frame: re.Pattern[str], lines: Sequence[str]) -> re.Match[str] | None:
    """The first frame in the user's own code, or else the first."""
    frames = list(filter(None, map(frame.fullmatch, lines)))
    own = (each for each in frames if not _NOT_THE_USERS.search(each["file"]))
    return next(own, frames[0] if frames else None)


def _with_no_place(lines: Sequence[str]) -> _Found | None:
    for pattern in _UNPLACED:
        for at, line in enumerate(lines):
            if found := pattern.fullmatch(line.strip()):
                return at, found["text"], found
    return None
