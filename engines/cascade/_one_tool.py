"""A model that cannot choose among tools fills in the one that the embedding chose."""

import re
from dataclasses import replace

from sonia_tui.engines.llm._filling import Filler
from sonia_tui.tools.contract import Tool, ToolCall, Turn

_HAS_COMMANDS = re.compile(r"`|^ {4}\S|\.(?:sh|py|js)\b", re.MULTILINE)


def filled(model: Filler, tool: Tool, words: str, turn: Turn, context: str = "") -> ToolCall | None:
    """None if the model wrote nothing usable for a value that is needed."""
    schema = tool.spec.parameters
    unwanted = {*tool.known, *(["reason"] if tool.spec.name == "run_command" else [])}
    wanted = {n: each for n, each in schema.get("properties", {}).items() if n not in unwanted}
    required = [name for name in schema.get("required", ()) if name in wanted]
    call = None
    if wanted:
        spec = replace(tool.spec, parameters={**schema, "properties": wanted, "required": required})
        call = model.fill(spec, words, turn.language, turn.cancellation, context)
    if not call and required:
        return None
    return ToolCall(tool.spec.name, {**(call.arguments if call else {}), **tool.known})


def has_commands(skill_text: str) -> bool:
    return bool(_HAS_COMMANDS.search(skill_text))
