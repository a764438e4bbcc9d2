"""Judges a speech model's reply as it is written, since its sound cannot wait for each sentence."""

from typing import Literal

from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.serving.truth import backdrop_of, deeds_in
from sonia_tui.tools.contract import Request
from sonia_tui.tools.understanding.health.guard import AdviceGuard

Verdict = Literal["sound", "doubtful", "false"]  # doubtful: false unless the sentence goes on


class ClaimWatch:
    """For one reply to the user's `request`. `is_a_line`: it is in the conversation already."""

    def __init__(
        self, context: EngineContext, request: Request | None, is_a_line: bool, has_failed: bool
    ) -> None:
        from sonia_tui.tools.claims.guard import ClaimGuard  # its patterns would delay Ready

        now, earlier = deeds_in(context.conversation.recent, context.toolbox)
        if not is_a_line:
            now, earlier = [], earlier + now
        words = request.words if request else ""
        backdrop = backdrop_of(request, context.conversation.recent, is_a_line)
        self._guard = ClaimGuard(words, now, earlier, has_failed, backdrop)
        self._advice = AdviceGuard(words, [*earlier, *now])
        self._read = 0
        self._is_doubtful = self._may_be_advice = False

    @property
    def health_topic(self) -> str:
        """Set if the reply is false for giving advice, not for claiming a deed."""
        return self._advice.caught

    @property
    def awaits_a_look(self) -> bool:
        return self._guard.awaits_a_look

    def judge(self, text: str, is_over: bool = False) -> Verdict:
        """`text` is the whole reply so far."""
        if len(text) > self._read:
            self._guard.push(text[self._read :])
            self._advice.push(text[self._read :])
            self._read, self._is_doubtful = len(text), self._guard.would_catch()
            self._may_be_advice = self._advice.may_be_advice
        if self._may_be_advice and is_over:
            self._advice.flush()
        if self._advice.caught:
            return "false"
        if not self._is_doubtful:
            return "doubtful" if self._may_be_advice and not is_over else "sound"
        has_ended = is_over or self._guard.caught or text.endswith((".", "!", "?", "…"))
        return "false" if has_ended else "doubtful"
