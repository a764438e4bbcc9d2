"""Cuts overheard talk into phrases, so that each is recognised once. Its clock is the frames."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from sonia_tui.engines.audio.ports import Audio, rms
from sonia_tui.engines.speech.contract import Utterance

# All in frames of 32 ms.
LEAD_IN = 23
PAUSE = 6
REAL_PAUSE = 14  # after which a name stands alone
LONG_PAUSE = 40  # the same, amid talk
TALK_OVER = 20
REMEMBERED = 80  # of silence, for "What time is it? ... Sonia?"
GLANCE = 45  # into a phrase, when a name at its start is first looked for
LONGEST = 220
_AWAITED = 300  # of silence, for a recogniser that is slow or still loading
_CUT_WITHIN = 60
_MOST_PHRASES = 6


@dataclass(eq=False)
class Phrase:
    frames: list[Audio]  # with a lead-in, and with all the silence after it
    began_s: float
    follows_pause: bool = True  # false where unbroken talk had to be cut
    spoken: int = 0  # how many of `frames` are to be recognised. 0 until it has ended
    lead_in: int = 0
    silence_after: int = 0
    was_glanced_at: bool = False
    text: str | None = field(default=None, repr=False)
    unhinted: str = field(default="", repr=False)
    stream: Utterance | None = None  # of a recogniser that need not decode its sound again

    def sound(self) -> Audio:
        return np.concatenate(self.frames[: self.spoken or None])


class Phrases:
    def __init__(self) -> None:
        self.all: deque[Phrase] = deque(maxlen=_MOST_PHRASES)
        self._before: deque[Audio] = deque(maxlen=LEAD_IN)

    @property
    def silence(self) -> int:
        return self.all[-1].silence_after if self.all else REMEMBERED

    def push(self, frame: Audio, is_voiced: bool, now_s: float) -> None:
        last = self.all[-1] if self.all else None
        if is_voiced and (not last or last.spoken):
            lead_in = list(self._before)[-self.silence :]  # it stops short of the last words
            last = Phrase(lead_in, now_s, lead_in=len(lead_in))
            self.all.append(last)
        self._before.append(frame)
        if not last:
            return
        last.frames.append(frame)
        last.silence_after = 0 if is_voiced else last.silence_after + 1
        if last.silence_after == PAUSE:
            last.spoken = len(last.frames)
        elif last.silence_after >= (_AWAITED if last.text is None else REMEMBERED):
            self.forget()
        elif not last.spoken and len(last.frames) >= LONGEST:
            self._cut(last, now_s)

    def forget(self) -> None:
        self.all.clear()

    def frames_from(self, first: Phrase) -> list[Audio]:
        later = list(self.all)[self.all.index(first) + 1 :]
        return first.frames + [frame for each in later for frame in each.frames[each.lead_in :]]

    def _cut(self, phrase: Phrase, now_s: float) -> None:
        levels = np.convolve(
            [rms(each) for each in phrase.frames[-_CUT_WITHIN:]], [1, 2, 1], "valid"
        )
        phrase.spoken = len(phrase.frames) - _CUT_WITHIN + int(levels.argmin()) + 1
        rest, phrase.frames = phrase.frames[phrase.spoken :], phrase.frames[: phrase.spoken]
        self.all.append(
            Phrase(rest, now_s, follows_pause=False, silence_after=phrase.silence_after)
        )
        phrase.silence_after = 0
