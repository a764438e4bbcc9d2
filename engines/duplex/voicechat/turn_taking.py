"""Who has the floor. The model's own BOS and EOS lead; these rules catch what it misses."""

from sonia_tui.engines.duplex.voicechat.timeline import (
    BOS,
    CONTROL_TOKENS,
    EOS,
    PAD,
    PAUSE_FRAMES,
    Heard,
)

FORCED_REPLY_FRAMES = 40
INTERRUPTION_FRAMES = 40
YIELDED_TO_FRAMES = 3  # less speech than this during a reply is an echo or a murmur
MIN_TAIL_FRAMES = 16
TAIL_FRAMES_PER_TOKEN = 3
_WORDLESS_FRAMES = 125  # close a reply that never finds its first word


def tail_frames(content_tokens: int) -> int:
    """Text runs ahead of sound, so a turn stays open for this many PADs after its last token."""
    return max(MIN_TAIL_FRAMES, TAIL_FRAMES_PER_TOKEN * content_tokens)


class TurnTaking:
    """Give it each frame with `hear`, then the model's token with `choose`."""

    def __init__(self, forcing: bool, greet: bool) -> None:
        self.forcing = forcing  # whether the RNN-T may force a reply or interrupt one
        self.speaking = False
        self.user_waits = False  # the user has spoken, and has had no reply
        self.interrupted = False  # how the last reply ended
        self.blank_frames = FORCED_REPLY_FRAMES
        self.is_held = False  # no reply may begin, though the wish for one is kept
        self._wishes = False
        self._may_greet = greet
        self._patience = FORCED_REPLY_FRAMES
        self._speech_run = 0
        self._speech_during_reply = 0
        self._content_tokens = 0
        self._pads = 0

    def hear(self, heard: Heard) -> None:
        self.blank_frames = self.blank_frames + 1 if heard.blank else 0
        self._speech_run = 0 if heard.blank else self._speech_run + 1
        self._wishes &= heard.blank
        if self.speaking:
            self._speech_during_reply += not heard.blank
        elif heard.has_words:
            self.user_waits, self._patience = True, FORCED_REPLY_FRAMES

    def would_begin(self, proposed: int) -> bool:
        if self.speaking or self.is_held:
            return False
        wishes = proposed == BOS or self._wishes
        overdue = self.forcing and self.user_waits and self.blank_frames >= self._patience
        return overdue or (wishes and (self.user_waits or self._may_greet))

    def choose(self, proposed: int) -> int:
        """The token that goes to the voice and back into the model."""
        if self.would_begin(proposed):
            self.begin()
            return BOS
        if not self.speaking:
            self._wishes |= proposed == BOS and self.is_held
            return PAD
        is_content = proposed not in CONTROL_TOKENS
        self._content_tokens += is_content
        self._pads = 0 if is_content else self._pads + bool(self.blank_frames)
        talked_over = self.forcing and self._speech_run >= INTERRUPTION_FRAMES
        if talked_over or proposed == EOS:
            self.end(interrupted=self._user_is_talking)
            return EOS
        tokens = self._content_tokens
        if self._pads > (tail_frames(tokens) if tokens else _WORDLESS_FRAMES):
            self.end()
            return EOS
        return proposed if is_content else PAD

    def begin(self) -> None:
        self.speaking = True
        self.user_waits = self._may_greet = self._wishes = False
        self._speech_run = self._speech_during_reply = self._content_tokens = self._pads = 0

    def end(self, interrupted: bool = False) -> None:
        self.user_waits = interrupted or self._user_is_talking
        self.speaking, self.interrupted = False, interrupted
        self._patience = FORCED_REPLY_FRAMES
        self._speech_during_reply = 0

    def expect_reply(self) -> None:
        """The user's turn is known to be over, so a pause is enough to force the reply."""
        self.user_waits, self._patience = True, PAUSE_FRAMES

    @property
    def _user_is_talking(self) -> bool:
        return self._speech_during_reply >= YIELDED_TO_FRAMES and self.blank_frames < PAUSE_FRAMES
