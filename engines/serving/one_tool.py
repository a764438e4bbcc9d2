"""A model that cannot choose among tools fills in the one that the embedding chose."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sonia_tui.config.languages import words_in
from sonia_tui.engines.llm.filling import Filler
from sonia_tui.tools.contract import Tool, ToolCall, Turn
from sonia_tui.tools.reading.slots import trimmed
from sonia_tui.tools.shell.provider import RUN_COMMAND
from sonia_tui.tools.words import FILE_NAME, words_of

_IS_A_FILE = re.compile(r"(?i)(?:file_?)?(?:paths?|files?|filenames?)")
_QUOTED = re.compile(r"['\"`]([a-z_]+)['\"`]")
_EXAMPLE = re.compile(r"(?i)\be\.?g\b|example|such as|\blike\b|\betc\b")
_HAS_COMMANDS = re.compile(r"`|^ {4}\S|\.(?:sh|py|js)\b", re.MULTILINE)


def filled(model: Filler, tool: Tool, words: str, turn: Turn, context: str = "") -> ToolCall | None:
    """None if a value is lacking, which `turn.asked_for` then names."""
    schema = tool.spec.parameters
    unwanted = {*tool.known, *(["reason"] if tool.spec.name == RUN_COMMAND else [])}
    wanted = {n: each for n, each in schema.get("properties", {}).items() if n not in unwanted}
    required = [name for name in schema.get("required", ()) if name in wanted]
    spec = replace(tool.spec, parameters={**schema, "properties": wanted, "required": required})
    call = model.fill(spec, words, turn.language, turn.cancellation, context) if wanted else None
    written = {n: _unframed(v, words, turn) for n, v in (call.arguments if call else {}).items()}
    places = [name for name in required if _IS_A_FILE.fullmatch(name)]
    if len(places) == 1 and (files := FILE_NAME.findall(words)):  # it may write their content
        if isinstance(written.get(places[0]), list):
            written[places[0]] = files
        elif len(files) == 1 and files[0] not in str(written.get(places[0])):
            written[places[0]] = files[0]
    if tool.risk == "read" or tool.spec.is_said_to_read:
        written |= {n: o for n in required if (o := _option(wanted[n], written.get(n), words))}
    for name in required:
        if name not in written or _is_a_placeholder(written[name], name, tool):
            turn.asked_for = name.replace("_", " ")
            return None
    return ToolCall(tool.spec.name, {**written, **tool.known})


def _option(schema: Mapping[str, Any], written: object, words: str) -> object:
    """Where a read has a few ways to look, she asks for none: it is the one said, or the first."""
    quoted = dict.fromkeys(_QUOTED.findall(str(schema.get("description", ""))))
    is_closed = len(quoted) > 1 and not _EXAMPLE.search(str(schema.get("description")))
    options = schema.get("enum") or ([*quoted] if is_closed else [])
    said = (each for each in options if str(each).lower() in words_of(words))
    return next(said, written if written in options else next(iter(options), None))


def _is_a_placeholder(value: object, name: str, tool: Tool) -> bool:
    """Told no name, a small model calls a branch "new_branch"."""
    if not isinstance(value, str) or not name.lower().endswith(("name", "title")):
        return False
    return set(words_of(value)) <= {"new", "my", *words_of(f"{tool.spec.name} {name}")}


def _unframed(value: object, words: str, turn: Turn) -> object:
    """A small model gives the whole of "commit with the message fix it" for the message."""
    if not isinstance(value, str) or words_of(value) != words_of(words):
        return value
    marks = "|".join(words_in(turn.language, "before_values"))
    parts = re.split(rf"(?i)\b(?:{marks})\b[\s:,]+", words, maxsplit=1)
    return trimmed(parts[1]) if len(parts) == 2 else value


def has_commands(skill_text: str) -> bool:
    return bool(_HAS_COMMANDS.search(skill_text))
