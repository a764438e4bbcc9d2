"""A real session on a virtual clock: the test moves the sound on a frame at a time."""

import time
from collections import deque
from dataclasses import replace
from threading import Event

import numpy as np
import soxr

from sonia_tui.app.session.session import Session
from sonia_tui.engines import events
from sonia_tui.engines.audio.ports import rms
from sonia_tui.engines.cascade import listener, parts
from sonia_tui.engines.worker.sound import Sound
from tests.support.tones import FRAME, LoudnessDetector, ScriptedTurnModel, Tones
from tests.support.waiting import wait_until

FRAME_S = 0.032


class VirtualSession(Sound):
    hears = speaks = True

    def __init__(self, monkeypatch, settings, server):
        self.tones, self.turn_model, self.server = Tones(), ScriptedTurnModel(), server
        monkeypatch.setattr(parts, "open_voice", lambda *_: self.tones)
        monkeypatch.setattr(parts, "open_recogniser", lambda *_: self.tones)
        monkeypatch.setattr(parts, "best_recogniser", lambda held, *_: held)
        monkeypatch.setattr(parts, "choose", lambda *_: (None, self.turn_model))
        monkeypatch.setattr(listener, "VoiceActivity", LoudnessDetector)
        self.settings = replace(settings, llm_base_url=server.url)
        self.events, self.speaker_levels = [], []
        self.now = 0.0
        self.echo_gain, self.in_the_air = 0.0, deque()
        self.model_is_slow = False
        self.session = None

    def begin(self, **changes):
        self.session = Session(replace(self.settings, **changes), lambda: self, lambda: self.now)
        self.session.subscribe(lambda event, _: self.events.append(event))
        self.session.start()
        wait_until(lambda: self.all(events.Ready))
        # Virtual time would outrun the embedding's load, and leave the first turns to the letters.
        wait_until(self.session.worker.learner._done.is_set)
        return self

    def start(self, capabilities, player, deliver):
        self.player, self.deliver = player, deliver
        self._resampler = soxr.ResampleStream(player.rate, 16_000, 1, quality="QQ")

    def leak(self, decibels, delay_s):
        self.echo_gain = 10 ** (decibels / 20)
        self.in_the_air = deque([0.0] * int(delay_s * 16_000))

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def said(self, kind):
        return [event.text for event in self.all(kind)]

    @property
    def activity(self):
        return self.all(events.State)[-1].activity

    def say(self, text, level=0.3):
        self.play(self.tones.sound(text, level=level))

    def play(self, audio):
        for frame in audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME):
            self._turn(frame)

    def wait(self, seconds):
        self.play(np.zeros(round(seconds / FRAME_S) * FRAME, np.float32))

    def until(self, condition):
        """Let silence pass until `condition` holds."""
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.events[-20:]
            self.wait(FRAME_S)

    def until_replies(self, count):
        self.until(lambda: len(self.all(events.Assistant)) >= count)

    def until_spoken_for(self, seconds):
        self.until(lambda: self.activity == "speaking")
        self.wait(seconds)

    def _turn(self, frame):
        played = self.player.pull(round(FRAME_S * self.player.rate))
        self.speaker_levels.append(rms(played))
        if self.echo_gain:
            self.in_the_air.extend(self._resampler.resample_chunk(played) * self.echo_gain)
            frame = frame + np.array([self.in_the_air.popleft() for _ in range(FRAME)], "f4")
        self.now += FRAME_S
        self.deliver(frame, self.player.recent_level)
        # Recognition takes no virtual time, and neither does a reply's first clause.
        heard = Event()
        self.session.worker.when(self._has_caught_up, heard.set)
        assert heard.wait(120)
        self.session.publisher.drain()

    def _has_caught_up(self):
        worker = self.session.worker
        if not (engine := worker.engine):
            return True
        early = None if self.model_is_slow else engine.responder.early
        is_preparing = early and not early.is_ready
        return not (worker.inbox.waiting_frames or engine.listener.working or is_preparing)
