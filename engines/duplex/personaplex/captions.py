"""The user's words. PersonaPlex writes only its own, so the cascade's recogniser listens too."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import soxr

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.cascade.voice_activity import FRAME_SAMPLES as BLOCK_SAMPLES
from sonia_tui.engines.cascade.voice_activity import VoiceActivity
from sonia_tui.engines.contract import EngineContext, Frame
from sonia_tui.engines.duplex.personaplex.streams import SAMPLE_RATE
from sonia_tui.engines.duplex.personaplex.utterances import Utterances
from sonia_tui.engines.events import Caption, Notice
from sonia_tui.engines.speech.contract import HEARING_RATE, Recogniser, Utterance

CAPTION_EVERY_BLOCKS = 16  # half a second
MAX_WAITING_UTTERANCES = 8
SKIPPED_MARK = "[…]"

TakeWords = Callable[[str], None]


@dataclass
class _Speech:
    utterance: Utterance
    captioned_blocks: int = 0
    skipped: bool = False


@dataclass
class _Waiting:
    speech: _Speech
    audio: Audio
    take_words: TakeWords
    then: list[Callable[[], None]] = field(default_factory=list)


class Captions:
    """`on_end` is called as each utterance ends, and returns what will be given its words."""

    def __init__(
        self, context: EngineContext, recogniser: Recogniser | None, on_end: Callable[[], TakeWords]
    ) -> None:
        self._context = context
        self._recogniser = recogniser
        self._on_end = on_end
        self._activity = VoiceActivity()
        self._resampler = soxr.ResampleStream(SAMPLE_RATE, HEARING_RATE, 1, quality="LQ")
        self._samples: Audio = np.zeros(0, np.float32)
        self._utterances = Utterances()
        self._speech: _Speech | None = None
        self._waiting: deque[_Waiting] = deque()  # the first is being transcribed
        self._captioning = False

    @property
    def talking(self) -> bool:
        return bool(self._utterances.blocks)

    @property
    def transcribing(self) -> bool:
        return bool(self._waiting)

    def hear(self, frame: Frame) -> bool:
        """Returns whether the frame holds the user's voice."""
        samples = np.concatenate([self._samples, self._resampler.resample_chunk(frame.samples)])
        whole = len(samples) - len(samples) % BLOCK_SAMPLES
        self._samples = samples[whole:]
        voiced = False
        for block in samples[:whole].reshape(-1, BLOCK_SAMPLES):
            ended = self._utterances.push(block, self._activity.probability(block))
            voiced |= self.talking and not self._utterances.silent_blocks
            if ended is not None:
                self._end(ended)
        if self.talking and self._recogniser:
            self._speech = self._speech or _Speech(self._recogniser.begin("en"))
            self._speech.skipped |= frame.skipped > 0
            if not frame.waiting:  # when the model falls behind, captions give way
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

    def _caption(self, speech: _Speech) -> None:
        blocks = self._utterances.blocks
        if self._captioning or len(blocks) < speech.captioned_blocks + CAPTION_EVERY_BLOCKS:
            return
        self._captioning, speech.captioned_blocks = True, len(blocks)
        heard = list(blocks)

        def show(text: str | SoniaError) -> None:
            self._captioning = False
            if speech is self._speech and isinstance(text, str):
                self._context.emit(Caption(text))

        self._in_background(lambda: speech.utterance.caption(np.concatenate(heard)), show)

    def _end(self, audio: Audio) -> None:
        speech, self._speech = self._speech, None
        if not speech:
            return
        if len(self._waiting) >= MAX_WAITING_UTTERANCES:
            self._context.emit(Notice("warning", tr("personaplex.captions_behind")))
            return
        self._waiting.append(_Waiting(speech, audio, self._on_end()))
        if len(self._waiting) == 1:
            self._transcribe(self._waiting[0])

    def _transcribe(self, waiting: _Waiting) -> None:
        self._in_background(
            lambda: waiting.speech.utterance.transcribe(waiting.audio).text,
            partial(self._transcribed, waiting),
        )

    def _transcribed(self, waiting: _Waiting, text: str | SoniaError) -> None:
        if not self._waiting or self._waiting[0] is not waiting:
            return
        self._waiting.popleft()
        self._context.emit(Caption(""))
        if isinstance(text, SoniaError):
            self._context.emit(Notice("warning", tr("personaplex.no_captions", cause=text)))
        elif text:
            waiting.take_words(f"{text} {SKIPPED_MARK}" if waiting.speech.skipped else text)
        for action in waiting.then:
            action()
        if self._waiting:
            self._transcribe(self._waiting[0])

    def _in_background(
        self, work: Callable[[], str], done: Callable[[str | SoniaError], None]
    ) -> None:
        def run() -> None:
            result: str | SoniaError = ""
            try:
                result = work()
            except SoniaError as error:
                result = error
            finally:  # even after a bug, or every later line would wait for ever
                self._context.post(partial(done, result))

        threading.Thread(target=run, name="captions", daemon=True).start()
