"""Outcomes, questions and rings in the cascade's voice, for a model that cannot be given words."""

from collections.abc import Iterator

import numpy as np
import soxr

from sonia_tui.config.languages import Language
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.speaking.speaker import Speaker
from sonia_tui.engines.speaking.speech import Speech
from sonia_tui.engines.speech.contract import SPEAKING_RATE, Voice
from sonia_tui.tools.contract import Announcement

# How long each kind waits for the engine's own reply to end.
_PATIENCE_S = {"question": 0, "ring": 3, "report": 15}
_BETWEEN_CHIMES_S = 8


class _AtRate:
    def __init__(self, voice: Voice, rate: int) -> None:
        self.name, self._voice, self._rate = voice.name, voice, rate

    def speak(self, text: str, language: Language, speed: float) -> Iterator[Audio]:
        stream = soxr.ResampleStream(SPEAKING_RATE, self._rate, 1)
        for sound in self._voice.speak(text, language, speed):
            yield stream.resample_chunk(sound)
        yield stream.resample_chunk(np.zeros(0, np.float32), last=True)


class FixedWords:
    def __init__(self, context: EngineContext, voice: Voice | None) -> None:
        self.speaker = Speaker(context)
        self._context = context
        self._voice = _AtRate(voice, context.player.rate) if voice and context.player else None
        self._waiting: dict[int, tuple[Announcement, float]] = {}
        self._next_chime_s = 0.0

    @property
    def has_announcements(self) -> bool:
        return bool(self._waiting)

    def say(self, text: str, language: Language) -> None:
        self.speaker.say(Speech(self._context, self._voice, language).end(text))

    def add(self, announcement: Announcement, now_s: float) -> None:
        self._waiting[id(announcement)] = announcement, now_s

    def due(self, now_s: float, over_a_reply: bool) -> Announcement | None:
        """The next to be said. No other words may come between a question and its answer."""
        self._waiting = {k: v for k, v in self._waiting.items() if not v[0].withdrawn.cancelled}
        if not self._waiting or self.speaker.current:
            return None
        first, since_s = max(self._waiting.values(), key=lambda each: each[0].urgency)
        if first.kind != "question" and self._context.toolbox.approvals.is_waiting:
            if first.kind == "ring" and now_s >= self._next_chime_s:
                self._next_chime_s = now_s + _BETWEEN_CHIMES_S
                self.speaker.chime()
            return None
        return None if over_a_reply and now_s - since_s < _PATIENCE_S[first.kind] else first

    def begin(self, announcement: Announcement) -> None:
        del self._waiting[id(announcement)]
        speech = Speech(self._context, self._voice, announcement.language)
        speech.announcement, speech.aside = announcement, announcement.is_repeat
        self.speaker.say(speech.end(announcement.text))
