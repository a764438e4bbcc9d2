"""Decides how much of the conversation fits the model's context."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sonia_tui.engines.conversation import Entry

# Errs on the high side for English and Italian. Digits and marks often take a token each.
_TOKEN = re.compile(r"[A-Za-z]{1,4}|\S")
_TOKENS_AROUND_A_MESSAGE = 6
# A trim makes the server read all that is kept again, so it should be rare and keep little.
_SHARE_KEPT = 0.4


def estimate_tokens(text: str) -> int:
    return len(_TOKEN.findall(text)) + _TOKENS_AROUND_A_MESSAGE


def tokens_of(entries: Sequence[Entry]) -> int:
    return sum(
        estimate_tokens(f"{entry.message['content']} {entry.message.get('tool_calls', '')}")
        for entry in entries
    )


class Window:
    """Starts at the same exchange for as long as everything since then fits."""

    def __init__(self) -> None:
        self._first_id: int | None = None

    def fit(self, entries: Sequence[Entry], budget: int, result_characters: int) -> list[Entry]:
        """The newest whole exchanges within `budget` tokens, and always the last one."""
        newest_first: list[Entry] = []
        tokens = count_if_trimmed = 0
        for entry in reversed(entries):
            newest_first.append(_shortened(entry, result_characters))
            tokens += tokens_of(newest_first[-1:])
            is_question = entry.message["role"] == "user"
            if is_question and (not count_if_trimmed or tokens <= budget * _SHARE_KEPT):
                count_if_trimmed = len(newest_first)
            if tokens > budget and count_if_trimmed:
                del newest_first[count_if_trimmed:]
                self._first_id = newest_first[-1].id
                break
            if entry.id == self._first_id:
                break
        return newest_first[::-1]


def _shortened(entry: Entry, characters: int) -> Entry:
    """One tool result must not fill the window."""
    text = entry.message["content"]
    if entry.message["role"] != "tool" or len(text) <= characters:
        return entry
    ends = f"{text[: characters // 2]}\n[the middle is left out]\n{text[-characters // 2 :]}"
    return replace(entry, message={**entry.message, "content": ends})
