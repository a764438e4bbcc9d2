"""Tools, calls and results, in the markup that the model was trained on."""

import json
from collections.abc import Callable, Sequence

from sonia_tui.tools.contract import ToolCall, ToolResult, ToolSpec

CALL_OPENING = '<TOOLCALL>[{"name":"'
MAX_RESULT_TOKENS = 512
MAX_CALLS_AT_ONCE = 4


def tools_prompt(specs: Sequence[ToolSpec]) -> str:
    """Our own words, in the order and with the markers of the prompt that it was trained on."""
    return (
        "Work through these steps for every request:\n"
        "1. If one of the tools listed below does it, call that tool, and do not answer from "
        "memory.\n"
        "2. If common knowledge answers it, reply with no call.\n"
        "3. If it needs an action or fresh data that no tool gives, say briefly that you cannot "
        "do it.\n\n"
        "Take a call's arguments from the user's words or from earlier results, and ask for any "
        "that you lack.\n\n"
        "Say that something is done only when its result says so. The app asks before anything "
        "risky, so never ask for confirmation yourself.\n\n"
        "Do not repeat a call that failed, was refused or was already dealt with.\n\n"
        f"Your tools:\n{tool_list(specs)}\n\n"
        "Write a call like this:\n"
        f'{CALL_OPENING}tool_name","arguments":{{}}}}]</TOOLCALL>\n\n'
        "Its outcome then arrives like this:\n"
        '<TOOL_RESPONSE>[{"ok":true}]</TOOL_RESPONSE>\n\n'
        "Tell the user that outcome briefly."
    )


def tool_list(specs: Sequence[ToolSpec]) -> str:
    tools = [
        {"name": spec.name, "description": spec.description, "parameters": spec.parameters}
        for spec in specs
    ]
    return f"<AVAILABLE_TOOLS>{_to_json(tools)}</AVAILABLE_TOOLS>"


def parse_calls(text: str) -> list[ToolCall]:
    """At least one call. Text that is not a short list of calls gives one malformed call."""
    body = text.strip().removeprefix("<TOOLCALL>").removesuffix("</TOOLCALL>")
    try:
        items = json.loads(body)
    except (ValueError, RecursionError):
        return [malformed_call(text)]
    if not isinstance(items, list) or not 0 < len(items) <= MAX_CALLS_AT_ONCE:
        return [malformed_call(text)]
    calls = []
    for item in items:
        match {"arguments": {}} | item if isinstance(item, dict) else None:
            case {"name": str(name), "arguments": dict(arguments)}:
                calls.append(ToolCall(name, arguments))
            case _:
                return [malformed_call(text)]
    return calls


def malformed_call(text: str) -> ToolCall:
    name = text.removeprefix(CALL_OPENING).partition('"')[0]
    return ToolCall(name[:64], {}, malformed=text)


def result_tokens(results: Sequence[ToolResult], encode: Callable[[str], list[int]]) -> list[int]:
    """Results that are too long are cut inside their text, so the markup stays whole."""
    room = max(len(result.text) for result in results)
    while True:
        outcomes = [{"ok": result.ok, "result": _cut(result.text, room)} for result in results]
        tokens = encode(f"<TOOL_RESPONSE>{_to_json(outcomes)}</TOOL_RESPONSE>")
        if len(tokens) < MAX_RESULT_TOKENS:
            return tokens
        room = room * (MAX_RESULT_TOKENS - 1) // len(tokens)


def _cut(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[:room]} [cut]"


def _to_json(value: object) -> str:
    """ASCII, as in training. With "<" escaped, a tool's text cannot pose as a tag or a token."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
