"""One turn of the assistant's: the model's own words, or fixed ones put in its mouth."""

from collections import deque
from dataclasses import dataclass, field

from sonia_tui.engines.audio.ports import AUDIBLE, Audio, rms
from sonia_tui.engines.duplex.voicechat.timeline import CONTROL_TOKENS, EOS, PAD
from sonia_tui.engines.duplex.voicechat.turn_taking import TAIL_FRAMES_PER_TOKEN
from sonia_tui.engines.serving.claim_watch import ClaimWatch, Verdict
from sonia_tui.tools.contract import Announcement

FINISHED_FRAMES = 8  # longer than the pause between two sentences
_SENTENCE_PADS = 4  # end one that has no full stop


@dataclass(eq=False)
class Reply:
    script: deque[int] | None = None  # what is left of the fixed words
    announcement: Announcement | None = None
    written: str = ""  # what to show, if the script says it in other words
    waited_frames: int | None = None  # since the words it answers; None once timed
    claims: ClaimWatch | None = None  # for the model's own words
    verdict: Verdict = "sound"
    tokens: list[int] = field(default_factory=list)
    frames: int = 0
    quiet_frames: int = 0
    _sounded: bool = False
    _pads: int = 0

    @property
    def scripted(self) -> bool:
        return self.script is not None

    def share_of_script(self, tokens: int) -> float:
        return tokens / max(1, len(self.tokens) + len(self.script or ()))

    @property
    def finished(self) -> bool:
        """Whether its text has run out and its sound has died away."""
        return self._sounded and min(self._pads, self.quiet_frames) >= FINISHED_FRAMES

    def next_scripted(self) -> int:
        if self.script:
            return self.script.popleft()
        return EOS if self.finished else PAD

    def add(self, token: int, sound: Audio) -> bool:
        """Note one frame, and say whether it added text."""
        is_content = token not in CONTROL_TOKENS
        if is_content:
            self.tokens.append(token)
        audible = rms(sound) >= AUDIBLE
        self._sounded |= audible
        self._pads = 0 if is_content else self._pads + 1
        self.quiet_frames = 0 if audible else self.quiet_frames + 1
        self.frames += 1
        return is_content

    def heard_tokens(self, unplayed_frames: int) -> list[int]:
        """An estimate: the model gives no alignment, and its text runs ahead of its sound."""
        played = max(0, self.frames - unplayed_frames)
        return self.tokens[: played // (1 + TAIL_FRAMES_PER_TOKEN)]

    def judge(self, text: str, is_over: bool) -> Verdict:
        if self.claims:
            self.verdict = self.claims.judge(text, is_over or self._pads >= _SENTENCE_PADS)
        return self.verdict
