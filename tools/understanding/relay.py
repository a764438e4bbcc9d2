"""One tool that stands for all those which come and go, so that a model's list never changes."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sonia_tui.tools.contract import Tool, ToolCall, ToolSpec
from sonia_tui.tools.defining import brief

RELAY = ToolSpec(
    "use_tool",
    "Call one of the further tools that the app lists after the user's words.",
    {
        "type": "object",
        "properties": {
            "name": {"type": "string"},
            "arguments": {"type": "object", "additionalProperties": True},
        },
        "required": ["name", "arguments"],
    },
)
_PURPOSE_CHARACTERS, _MEANING_CHARACTERS = 120, 50


def unwrapped(call: ToolCall, tools: Mapping[str, Tool]) -> ToolCall:
    """The call that the relay was asked for. Any other is left as it is."""
    if call.name != RELAY.name or call.malformed is not None:
        return call
    name, given = str(call.arguments.get("name")), call.arguments.get("arguments") or {}
    if isinstance(given, str):  # some models write an object as text
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    if not isinstance(given, Mapping):
        return replace(call, name=name, arguments={}, malformed=str(given))
    known = tools[name].known if name in tools else {}
    return replace(call, name=name, arguments={**known, **given})


def wrapped(call: Mapping[str, Any]) -> dict[str, Any]:
    """A stored call as the model would have had to make it, since it copies what it sees."""
    name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
    given = json.dumps({"name": name, "arguments": arguments}, ensure_ascii=False)
    return {**call, "function": {"name": RELAY.name, "arguments": given}}


def signature(tool: Tool, is_explained: bool) -> str:
    """As in `git_log(max_count?: integer): Shows the commit logs`: a fraction of its schema."""
    schema = tool.spec.parameters
    required = schema.get("required") or ()
    wanted = {
        n: each for n, each in (schema.get("properties") or {}).items() if n not in tool.known
    }
    parameters = ", ".join(
        f"{name}{'' if name in required else '?'}: {_kind(wanted[name], is_explained)}"
        for name in sorted(wanted, key=lambda name: name not in required)
    )
    return f"{tool.spec.name}({parameters}): {brief(tool.spec.description, _PURPOSE_CHARACTERS)}"


def _kind(schema: object, is_explained: bool) -> str:
    if not isinstance(schema, Mapping):
        return "any"
    if isinstance(values := schema.get("enum"), list):
        kind = "|".join(json.dumps(value, ensure_ascii=False) for value in values)
    elif isinstance(forms := schema.get("anyOf") or schema.get("oneOf"), list):
        kind = "|".join(_kind(form, False) for form in forms).removesuffix("|null")
    elif "items" in schema:
        kind = f"[{_kind(schema['items'], False)}]"
    else:
        named = schema.get("type", "any")
        kind = "|".join(map(str, named)) if isinstance(named, list) else str(named)
    meaning = schema.get("description") if is_explained else None
    return f"{kind} ({brief(str(meaning), _MEANING_CHARACTERS)})" if meaning else kind
