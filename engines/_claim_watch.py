"""Judges a speech model's reply as it is written, since its sound cannot wait for each sentence."""

from typing import Literal

from sonia_tui.engines.cascade._truth import deeds_in
from sonia_tui.engines.contract import EngineContext

Verdict = Literal["sound", "doubtful", "false"]  # doubtful: false unless the sentence goes on


class ClaimWatch:
    """For one reply to the user's `words`. `is_a_line`: they are in the conversation already."""

    def __init__(self, context: EngineContext, words: str, is_a_line: bool, wary: bool) -> None:
        from sonia_tui.tools._claims import ClaimGuard  # its patterns would delay Ready

        now, earlier = deeds_in(context.conversation._recent, context.toolbox)
        if not is_a_line:
            now, earlier = [], earlier + now
        self._guard = ClaimGuard(words, now, earlier, wary)
        self._read = 0
        self._is_doubtful = False

    def judge(self, text: str, is_over: bool = False) -> Verdict:
        """`text` is the whole reply so far."""
        if len(text) > self._read:
            self._guard.push(text[self._read :])
            self._read, self._is_doubtful = len(text), self._guard.would_catch()
        if not self._is_doubtful:
            return "sound"
        has_ended = is_over or self._guard.caught or text.endswith((".", "!", "?", "…"))
        return "false" if has_ended else "doubtful"
