"""Turns the conversation into messages that the strictest chat template accepts. Pure.

But for the note, more entries only ever add to the end of the result, so a server's cache holds.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from sonia_tui.engines.conversation import Entry
from sonia_tui.tools.contract import ToolSpec

Message = dict[str, Any]

# Stands in for the user where a template needs one and Sonia spoke first.
NO_WORDS = "(The user has said nothing yet.)"
# Without it, a model takes the user's next words for more of the tool's output.
CUT_OFF = "(I was interrupted before I could report the result.)"


def chat_messages(
    system: str, entries: Sequence[Entry], with_tools: bool, note: str = ""
) -> list[Message]:
    messages: list[Message] = []
    unreported: list[str] = []  # tool results that no words of the assistant's have followed
    for entry in entries:
        message = entry.message
        role, text = message["role"], message["content"].strip()
        calls = message.get("tool_calls") if with_tools else None
        if role == "tool":
            unreported.append(text)
            if with_tools:
                messages.append(dict(message))
        elif text or calls:
            if role == "user" and unreported:
                _add(messages, "assistant", CUT_OFF)
            unreported = []
            _add(messages, role, text, calls)
    if unreported and not with_tools:
        _add(messages, "user", "(Tool result: {})".format("\n".join(unreported)))
    if not messages or messages[-1]["role"] == "assistant":
        _add(messages, "user", NO_WORDS)
    asked = next(message for message in reversed(messages) if message["role"] == "user")
    asked["content"] = with_note(asked["content"], note)
    return [{"role": "system", "content": system}, *messages] if system else messages


def with_note(words: str, note: str) -> str:
    return f"{words}\n\n[From the app: {note}]" if note else words


def tool_definitions(tools: Sequence[ToolSpec]) -> list[Mapping[str, Any]]:
    return [{"type": "function", "function": _without_loose_patterns(vars(tool))} for tool in tools]


def _without_loose_patterns(schema: Any) -> Any:
    """For one that is not anchored, llama-server refuses the request. Our own check keeps it."""
    if isinstance(schema, list):
        return [_without_loose_patterns(each) for each in schema]
    if not isinstance(schema, Mapping):
        return schema
    pattern = schema.get("pattern")
    is_loose = isinstance(pattern, str) and not (pattern.startswith("^") and pattern.endswith("$"))
    kept = (key for key in schema if not (is_loose and key == "pattern"))
    return {key: _without_loose_patterns(schema[key]) for key in kept}


def _add(messages: list[Message], role: str, text: str, calls: object = None) -> None:
    if not messages and role == "assistant":
        messages.append({"role": "user", "content": NO_WORDS})
    if messages and messages[-1]["role"] == role:
        text = f"{messages.pop()['content']}\n{text}".strip()
    messages.append({"role": role, "content": text} | ({"tool_calls": calls} if calls else {}))
