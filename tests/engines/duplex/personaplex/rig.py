"""An engine driven frame by frame, with a recogniser and a voice detector that obey the test."""

import threading
from dataclasses import replace
from queue import SimpleQueue

import numpy as np

from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.audio.ports import rms
from sonia_tui.engines.contract import EngineContext, Frame
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.duplex.personaplex.engine import PersonaPlexEngine
from sonia_tui.engines.duplex.personaplex.streams import FRAME_SAMPLES, SAMPLE_RATE
from sonia_tui.engines.speech.contract import Heard

VOICE = (0.3 * np.sin(np.arange(FRAME_SAMPLES) * 2 * np.pi / 96)).astype(np.float32)
SILENCE = np.zeros(FRAME_SAMPLES, np.float32)


class Loudness:
    def probability(self, block):
        return float(rms(block) > 0.05)


class Dictation:
    name = "dictation"

    def __init__(self):
        self.may_answer = threading.Event()
        self.may_answer.set()
        self.fault = None
        self.captions = 0

    def begin(self, language):
        return self

    def caption(self, audio):
        self.captions += 1
        return "what time"

    def transcribe(self, audio):
        assert self.may_answer.wait(30)
        if self.fault:
            raise self.fault
        return Heard("What time is it?", "en")


class Rig:
    def __init__(self, settings, live=False, conversation=None):
        self.events, self.posted = [], SimpleQueue()
        self.player = Player(SAMPLE_RATE)
        self.conversation = conversation or Conversation()
        self.context = EngineContext(
            settings, self.conversation, None, self.events.append, self.posted.put, self.player,
            hears=True, live=live,
        )  # fmt: skip
        self.engine = PersonaPlexEngine(self.context)
        self.models = self.engine.load()

    def feed(self, samples, frames, plays=True, **marks):
        """Returns what was played meanwhile."""
        played = []
        for _ in range(frames):
            self.engine.hear(Frame(samples, **marks))
            played.append(self.player.pull(FRAME_SAMPLES) if plays else SILENCE)
        return np.concatenate(played)

    def run_next_post(self):
        self.posted.get(timeout=30)()

    def settle(self):
        while self.engine.working:
            if self.engine.activity == "thinking":
                self.engine.tick()
            else:
                self.run_next_post()

    def change_history(self, change, *arguments):
        self.engine.stop()
        change(*arguments)
        self.engine.history_changed()
        self.settle()

    def change_settings(self, **changes):
        self.context.settings = replace(self.context.settings, **changes)
        self.engine.settings_changed()

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]
