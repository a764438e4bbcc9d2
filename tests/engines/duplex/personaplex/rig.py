"""An engine driven frame by frame, with a recogniser and a voice detector that obey the test."""

import threading
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

import numpy as np

from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.audio.ports import rms
from sonia_tui.engines.contract import EngineContext, Frame
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.duplex.personaplex.engine import PersonaPlexEngine
from sonia_tui.engines.duplex.personaplex.streams import FRAME_SAMPLES, PAD, SAMPLE_RATE
from sonia_tui.engines.speech.contract import Heard
from sonia_tui.tools.toolbox import Toolbox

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
        self.words = "Who was Plato?"

    def begin(self, language):
        return self

    def caption(self, audio):
        self.captions += 1
        return "who was"

    def transcribe(self, audio):
        assert self.may_answer.wait(30)
        if self.fault:
            raise self.fault
        return Heard(self.words, "en")


class Hum:
    name = "hum"

    def speak(self, text, language, speed):
        yield np.full(2205, 0.2, np.float32)


def scripted(rig):
    """Put a script in the model's place: it is silent, but for the bytes of what `say` is given."""
    speaker, tokens = rig.engine.speaker, []

    def step(samples, settings, hushed):
        if hushed:
            tokens.clear()
        return (tokens.pop(0), VOICE) if tokens else (PAD, SILENCE)

    speaker.step = step
    return lambda text: tokens.extend(
        speaker.tokenizer.piece_to_id(f"<0x{byte:02X}>") for byte in text.encode()
    )


class Rig:
    def __init__(self, settings, live=False, conversation=None):
        self.events, self.spoken, self.posted = [], [], SimpleQueue()
        self.player = Player(SAMPLE_RATE)
        self.conversation = conversation or Conversation()
        self.toolbox = Toolbox(settings, self.events.append, self._announce)
        self.context = EngineContext(
            settings, self.conversation, self.toolbox, self.events.append, self.posted.put,
            self.player, hears=True, live=live,
        )  # fmt: skip
        self.engine = PersonaPlexEngine(self.context)
        self.models = self.engine.load()

    def _announce(self, announcement):
        self.posted.put(lambda: self.engine.announce(announcement))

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
        while self.engine.working or not self.posted.empty():
            with suppress(Empty):
                self.posted.get(timeout=0.005)()
            self.engine.tick()
            if self.engine.aide.activity == "speaking" and self.player.queued:
                self.spoken.append(self.player.pull(self.player.queued))

    def talk(self, samples, frames):
        """As a recording is played: each frame waits for the work of the last."""
        played = []
        for _ in range(frames):
            played.append(self.feed(samples, 1))
            self.engine.tick()
            self.settle()
        return np.concatenate(played)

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
