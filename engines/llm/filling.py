"""Has a model write the arguments of one tool that was chosen for it."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol, runtime_checkable

from sonia_tui.config.languages import Language
from sonia_tui.engines.conversation import new_turn
from sonia_tui.engines.llm.contract import ReplyPart, Retract, Text
from sonia_tui.engines.llm.tool_calls import json_object
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import ToolCall, ToolSpec
from sonia_tui.tools.mcp.dates import local_now
from sonia_tui.tools.mcp.grounding import Grounding, Ungrounded

# In English, as schemas are. Told in the user's language, a model translates more of the values.
_INSTRUCTION = "Call this function for the user. Reply with its arguments as a JSON object."
# Each hundred tokens cost a small machine a second, and room in the cache that the slots share.
_CONTEXT_CHARACTERS = 2000
_DESCRIPTION_CHARACTERS = 400
_EMPTY: tuple[object, ...] = (None, "", [], {})
_NULL_AS_TEXT = ("null", "None")


@runtime_checkable
class Filler(Protocol):
    @property
    def is_small(self) -> bool:
        """Known to have under a billion parameters."""

    def fill(
        self,
        spec: ToolSpec,
        words: str,
        language: Language,
        cancellation: Cancellation,
        context: str = "",
    ) -> ToolCall | None:
        """A call of `spec`, with arguments from the user's `words` and any background `context`.

        None if cancelled, or if nothing usable came. Raises SoniaError for a server's fault.
        """


def schema_of(spec: ToolSpec) -> dict[str, Any]:
    """The tool's parameters, without what would only lengthen the prompt."""
    given = spec.parameters
    properties = {name: _brief(each) for name, each in (given.get("properties") or {}).items()}
    required = [name for name in given.get("required") or () if name in properties]
    definitions = {key: given[key] for key in ("$defs", "definitions") if key in given}
    return {"type": "object", "properties": properties, "required": required, **definitions}


def instruction_for(spec: ToolSpec, context: str) -> str:
    function = {
        "name": spec.name,
        "description": spec.description[:_DESCRIPTION_CHARACTERS],
        "parameters": schema_of(spec),
    }
    lines = context[:_CONTEXT_CHARACTERS], _INSTRUCTION, json.dumps(function, ensure_ascii=False)
    return "\n".join(lines).strip()


def call_from(
    parts: Sequence[ReplyPart], spec: ToolSpec, words: str, language: Language
) -> ToolCall | None:
    """None unless every required argument is there."""
    schema = schema_of(spec)
    properties, required = schema["properties"], schema["required"]
    if (written := _arguments_in(parts, spec.name)) is None:
        return None
    if "arguments" not in properties and isinstance(written.get("arguments"), dict):
        written = written["arguments"]  # the whole call
    given = {k: v for k, v in written.items() if k in properties and v not in _EMPTY}
    if not given.keys() >= set(required):
        return None
    arguments = {name: given.pop(name) for name in required}
    # A small model also puts a required value where an optional one goes.
    taken = [value for value in arguments.values() if isinstance(value, str)]
    grounding = Grounding(new_turn(words, language), local_now())
    for name, value in given.items():
        if value not in (*taken, *_NULL_AS_TEXT, properties[name].get("default")):
            with suppress(Ungrounded):
                arguments[name] = _as_said(grounding, name, value, properties[name])
    return ToolCall(spec.name, arguments)


def _as_said(grounding: Grounding, name: str, value: Any, schema: Mapping[str, Any]) -> Any:
    """Raises Ungrounded for what the user did not mention."""
    # Grounding finds any switch plausible, and a small model throws them at random.
    if isinstance(value, bool) and not any(map(grounding.said, re.findall("[A-Z]?[a-z]+", name))):
        raise Ungrounded(name)
    return grounding.check(name, value, schema)


def _arguments_in(parts: Sequence[ReplyPart], tool: str) -> Mapping[str, Any] | None:
    """A server that ignores the schema may send a call, or JSON amid prose or a code fence."""
    text = ""
    for part in parts:
        if isinstance(part, Text):
            text += part.delta
        elif isinstance(part, Retract):
            text = ""
        elif part.name == tool and part.malformed is None:
            return part.arguments
    return json_object(text[text.find("{") : text.rfind("}") + 1])


def _brief(schema: object) -> dict[str, Any]:
    brief = dict(schema) if isinstance(schema, Mapping) else {}
    brief.pop("title", None)
    if "description" in brief:
        brief["description"] = str(brief["description"])[:_DESCRIPTION_CHARACTERS]
    return brief
