"""Secrets that a name gives away: `password: x`, `API_KEY=x`, `"token": "x"`, `--password x`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sonia_tui.tools.blotting.shapes import Span
from sonia_tui.tools.blotting.values import (
    choices,
    holds_nothing,
    is_code,
    is_prose,
    is_random,
    word,
)

_SEEN = 200  # characters on each side of a name that are looked at to judge it


def _names(kind: str) -> str:
    return choices(kind).replace(" ?", r"\s?").replace(" ", r"[\x20_.-]?")


_NAME = re.compile(
    rf"(?:(?P<sure>{_names('sure')})|(?P<likely>{_names('likely')})"
    rf"|(?<![a-z])(?P<numeric>{_names('numeric')}))(?-i:(?![a-z]))",
    re.IGNORECASE,
)
_QUOTE = r"(?:\\{0,3}[\"'`])"
# What leads from a name to its value. The first that fits is taken.
_JOINT = re.compile(
    r"(?P<tail>[\w-]{0,40}+)(?:"
    rf"{_QUOTE}?,?\s{{1,40}}(?:[+-] *)?{_QUOTE}?value{_QUOTE}? ?[:=] *(?P<paired>)"
    rf"|{_QUOTE},\s{{0,40}}(?={_QUOTE})(?P<listed>)"
    r"|>(?=[^<\n]{1,200}</)(?P<tagged>)"
    r"|: ?[\w.\[\]| ]{1,40} = (?=[\"'])(?P<typed>)"
    rf"|(?P<words>(?: [\w'’@.()-]{{1,30}}){{0,4}}?)(?:{_QUOTE}\]?|\*\*)?"
    rf"(?:[ \t]{{0,40}}(?P<sign>:=|=>|=(?![=~])|:(?!:))(?:\*\*(?= ))?"
    rf"| (?P<said>{choices('is')}):? )"
    r"[ \t]{0,40}|[ \t]{1,40}(?P<spaced>))",
    re.IGNORECASE,
)
_QUOTED = re.compile(
    r"(?:[bru]?(?P<triple>\"{3}|'{3})(?P<long>(?s:.){0,8000}?)(?:(?P=triple)|\Z))"
    r"|\\{1,3}\"(?P<escaped>(?:[^\\\n]|\\(?!\\{0,2}\"))*+)"
    r"|[bru]?(?P<quote>[\"'`])(?P<plain>(?:\\.|''(?=\w)|(?!(?P=quote))[^\n])*+)"
)
_TO_LINE_END = re.compile(r"(?:(?!\\n[\w#\"\\])[^\r\n])*+")
_TO_SPACE = re.compile(r"(?:(?!\\[n\"]|[\"'`](?!\w)|[&;]\w{1,40}=)\S)*+")
_TO_TAG = re.compile(r"[^<\n]*+")
_NUMBER = re.compile(r"(?:\d++|null|true|false)(?=[,}\s])")  # in JSON
_PREFIX = re.compile(r"[\w.-]*+")  # matched against the reversed text
_LINE_START = re.compile(r"(?:^|\S:|\\n|\d-)[\s\d+<>#*;-]*+(?:export |set |ENV )?$")
_PROGRAM = re.compile(r"\b(?:const|let|var|def|if|elif|while|for|return|lambda|param|class) |\(")
_BLOCK = re.compile(r"(?:[|>][+-]?)?\r?\n")
_ROW = re.compile(r"(?P<indent>[+-]?[ \t]*+)(?:- )?(?P<text>[^\r\n]*+)\r?\n?")


@dataclass(frozen=True)
class _Name:
    kind: str  # its key in secrets.toml
    whole: str
    line: str  # what stands before it

    @property
    def is_variable(self) -> bool:
        """Of the environment, whose values are never code."""
        return self.whole.lstrip("-").isupper()


def named_secrets(text: str) -> Iterator[Span]:
    at = 0
    while found := _NAME.search(text, at):
        at = found.end()
        joint = _JOINT.match(text, at)
        if joint and (name := _name_of(found, joint)):
            for span in _values(text, name, joint):
                at = max(at, span[1])
                yield span


def _name_of(found: re.Match[str], joint: re.Match[str]) -> _Name | None:
    before = found.string[max(0, found.start() - _SEEN) : found.start()].rpartition("\n")[2]
    prefix = (_PREFIX.match(before[::-1]) or [""])[0][::-1]
    line, words = before.removesuffix(prefix), joint["words"] or ""
    after = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", joint["tail"])
    kind = "numeric" if word("numeric").fullmatch(found[0]) else str(found.lastgroup)
    if word("about").search(f"{after} {words}") or (line.endswith("/") and line[-2:] != "//"):
        return None
    if words and (joint["tail"] or "_" in prefix + found[0] or kind == "likely"):
        return None
    if words and (joint["sign"] == "=" or _PROGRAM.search(line)):
        return None
    whole = prefix + found[0] + joint["tail"]
    if whole == "PASS" and joint["sign"] == ":":  # a test's verdict
        return None
    return _Name(kind, whole, line)


def _values(text: str, name: _Name, joint: re.Match[str]) -> Iterator[Span]:
    at, form = joint.end(), joint.lastgroup
    is_flag = name.whole.startswith("--")
    if form == "listed" and not (is_flag or name.line[:-1].endswith(("define(", "setdefault("))):
        return
    if form == "spaced" and not (is_flag or re.fullmatch(r"[+-]?(?:ENV|ARG) ", name.line)):
        if not name.line.strip() and name.kind == "sure":  # a line of two words
            rest = text[at : at + _SEEN].partition("\n")[0].rstrip()
            if re.fullmatch(r"(?=.*\d)(?=.*[a-zA-Z])[^\s()]{6,}", rest):
                yield at, at + len(rest)
        return
    if form == "sign" and (block := _BLOCK.match(text, at)):
        yield from _block(text, name, block)
    elif quoted := _QUOTED.match(text, at, at + _SEEN):
        is_closing = name.line.count(text[at]) % 2 and text[at] not in joint[0]  # "Password: "
        group = str(quoted.lastgroup)
        if not is_closing and _is_secret(quoted[group], name, is_literal=True):
            whole = _QUOTED.match(text, at) or quoted
            yield whole.span(str(whole.lastgroup))
    else:
        yield from _bare(text, name, joint)


def _bare(text: str, name: _Name, joint: re.Match[str]) -> Iterator[Span]:
    at, form = joint.end(), joint.lastgroup
    is_tight = joint[0].endswith("=")
    starts_line = bool(_LINE_START.search(name.line)) and not name.whole.startswith("--")
    is_one_word = form in ("spaced", "said") or (is_tight and not starts_line)
    reach = _TO_SPACE if is_one_word or name.kind != "sure" else _TO_LINE_END
    reach = _TO_TAG if form == "tagged" else reach
    reach = _NUMBER if '":' in joint[0] and _NUMBER.match(text, at) else reach
    line = text[at : at + _SEEN].partition("\n")[0].rstrip()
    value = (reach.match(line) or [""])[0]
    if form == "said":  # "the password is wrong", but "the password is swordfish."
        is_word = value.strip(".,;:!?)").replace("-", "").replace("'", "").isalpha()
        is_last = len(line) <= len(value) and not re.search(r"(?:ed|ing|t[oa])\W*$", value)
        if is_word and (not is_last or word("state").match(value)):
            return
    elif form == "spaced" and (
        value.startswith("-") or re.fullmatch(r"[A-Z_\W]+|[a-z]{,4}", value)
    ):
        return  # the usage of a flag
    if not (is_tight and name.is_variable) and form in ("sign", "paired"):
        in_code = bool(_PROGRAM.search(name.line)) or name.whole.startswith(("self.", "this."))
        is_yaml = joint["sign"] != "=" and name.is_variable
        if is_code(line, "" if is_yaml else name.whole, in_code) or is_prose(line):
            return
    if _is_secret(value, name, is_literal=False):
        yield at, at + len((reach.match(text, at) or [""])[0].rstrip())


def _block(text: str, name: _Name, opening: re.Match[str]) -> Iterator[Span]:
    """YAML's text of several lines, or values that stand alone on the lines under their name."""
    is_text, depth = opening[0][0] in "|>", len(name.line)
    if not is_text and (name.kind != "sure" or _PROGRAM.search(name.line) or name.is_variable):
        return
    at = opening.end()
    while (row := _ROW.match(text, at)) and (value := row["text"].rstrip()):
        is_under = len(row["indent"]) > min(depth, len(name.line) - len(name.line.lstrip("+- ")))
        is_alone = re.fullmatch(r"(?=.*\d)[^\s:=(),]{6,200}", value[: _SEEN + 1])
        if not (is_under if is_text else is_alone):
            return
        yield row.span("text")
        at = row.end()


def _is_secret(value: str, name: _Name, is_literal: bool) -> bool:
    if holds_nothing(value) or holds_nothing(value.rstrip(",;:.)")):
        return False
    if name.kind == "numeric":
        return bool(re.fullmatch(r"\d{3,12}\W?", value))
    if name.kind == "sure":
        return not (is_literal and is_prose(value))
    # GITHUB_TOKEN=abcdefgh is one, whatever it reads as.
    is_setting = name.is_variable and name.whole.endswith(("_TOKEN", "PASS")) and not is_literal
    return is_random(value.rstrip(",;)")) or (is_setting and len(value) > 5 and not value.isdigit())
