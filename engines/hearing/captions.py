"""The user's words, from the cascade's recogniser, for an engine that does not write them down."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.ports import Audio, rms
from sonia_tui.engines.contract import EngineContext, Frame
from sonia_tui.engines.events import Caption, Notice
from sonia_tui.engines.hearing.blocks import Blocks
from sonia_tui.engines.hearing.captioner import Captioner
from sonia_tui.engines.hearing.echo_guard import LevelGuard
from sonia_tui.engines.hearing.tape import Tape
from sonia_tui.engines.hearing.utterances import BLOCKS_PER_SECOND, START_BLOCKS, Utterances
from sonia_tui.engines.hearing.voice_activity import VoiceActivity
from sonia_tui.engines.speech.contract import Recogniser, Utterance
from sonia_tui.engines.speech.recognisers.expecting import Expected, begin

CAPTION_EVERY_BLOCKS = 16  # half a second
MAX_WAITING_UTTERANCES = 8
_PAUSE_BLOCKS = 6  # 0.2 s

TakeWords = Callable[[str], None]


@dataclass
class _Speech(Tape):
    utterance: Utterance
    words: str = ""  # at its latest pause
    voiced_blocks: int = 0  # by then


@dataclass
class _Waiting:
    speech: _Speech
    audio: Audio
    take_words: TakeWords | None  # None at a pause, after which the utterance may go on
    voiced_blocks: int
    then: list[Callable[[], None]] = field(default_factory=list)


class Captions:
    """`on_end` is called as each utterance ends, and returns what will be given its words."""

    def __init__(
        self, context: EngineContext, recogniser: Recogniser | None, rate: int,
        on_caption: TakeWords, on_pause: TakeWords, on_end: Callable[[], TakeWords],
    ) -> None:  # fmt: skip
        self.echo = LevelGuard(cancelled=context.settings.aec)
        self.voiced_blocks = 0  # of all utterances
        self.now_s = self.began_s = self.voiced_s = 0.0  # by the microphone's clock
        self.began_at = 0.0  # the latest utterance, by the monotonic clock
        self.is_failing = recogniser is None
        self._context = context
        self._recogniser = recogniser
        self._on_caption, self._on_pause, self._on_end = on_caption, on_pause, on_end
        self._activity = VoiceActivity()
        self._blocks = Blocks(rate)
        self._utterances = Utterances()
        self._speech: _Speech | None = None
        self._waiting: deque[_Waiting] = deque()  # the first is being transcribed
        self._captioner = Captioner(context.post, CAPTION_EVERY_BLOCKS)

    @property
    def talking(self) -> bool:
        return bool(self._utterances.blocks)

    @property
    def transcribing(self) -> bool:
        return bool(self._waiting)

    def hear(self, frame: Frame) -> bool:
        """Returns whether the frame holds the user's voice."""
        voiced = False
        for block in self._blocks.completed_by(frame.samples):
            voiced |= self._hear_block(block, frame.playback)
        if self.talking and self._recogniser:
            self._speech = self._speech or _Speech(
                self._utterances.blocks,
                CAPTION_EVERY_BLOCKS,
                begin(self._recogniser, "en", Expected("en")),
            )
            self._speech.has_gap |= frame.skipped > 0
            if self._utterances.silent_blocks >= _PAUSE_BLOCKS:
                self._pause(self._speech)
            elif not frame.waiting:  # when the model falls behind, captions give way
                self._caption(self._speech)
        return voiced

    def after_transcripts(self, action: Callable[[], None]) -> None:
        """Run `action` once the utterances that have ended have their words."""
        if self._waiting:
            self._waiting[-1].then.append(action)
        else:
            action()

    def forget(self) -> None:
        """Drop the words still to come, which belong to a conversation that is gone."""
        self._utterances, self._speech = Utterances(), None
        self._waiting.clear()
        self._context.emit(Caption(""))

    def _hear_block(self, block: Audio, playback: float) -> bool:
        self.now_s += 1 / BLOCKS_PER_SECOND
        was_talking, probability = self.talking, self._activity.probability(block)
        if self.echo.explains(rms(block), playback, was_talking):
            probability = 0.0
        ended = self._utterances.push(block, probability)
        if self.talking and not was_talking:
            ago_s = START_BLOCKS / BLOCKS_PER_SECOND
            self.began_s, self.began_at = self.now_s - ago_s, time.monotonic() - ago_s
        if voiced := self.talking and not self._utterances.silent_blocks:
            self.voiced_blocks, self.voiced_s = self.voiced_blocks + 1, self.now_s
        if ended is not None:
            self._end(ended)
        return voiced

    def _pause(self, speech: _Speech) -> None:
        if not self._waiting and speech.voiced_blocks != self.voiced_blocks:
            audio = np.concatenate(self._utterances.blocks)
            self._waiting.append(_Waiting(speech, audio, None, self.voiced_blocks))
            self._transcribe(self._waiting[0])

    def _caption(self, speech: _Speech) -> None:
        def show(text: str) -> None:
            if speech is self._speech:
                self._context.emit(Caption(text))
                self._on_caption(text)

        self._captioner.offer(speech, speech.utterance.caption, show)

    def _end(self, audio: Audio) -> None:
        speech, self._speech = self._speech, None
        if not speech:
            return
        if sum(bool(each.take_words) for each in self._waiting) >= MAX_WAITING_UTTERANCES:
            self._context.emit(Notice("warning", tr("aide.captions_behind")))
            return
        self._waiting.append(_Waiting(speech, audio, self._on_end(), self.voiced_blocks))
        if len(self._waiting) == 1:
            self._transcribe(self._waiting[0])

    def _transcribe(self, waiting: _Waiting) -> None:
        def run() -> None:
            result: str | SoniaError = ""
            try:
                result = speech.utterance.transcribe(waiting.audio).text
            except SoniaError as error:
                result = error
            finally:  # even after a bug, or every later line would wait for ever
                self._context.post(partial(self._transcribed, waiting, result))

        speech = waiting.speech
        if speech.words and speech.voiced_blocks == waiting.voiced_blocks:
            self._transcribed(waiting, speech.words)
        else:
            threading.Thread(target=run, name="captions", daemon=True).start()

    def _transcribed(self, waiting: _Waiting, text: str | SoniaError) -> None:
        if not self._waiting or self._waiting[0] is not waiting:
            return
        speech, self.is_failing = waiting.speech, isinstance(text, SoniaError)
        speech.words = text if isinstance(text, str) else ""
        speech.voiced_blocks = waiting.voiced_blocks
        words = speech.marked(speech.words)
        self._waiting.popleft()
        if waiting.take_words:
            self._context.emit(Caption(""))
            if self.is_failing:
                self._context.emit(Notice("warning", tr("aide.no_captions", cause=text)))
            elif words:
                waiting.take_words(words)
        elif speech is self._speech and speech.voiced_blocks == self.voiced_blocks:
            self._context.emit(Caption(words))
            self._on_pause(words)
        for action in waiting.then:
            action()
        if self._waiting:
            self._transcribe(self._waiting[0])
