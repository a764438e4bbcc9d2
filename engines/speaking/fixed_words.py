"""Outcomes, questions and rings in the cascade's voice, for a model that cannot be given words."""

from collections.abc import Iterator

from sonia_tui.config.languages import Language
from sonia_tui.engines.audio.chime import play_chime
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.contract import Engine
from sonia_tui.engines.speaking.announcement_policy import (
    SECOND_VOICE,
    Act,
    AnnouncementPolicy,
    Moment,
)
from sonia_tui.engines.speaking.speaker import Speaker
from sonia_tui.engines.speaking.speech import Speech
from sonia_tui.engines.speech.contract import SPEAKING_RATE, Voice
from sonia_tui.engines.speech.voices.sound import at_rate


class _AtRate:
    def __init__(self, voice: Voice, rate: int) -> None:
        self.name, self._voice, self._rate = voice.name, voice, rate

    def speak(self, text: str, language: Language, speed: float) -> Iterator[Audio]:
        return at_rate(self._voice.speak(text, language, speed), SPEAKING_RATE, self._rate)


class FixedWords:
    def __init__(self, engine: Engine, voice: Voice | None) -> None:
        self._engine, context = engine, engine.context
        self._voice = _AtRate(voice, context.player.rate) if voice and context.player else None
        self.speaker = Speaker(context)
        self.announcements = AnnouncementPolicy(SECOND_VOICE)

    def say(self, text: str, language: Language) -> None:
        self.speaker.say(Speech(self._engine.context, self._voice, language).end(text))

    def announce_next(self, now_s: float) -> None:
        """While the user is silent."""
        engine, context = self._engine, self._engine.context
        moment = Moment.REPLY if engine.activity == "speaking" else Moment.GAP
        moment = Moment.FIXED if self.speaker.current else moment
        act, said = self.announcements.decide(moment, context.toolbox.approvals.is_waiting, now_s)
        if act is Act.CHIME:
            play_chime(context.player)
        elif act is Act.TAKE_OVER:
            engine.stop()
        for announcement in said:
            self.speaker.say(Speech.announcing(context, self._voice, announcement))
