"""Takes one utterance for another program. The engine and the conversation get none of it."""

import time
from collections import deque
from functools import partial

from sonia_tui.config import limits
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.chime import cue, play_chime
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.background import LatestOnly, Post
from sonia_tui.engines.contract import Engine
from sonia_tui.engines.events import Caption
from sonia_tui.engines.hearing.blocks import Blocks
from sonia_tui.engines.hearing.captioner import Captioner
from sonia_tui.engines.hearing.expectations import last_language
from sonia_tui.engines.hearing.tape import Tape
from sonia_tui.engines.hearing.turn_taking import FRAME_MS, Step, TurnTaker
from sonia_tui.engines.hearing.voice_activity import VoiceActivity
from sonia_tui.engines.speech.contract import Heard, Recogniser, Utterance
from sonia_tui.engines.speech.recognisers.expecting import Expected, begin
from sonia_tui.engines.worker.outside.visit import Visit

_TRANSCRIBE_MS = 320
_END_MS = 1280  # people pause for longer when they dictate
_LEAD_IN_FRAMES = 24
_CAPTION_FRAMES = 20


class Dictation:
    """It is over once its visit has an outcome."""

    def __init__(self, visit: Visit, engine: Engine, recogniser: Recogniser, post: Post) -> None:
        self._visit, self._context, self._recogniser = visit, engine.context, recogniser
        self._blocks = Blocks(engine.capabilities.input_rate)
        self._voice, self._turns = VoiceActivity(), TurnTaker()
        self._background = LatestOnly("dictation", post, visit.refuse)
        self._lead_in: deque[Audio] = deque(maxlen=_LEAD_IN_FRAMES)
        self._captioner = Captioner(post, _CAPTION_FRAMES)
        self._speech = Tape([], 0)
        self._utterance: Utterance | None = None
        self._pause: object = None  # the one that a transcript was asked for in
        self._words: str | None = None
        self._is_closed = False
        self._give_up_at = time.monotonic() + visit.seconds
        play_chime(self._context.player, partial(cue, rising=True))

    @property
    def working(self) -> bool:
        return self._background.busy or self._captioner.busy

    def hear(self, samples: Audio) -> None:
        for frame in () if self._is_closed else self._blocks.completed_by(samples):
            self._take(frame)

    def tick(self) -> None:
        if not self._utterance and (self._is_closed or time.monotonic() > self._give_up_at):
            self._visit.refuse(tr("outside.nothing_heard"))
        elif self._words is not None and (self._is_closed or self._turns.silence_ms >= _END_MS):
            if self._words:
                self._visit.answer(self._words)
            else:  # a cough
                self._utterance = self._pause = self._words = None
                self._turns.reset(was_a_turn=False)
                self._context.emit(Caption(""))

    def finish(self) -> None:
        """With what was said so far."""
        self._is_closed = True
        self._transcribe()

    def close(self) -> None:
        self._context.emit(Caption(""))
        play_chime(self._context.player, partial(cue, rising=False))

    def _take(self, frame: Audio) -> None:
        steps = self._turns.frame(self._voice.probability(frame))
        if not self._utterance:
            self._lead_in.append(frame)
            if Step.BEGIN in steps:
                self._begin()
            return
        self._speech.frames.append(frame)
        if len(self._speech.frames) * FRAME_MS >= limits.UTTERANCE_SECONDS * 1000:
            self.finish()
        elif self._turns.silence_ms >= _TRANSCRIBE_MS:
            self._transcribe()
        else:
            self._pause = self._words = None
            if not self._background.busy:
                self._captioner.offer(self._speech, self._utterance.caption, self._captioned)

    def _begin(self) -> None:
        chosen, expected = self._context.settings.language, Expected(last_language(self._context))
        self._utterance = begin(self._recogniser, chosen, expected)
        self._speech = Tape(list(self._lead_in), _LEAD_IN_FRAMES + _CAPTION_FRAMES)
        self._lead_in.clear()

    def _transcribe(self) -> None:
        def done(heard: Heard) -> None:
            self._show(heard.text)
            if self._pause is pause:
                self._words = heard.text.strip()

        if self._utterance and not self._pause:
            pause = self._pause = object()
            self._utterance.make_way()
            work = partial(self._utterance.transcribe, self._speech.sound())
            self._background.submit(work, done)

    def _captioned(self, words: str) -> None:
        if self._utterance and self._words is None:  # else the transcript has overtaken it
            self._show(words)

    def _show(self, words: str) -> None:
        if words and not self._visit.outcome.done():
            self._context.emit(Caption(words))
