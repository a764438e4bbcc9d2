"""What a model's words are held to, and what is said in place of a false claim or advice."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from sonia_tui.config.strings import tr_in
from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.llm.contract import ReplyPart, Retract, Text
from sonia_tui.tools.claims.backdrop import Backdrop
from sonia_tui.tools.contract import Deed, Request, ToolCall, ToolResult, Turn
from sonia_tui.tools.toolbox import Toolbox
from sonia_tui.tools.understanding.health.guard import AdviceGuard
from sonia_tui.tools.understanding.health.topics import referral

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


def without_advice(
    parts: Iterable[ReplyPart], turn: Turn, entries: Sequence[Entry], toolbox: Toolbox
) -> Iterator[ReplyPart]:
    """Ends a reply where it turns into health advice, and says where to turn in its place."""
    now, earlier = deeds_in(entries, toolbox)
    guard = AdviceGuard(turn.words, [*earlier, *now])
    for part in parts:
        if isinstance(part, Retract):
            guard = AdviceGuard(turn.words, [*earlier, *now])
        yield Text(guard.push(part.delta)) if isinstance(part, Text) else part
        if guard.caught:
            break
    if rest := guard.flush():
        yield Text(rest)
    if guard.caught:
        yield from (Retract(), Text(referral(guard.caught, turn.language)))
