"""What a model's words are held to, and what is said in place of a false claim."""

import json
from collections.abc import Sequence
from itertools import pairwise

from sonia_tui.config.strings import tr_in
from sonia_tui.engines.conversation import Entry
from sonia_tui.tools.claims.backdrop import Backdrop
from sonia_tui.tools.contract import Deed, Request, ToolCall, ToolResult, Turn
from sonia_tui.tools.toolbox import Toolbox

_ENTRIES_RECALLED = 200


def deeds_in(entries: Sequence[Entry], toolbox: Toolbox) -> tuple[list[Deed], list[Deed]]:
    """The calls that succeeded since the user's last turn, and those before it."""
    now: list[Deed] = []
    earlier: list[Deed] = []
    for entry, answer in pairwise(entries[-_ENTRIES_RECALLED:]):
        for function in (call["function"] for call in entry.message.get("tool_calls", ())):
            if answer.ok:
                call = ToolCall(function["name"], json.loads(function["arguments"]))
                now.append(toolbox.caller.deed(call, answer.message["content"]))
        if answer.message["role"] == "user" and not answer.aside:
            earlier, now = earlier + now, []
    return now, earlier


def backdrop_of(request: Request | None, entries: Sequence[Entry], is_a_line: bool) -> Backdrop:
    """`is_a_line`: the user's words are among the `entries` already."""
    messages = [entry.message for entry in entries[-_ENTRIES_RECALLED:] if not entry.aside]
    turns = [at for at, message in enumerate(messages) if message["role"] == "user"]
    end = turns.pop() if is_a_line and turns else len(messages)
    since = messages[turns[-1] + 1 : end] if turns else []
    is_only_words = all(each["role"] == "assistant" and each["content"] for each in since)
    last_reply = " ".join(each["content"] for each in since) if is_only_words else ""
    return Backdrop(request, tuple(messages[at]["content"] for at in turns), last_reply.strip())


def what_happened(results: Sequence[ToolResult], turn: Turn, is_a_look: bool = False) -> str:
    told = list(dict.fromkeys(filter(None, (result.spoken for result in results))))
    if told and (is_a_look or not results[-1].ok):
        return " ".join(told)
    if is_a_look:
        return tr_in(turn.language, "cascade.not_checked")
    closing = "cascade.nothing_else" if any(d.changes for d in turn.deeds) else "cascade.not_done"
    return " ".join([*told, tr_in(turn.language, closing)])
