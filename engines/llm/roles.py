"""Keeps a streamed reply to the assistant's own turn. Pure."""

from collections.abc import Iterable, Iterator
from functools import cache

from sonia_tui.config.languages import LANGUAGES, alternatives, language_data
from sonia_tui.engines.llm.contract import ReplyPart
from sonia_tui.engines.llm.dialects import Ending, rows
from sonia_tui.engines.llm.lookahead import Lookahead, Phrases, scanned

_LABELS = (
    "{}:", "{} :", "**{}:**", "**{}**:", "*{}:*", "*{}*:", "__{}:__", "[{}]:", "[{}]", "<{}>",
    "# {}:", "## {}:", "### {}:", "### {}\n", "> {}:",
)  # fmt: skip
_TOKENS = (
    "<|im_start|>{}", "<|{}|>", "<｜{}｜>", "<start_of_turn>{}", "<|turn>{}",
    "<|start_header_id|>{}<|end_header_id|>", "<|start_of_role|>{}<|end_of_role|>",
)  # fmt: skip
_OWN_TOKENS = [token.format(role) for token in _TOKENS for role in ("assistant", "model")]
_OTHER_TOKENS = [token.format(role) for token in _TOKENS for role in ("user", "human", "system")]
_STOPS = Phrases(mark for row in rows(Ending) for mark in row.marks)
_ENDS = Phrases([*_OTHER_TOKENS, *_STOPS.whole])
# Thinking can quote the user, and is retracted only when it ends. Past this, waiting costs more.
_AWAITED_CHARACTERS = 2000


def without_roles(parts: Iterable[ReplyPart]) -> Iterator[ReplyPart]:
    """Goes inside `without_written_calls`, which then never sees the calls of an invented turn."""
    return scanned(parts, _own_turn)


@cache
def _labels() -> tuple[Phrases, Phrases]:
    def written(role: str) -> list[str]:
        names = (n for each in LANGUAGES for n in alternatives(language_data(each, "roles")[role]))
        return [label.format(name) for name in names for label in _LABELS]

    own = Phrases([*written("assistant"), *_OWN_TOKENS, "assistant\n", "model\n"])
    return own, Phrases([*written("user"), *_OTHER_TOKENS, "user\n"])


def _own_turn(reply: Lookahead) -> Iterator[ReplyPart]:
    start = at = _beginning(reply)
    in_code, last = False, ""
    while True:
        if not reply.has_arrived(at):
            yield from reply.text(start, at)
            start = at
        if not (char := reply[at]):
            break
        before = reply[at - 1]
        # "user:" in the middle of a line is prose, and "User:" after a full stop is not.
        may_label = last == "\n" or (before == " " and last in ".!?" and not char.islower())
        if char in "<[" or (may_label and not char.isspace()):
            yield from reply.text(start, at)
            start = at
            is_end = before != "`" and reply.after(at, _ENDS)
            if not in_code and (is_end or (may_label and _is_user(reply, at))):
                reply[at + _AWAITED_CHARACTERS]
                break
        in_code ^= char == before == reply[at - 2] == "`" and reply[at - 3] != "`"
        last = last if char in " \t" else char
        at += 1
    yield from (call for place, call in reply.calls if place <= at)


def _is_user(reply: Lookahead, at: int) -> bool:
    return reply.after(at, _labels()[1]) is not None


def _beginning(reply: Lookahead) -> int:
    """After the labels, and after the user's turn if the model began by copying it."""
    own, at = _labels()[0], reply.skip(0)
    if _is_user(reply, at):
        while reply[at] and not (reply[at - 1] in "\n>" and reply.after(at, own)):
            at += 1
    while end := reply.after(at, own) or (reply[at] == "<" and reply.after(at, _STOPS)):
        at = reply.skip(end)
    return at
