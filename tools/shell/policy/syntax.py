"""Finds the simple commands and redirections in a line of shell."""

import re
import shlex
from dataclasses import dataclass, field
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_BASH = Language(tree_sitter_bash.language())

_JOINERS = {"program", "list", "pipeline", "redirected_statement", "subshell", "comment"}
_WORDS = {"command_name", "word", "number", "string", "raw_string", "concatenation"}
_PARTS = {"string_content", "variable_name", "file_descriptor"}
# The parser and the shell split words differently at these.
_DISPUTED = re.compile(r"[^\S \t\n]|[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\u200b\u2060\ufeff]|\\\n")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_COMPUTED = re.compile(r"[$`;&|<>()\s]|\{.*(,|\.\.)|^~[-+\d]")
HARMLESS_ASSIGNMENT = re.compile(r"(TZ|LANG|LC_[A-Z]+)=[\w./+-]*")


@dataclass(frozen=True)
class Word:
    text: str  # without its quotes
    from_home: bool = False
    is_glob: bool = False


@dataclass(frozen=True)
class Redirection:
    target: Word
    truncates: bool
    writes: bool


@dataclass
class Script:
    commands: list[list[Word]] = field(default_factory=list)
    redirections: list[Redirection] = field(default_factory=list)
    lone: bool = False  # one program and its arguments, and nothing else
    opaque: bool = False  # part of it is only known once it runs
    piped: bool = False  # such programs joined by "|", and nothing else


def parse(line: str) -> Script:
    source = line.strip(" \t\n").encode(errors="replace")
    root = Parser(_BASH).parse(source).root_node
    script = Script(opaque=root.has_error or bool(_DISPUTED.search(line)))
    pending = [root]
    while pending:
        node = pending.pop()
        _read(node, script)
        pending.extend(reversed(node.named_children))
    only = root.children[0] if root.child_count == 1 else root
    if only.text == source:
        script.lone = _is_plain(only)
        parts = only.children if only.type == "pipeline" else [root]
        script.piped = all(part.type == "|" or _is_plain(part) for part in parts)
    return script


def _is_plain(node: Node) -> bool:
    return node.type == "command" and all(child.type in _WORDS for child in node.children)


def _read(node: Node, script: Script) -> None:
    if node.type == "command":
        _read_command(node, script)
    elif node.type == "file_redirect":
        _read_redirection(node, script)
    elif node.type == "variable_assignment":
        script.opaque |= not HARMLESS_ASSIGNMENT.fullmatch(_text(node))
    elif node.type not in _JOINERS | _WORDS | _PARTS:
        script.opaque = True


def _read_command(node: Node, script: Script) -> None:
    parts = [part for part in node.children if not part.type.endswith(("assignment", "redirect"))]
    script.opaque |= any(left.end_byte == right.start_byte for left, right in pairwise(parts))
    script.opaque |= _text(node).split() != " ".join(map(_text, node.children)).split()
    if parts:
        script.commands.append([_word(part, script) for part in parts])


def _read_redirection(node: Node, script: Script) -> None:
    targets = node.children_by_field_name("destination")
    script.opaque |= len(targets) > 1  # the parser takes later arguments for more targets
    truncates = any(part.type in (">", ">|", "&>", ">&") for part in node.children)
    writes = not any(part.type.startswith("<") for part in node.children)
    script.redirections += [Redirection(_word(each, script), truncates, writes) for each in targets]


def _word(node: Node, script: Script) -> Word:
    raw = _text(node)
    bare = _QUOTED.sub("_", raw)
    double_quoted = "".join(part for part in _QUOTED.findall(raw) if part.startswith('"'))
    script.opaque |= bool(_COMPUTED.search(bare) or re.search(r'`|\$(?!")|\\\$', double_quoted))
    try:
        (text,) = shlex.split(raw)
    except ValueError:
        script.opaque, text = True, raw
    from_home = bool(re.match(r"~[\w.-]*(/|$)", raw))
    return Word(text, from_home, bool(re.search(r"[*?\[]", bare)))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
