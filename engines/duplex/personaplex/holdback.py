"""The model's frames, on their way to the speaker. They wait here while they may be unwanted."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from sonia_tui.engines.audio.ports import AUDIBLE, Audio
from sonia_tui.engines.duplex.personaplex.replies import END_FRAMES, YIELD_FRAMES
from sonia_tui.engines.duplex.personaplex.streams import PAD
from sonia_tui.engines.serving.claim_watch import ClaimWatch, Verdict

MURMUR_FRAMES = 8  # of the user's voice do not hold a reply that was already under way


@dataclass(frozen=True)
class Output:
    token: int
    sound: Audio
    level: float
    user_spoke: bool
    user_is_talking: bool

    @property
    def is_silent(self) -> bool:
        return self.token <= PAD and self.level < AUDIBLE

    def silenced(self) -> "Output":
        return replace(self, token=PAD, sound=self.sound * 0, level=0.0)


class Holdback:
    def __init__(self, decode: Callable[[list[int]], str], watch: Callable[[], ClaimWatch]) -> None:
        self.health_topic = ""  # of the last verdict
        self.was_a_look = False  # likewise
        self._decode, self._new_watch = decode, watch
        self._held: deque[Output] = deque()
        self._watch: ClaimWatch | None = None
        self._tokens: list[int] = []  # since the model last paused
        self._wordless_frames = 0
        self._voiced_frames = 0

    def __len__(self) -> int:
        return len(self._held)

    def add(self, output: Output) -> None:
        self._voiced_frames = (
            self._voiced_frames + output.user_spoke if output.user_is_talking else 0
        )
        self._held.append(output)
        if output.token > PAD:
            self._tokens.append(output.token)
        self._wordless_frames = 0 if output.token > PAD else self._wordless_frames + 1

    def judge(self, is_deciding: bool, is_replying: bool) -> Verdict:
        """Whether the held frames may be played ("sound"), must wait, or must never be."""
        is_murmur = is_replying and 0 < self._voiced_frames <= MURMUR_FRAMES
        if is_deciding and not is_murmur:
            if self._watch:  # the words to come answer something else
                self._watch, self._tokens = None, [o.token for o in self._held if o.token > PAD]
            return "sound" if all(output.is_silent for output in self._held) else "doubtful"
        if not self._tokens:
            return "sound"
        self._watch = self._watch or self._new_watch()
        text = self._decode(self._tokens).rstrip("\ufffd")
        verdict = self._watch.judge(text, is_over=self._wordless_frames > YIELD_FRAMES)
        self.health_topic = self._watch.health_topic
        self.was_a_look = self._watch.awaits_a_look
        if self._wordless_frames >= END_FRAMES:
            self._watch, self._tokens = None, []
        return verdict

    def take(self) -> Output | None:
        return self._held.popleft() if self._held else None

    def silence(self) -> None:
        """The frames go on as silence, since replies are timed by them."""
        self._held = deque(output.silenced() for output in self._held)
        self._watch, self._tokens = None, []
