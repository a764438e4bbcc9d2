"""Turns microphone frames into an utterance: its captions, its transcript and its end."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import Language, tr
from sonia_tui.engines.audio.ports import AUDIBLE, Audio, rms
from sonia_tui.engines.cascade.echo_guard import LevelGuard
from sonia_tui.engines.cascade.lane import Lane
from sonia_tui.engines.cascade.parts import Parts
from sonia_tui.engines.cascade.startle import Startle
from sonia_tui.engines.cascade.stopwatch import Stopwatch
from sonia_tui.engines.cascade.turn_taking import (
    FRAME_MS,
    ONSET_MS,
    Step,
    TurnTaker,
    Verdict,
    judge_sound,
    judge_words,
)
from sonia_tui.engines.cascade.voice_activity import VoiceActivity
from sonia_tui.engines.contract import EngineContext, Frame
from sonia_tui.engines.events import Notice
from sonia_tui.engines.llm.judges import turn_is_over
from sonia_tui.engines.speech.contract import Heard, Utterance
from sonia_tui.engines.speech.language import language_of
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Request

FRAME_S = FRAME_MS / 1000
PRE_ROLL_FRAMES = 20
FIRST_CAPTION_FRAMES = 8
CAPTION_FRAMES = 12
CAPTIONS_GIVE_WAY_AT = 5  # frames waiting
DIED_AWAY = 0.08  # -22 dB
LOUDNESS_DECAY = 0.97  # a frame
SKIPPED_MARK = "[…]"


@dataclass
class Hearing:
    """The utterance under way."""

    recognition: Utterance
    guesses_freely: bool
    frames: list[Audio]
    began_s: float  # on the microphone's clock
    began_at: float  # on the monotonic clock
    caption_due: int  # at this many frames
    words: str = ""  # the latest caption or transcript
    heard: Heard | None = None  # the transcript, while the pause that it was made in lasts
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    pause: Cancellation = field(default_factory=Cancellation)  # cancelled when the pause ends
    has_gap: bool = False
    closed: bool = False  # ended by a key or by its length, whatever it sounds like
    is_echo: bool = False
    silenced: bool = False  # it stopped a reply
    loudness: float = 0.0
    after_transcript: Callable[[], None] | None = None  # work of this pause that waits for it
    request: Request | None = None  # what `words` would ask for

    @property
    def is_served(self) -> bool:
        """Whether these words are answered with no model."""
        return bool(self.request and (self.request.calls or self.request.reply))

    @property
    def is_command(self) -> bool:
        """Whether they are plainly a whole request."""
        return bool(self.request and self.request.calls and self.request.sureness == 1)

    def has_died_away(self, level: float) -> bool:
        """Silero takes some 100 ms to let go of speech, which a plain drop in level need not."""
        self.loudness = max(level, self.loudness * LOUDNESS_DECAY)
        return level < DIED_AWAY * self.loudness


class Listener:
    def __init__(self, context: EngineContext, parts: Parts, changed: Callable[[], None]) -> None:
        """`changed` is called when an utterance begins or goes on, and when its words change."""
        self.now_s = 0.0
        self.hearing: Hearing | None = None
        self.turns = TurnTaker()
        self._context, self._parts, self._changed = context, parts, changed
        self._voice = VoiceActivity()
        self._echo = LevelGuard(cancelled=context.settings.aec)
        self._startle = Startle()
        self._pre_roll: deque[Audio] = deque(maxlen=PRE_ROLL_FRAMES + ONSET_MS // FRAME_MS)
        self._captions = Lane("caption", context.post, lambda _: None)
        self._transcripts = Lane("transcript", context.post, self._failed)
        self._sounds = Lane("smart turn", context.post, self._failed)
        self._judge = Lane("turn judge", context.post, self._failed)

    @property
    def working(self) -> bool:
        lanes = (self._captions, self._transcripts, self._sounds, self._judge)
        return any(lane.busy for lane in lanes)

    @property
    def may_be_speaking(self) -> bool:
        return self.hearing is not None or self._startle.holds

    @property
    def is_over(self) -> bool:
        if not self.hearing or not self.hearing.heard:
            return False
        held_open = self._context.live and self._context.settings.listen_mode == "push-to-talk"
        return self.hearing.closed or (self.turns.is_over and not held_open)

    @property
    def spoken_s(self) -> float:
        began_s = self.hearing.began_s if self.hearing else self.now_s
        return self.now_s - began_s - self.turns.silence_ms / 1000

    def hear(self, frame: Frame) -> None:
        self.now_s += (1 + frame.skipped) * FRAME_S
        self._pre_roll.append(frame.samples)
        hearing = self.hearing
        if hearing and hearing.closed:
            return
        if hearing:
            hearing.frames.append(frame.samples)
            hearing.has_gap |= frame.skipped > 0
        probability, level = self._voice.probability(frame.samples), rms(frame.samples)
        if is_echo := self._echo.explains(level, frame.playback, hearing is not None):
            probability = 0.0
        if not hearing:
            self._startle.frame(level, frame.playback >= AUDIBLE and not is_echo)
        if hearing and hearing.guesses_freely and hearing.has_died_away(level):
            probability = 0.0
        for step in self.turns.frame(probability):
            self._take(step, frame)
        if hearing:
            self._keep_up(hearing, frame)

    def finish(self, was_a_turn: bool, was_echo: bool = False) -> None:
        if self.hearing:
            self.hearing.pause.cancel()
        if was_a_turn or was_echo:
            self._pre_roll.clear()
        self.hearing = None
        self.turns.reset(was_a_turn)
        self._echo.settle(was_echo)

    def _take(self, step: Step, frame: Frame) -> None:
        if not (hearing := self.hearing):
            self._begin(frame)
        elif step is Step.RESUME:
            hearing.pause.cancel()
            hearing.heard, hearing.pause, hearing.after_transcript = None, Cancellation(), None
            self._changed()
        elif step is Step.TRANSCRIBE:
            self._transcribe(hearing, frame)
        elif step is Step.WEIGH_SOUND:
            self._weigh_sound(hearing)
        elif step is Step.ASK_JUDGE:
            self._ask_judge(hearing)

    def _begin(self, frame: Frame) -> None:
        if not (recogniser := self._parts.recogniser):
            self.turns.reset(was_a_turn=False)
            return
        self._startle.was_speech()
        language, ago = self._context.settings.language, ONSET_MS / 1000
        # A recording waits for each reply, so nothing in it begins before a question is over.
        lag = ago + frame.waiting * FRAME_S if self._context.live else 0.0
        self.hearing = Hearing(
            recogniser.begin(None if language == "auto" else language),
            recogniser.guesses_freely,
            list(self._pre_roll),
            began_s=self.now_s - ago,
            began_at=time.monotonic() - lag,
            caption_due=len(self._pre_roll) + FIRST_CAPTION_FRAMES,
        )
        self._changed()

    def _keep_up(self, hearing: Hearing, frame: Frame) -> None:
        mode = self._context.settings.listen_mode
        too_long = len(hearing.frames) * FRAME_S >= limits.UTTERANCE_SECONDS
        if too_long:
            text = tr("cascade.utterance_too_long", seconds=limits.UTTERANCE_SECONDS)
            self._context.emit(Notice("warning", text))
        if too_long or (frame.muted and mode == "push-to-talk"):
            hearing.closed = True
            if not self.turns.paused:
                self._transcribe(hearing, frame)
            return
        has_time = not self.working and frame.waiting < CAPTIONS_GIVE_WAY_AT
        if has_time and len(hearing.frames) >= hearing.caption_due and not self.turns.paused:
            self._caption(hearing)

    def _caption(self, hearing: Hearing) -> None:
        def caption() -> Request:
            words = hearing.recognition.caption(audio)
            return self._understood(words, language_of(words, "en"))

        def done(request: Request) -> None:
            if request.words and hearing is self.hearing and not hearing.heard:
                hearing.words, hearing.request = request.words, request
                self._changed()

        audio = np.concatenate(hearing.frames)
        # A longer utterance costs more to caption, so it is captioned less often.
        hearing.caption_due = len(hearing.frames) + max(CAPTION_FRAMES, len(hearing.frames) // 10)
        self._captions.submit(caption, done)

    def _transcribe(self, hearing: Hearing, frame: Frame) -> None:
        def transcribe() -> tuple[Heard, Request]:
            heard = hearing.recognition.transcribe(audio)
            return heard, self._understood(heard.text, heard.language)

        def done(result: tuple[Heard, Request]) -> None:
            heard, request = result
            if hearing is not self.hearing:
                return
            hearing.words, hearing.request = heard.text or hearing.words, request
            if not pause.cancelled:
                stopwatch.mark("recognition")
                evidence.words = judge_words(
                    heard.text, 1.0 if hearing.is_command else heard.closure
                )
                marked = (
                    f"{heard.text} {SKIPPED_MARK}" if hearing.has_gap and heard.text else heard.text
                )
                hearing.heard, hearing.words = Heard(marked, heard.language), heard.text
                if hearing.after_transcript:
                    hearing.after_transcript()
            self._changed()

        audio, pause, evidence = np.concatenate(hearing.frames), hearing.pause, self.turns.evidence
        ago = self.turns.silence_ms / 1000 + frame.waiting * FRAME_S
        stopwatch = hearing.stopwatch = Stopwatch(time.monotonic() - ago)
        stopwatch.mark("end_of_turn")
        hearing.caption_due = len(hearing.frames) + CAPTION_FRAMES
        hearing.recognition.make_way()
        self._transcripts.submit(transcribe, done)

    def _understood(self, words: str, language: Language) -> Request:
        return replace(self._context.toolbox.understand(words, language), words=words)

    def _weigh_sound(self, hearing: Hearing) -> None:
        def done(probability: float) -> None:
            evidence.sound = judge_sound(probability)

        audio, evidence = np.concatenate(hearing.frames), self.turns.evidence
        if not (smart_turn := self._parts.smart_turn):
            evidence.sound = Verdict.UNSURE
            return
        weigh = partial(self._sounds.submit, lambda: smart_turn.finished(audio), done)
        is_transcribing_here = not hearing.heard and not self._context.settings.asr_url
        if is_transcribing_here and not hearing.is_command:
            hearing.after_transcript = weigh  # it would slow that, but not the language model
        else:
            weigh()

    def _ask_judge(self, hearing: Hearing) -> None:
        def done(finished: bool | None) -> None:
            evidence.judge = Verdict.of(finished)

        words, pause, evidence = hearing.words, hearing.pause, self.turns.evidence
        if model := self._parts.model:
            self._judge.submit(lambda: turn_is_over(model, words, pause), done)
        else:
            done(None)

    def _failed(self, error: SoniaError) -> None:
        self._context.emit(Notice("error", str(error)))
        self.finish(was_a_turn=False)
        self._changed()
