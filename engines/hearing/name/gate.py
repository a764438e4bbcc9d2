"""Stands before an engine with no floor of its own, which hears silence until she is called."""

from collections import deque
from dataclasses import replace
from itertools import islice

import numpy as np

from sonia_tui.engines.audio.ports import rms
from sonia_tui.engines.contract import Engine, Frame
from sonia_tui.engines.hearing.blocks import Blocks
from sonia_tui.engines.hearing.echo_guard import LevelGuard
from sonia_tui.engines.hearing.floor import Floor, Hers, Phase
from sonia_tui.engines.hearing.name.spotter import Spotter, Summons
from sonia_tui.engines.hearing.pause_habit import MIDDLE_PAUSE_MS
from sonia_tui.engines.hearing.phrases import is_stop
from sonia_tui.engines.hearing.turn_taking import FRAME_MS, Step, TurnTaker
from sonia_tui.engines.hearing.voice_activity import VoiceActivity

_FRAME_S = FRAME_MS / 1000
_KEPT_S = 60
_ONSET_S = 0.4
_REPLY_WITHIN_S = 3  # or the engine is taken to have none


class Gate:
    def __init__(self, engine: Engine) -> None:
        self.floor = Floor(needs_name=True)
        self._engine, self._context = engine, engine.context
        self._frame_s = engine.capabilities.frame_s
        self._blocks = Blocks(engine.capabilities.input_rate)
        self._voice, self._turns = VoiceActivity(), TurnTaker()
        self._echo = LevelGuard(cancelled=self._context.settings.aec)
        self.spotter = Spotter(self._context, self.floor, lambda: None, self._summoned, self._ended)
        self._withheld: deque[Frame] = deque(maxlen=round(_KEPT_S / self._frame_s))
        self._owed: deque[Frame] = deque()  # for her, and not yet given to the engine
        self._now_s = self._reply_due_s = 0.0
        self._is_replying = False

    @property
    def expects_more(self) -> bool:
        return self.floor.has_speech or bool(self._owed)

    def hear(self, frame: Frame) -> None:
        if self.floor.is_for_her or self.floor.phase is Phase.LISTENING:
            self._withheld.clear()
            self._owed.append(frame)
        else:
            self._withheld.append(frame)
        self._listen(frame)
        silence = replace(frame, samples=np.zeros_like(frame.samples), muted=True)
        self._give(self._owed.popleft() if self._owed else silence, frame)
        if self._owed and not frame.waiting and self._engine.activity == "listening":
            self._give(self._owed.popleft(), frame)  # it catches up as far as the machine allows

    def tick(self) -> None:
        activity = self._engine.activity
        is_busy, is_asking = activity != "listening", self._context.toolbox.approvals.is_waiting
        if activity == "speaking":
            self._reply_due_s = 0.0
        is_awaited = self._now_s < self._reply_due_s
        self._is_replying &= is_busy or is_awaited or is_asking
        wants_floor = is_awaited or activity == "speaking" or (is_busy and not is_asking)
        hers = Hers(wants_floor, activity == "speaking", self._is_replying, is_asking=is_asking)
        self.floor.advance(self._now_s, hers)

    def _give(self, frame: Frame, latest: Frame) -> None:
        self._engine.hear(replace(frame, waiting=latest.waiting))

    def _listen(self, frame: Frame) -> None:
        for block in self._blocks.completed_by(frame.samples):
            self._now_s += _FRAME_S
            probability, turns = self._voice.probability(block), self._turns
            if self._echo.explains(rms(block), frame.playback, turns.speaking):
                probability = 0.0
            if Step.BEGIN in turns.frame(probability):
                self.floor.speech_began(self._now_s)
                if self.floor.is_for_her:
                    self.spotter.forget()
                    self._release(_ONSET_S)
            if not self.floor.is_for_her:
                self.spotter.hear(block, turns.speaking and not turns.silence_ms, self._now_s)
            elif turns.silence_ms >= MIDDLE_PAUSE_MS:
                self._turn_ended()

    def _summoned(self, summons: Summons) -> None:
        toolbox = self._context.toolbox
        ends_her_speech = self.floor.hers.wants_floor and is_stop(summons.words)
        if not toolbox.approvals.is_waiting and (
            ends_her_speech or toolbox.dismisses(summons.words)
        ):
            self._engine.stop()
            toolbox.dismiss()
            self.floor.speech_ended()
            self._ended()
        else:
            self._release(summons.seconds)

    def _release(self, seconds: float) -> None:
        start = max(0, len(self._withheld) - round(seconds / self._frame_s))
        self._owed.extend(islice(self._withheld, start, None))
        self._withheld.clear()

    def _turn_ended(self) -> None:
        self._is_replying = True
        self._reply_due_s = self._now_s + _REPLY_WITHIN_S + len(self._owed) * self._frame_s
        self.tick()
        self.floor.turn_taken(self._now_s - self._turns.silence_ms / 1000, is_chat=True)
        self._ended()

    def _ended(self) -> None:
        self._turns.reset(was_a_turn=False)
        self._echo.settle(was_echo=False)
