"""Puts each question to a live session in real time, and notes what happens."""

import time
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace

import psutil

from sonia_tui.app.bench.loop import PacedMicrophone, PacedSpeaker
from sonia_tui.app.bench.questions import Question
from sonia_tui.app.session.session import Session
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.engines.commands import Stop
from sonia_tui.engines.events import Event, Latency, Notice, Ready, Summary, User
from sonia_tui.engines.speech.contract import HEARING_RATE
from sonia_tui.engines.worker.sound import DeviceSound

PATIENCE_S = 15
LISTEN_S = 1.0  # to each reply, before it is stopped
GAP_S = 1.0


@dataclass
class Exchange:
    name: str
    said: str | None
    heard: str = ""
    reply_ms: float | None = None  # negative if it talked over the question
    stages_ms: Mapping[str, float] = field(default_factory=dict)


@dataclass
class Run:
    exchanges: list[Exchange] = field(default_factory=list)
    models: Mapping[str, str] = field(default_factory=dict)
    ready_s: float = 0.0
    rtf: float = 0.0
    memory_mb: float = 0.0
    error: str = ""

    def note(self, event: Event, seconds: float) -> None:
        match event:
            case Ready():
                self.models, self.ready_s = event.models, round(seconds, 2)
            case User() if self.exchanges:
                self.exchanges[-1].heard = f"{self.exchanges[-1].heard} {event.text}".strip()
            case Latency() if self.exchanges:
                self.exchanges[-1].stages_ms = event.stages_ms
            case Notice("error"):
                self.error = event.text
            case Summary():
                self.rtf = event.rtf


def measure(settings: Settings, questions: Iterable[Question]) -> Run:
    """No clip can make anything happen: the shell and MCP are off, and nothing is stored."""
    harmless = replace(
        settings, chat_persist=False, cmd_mode="off", mcp_config=None, pi_tools=False
    )
    microphone, speaker, run = PacedMicrophone(), PacedSpeaker(), Run()
    sound = DeviceSound(lambda *_: (microphone, speaker))
    session = Session(replace(harmless, greet=False, listen_mode="open"), lambda: sound)
    session.subscribe(run.note)
    with closing(session):
        session.start()
        for question in questions:
            session.wait_until_idle()
            if run.error:
                raise SoniaError(run.error)
            run.exchanges.append(Exchange(question.name, question.text))
            run.exchanges[-1].reply_ms = _ask(question, microphone, speaker)
            run.memory_mb = max(run.memory_mb, _resident_mb())
            session.send(Stop())
    return run


def _ask(question: Question, microphone: PacedMicrophone, speaker: PacedSpeaker) -> float | None:
    time.sleep(GAP_S)
    speaker.first_sound_at = None
    speech_ends = microphone.say(question.audio)
    time.sleep(len(question.audio) / HEARING_RATE)
    while (sounded := speaker.first_sound_at) is None:
        if time.monotonic() > speech_ends + PATIENCE_S:
            return None
        time.sleep(0.1)
    time.sleep(LISTEN_S)
    return round((sounded - speech_ends) * 1000, 1)


def _resident_mb() -> float:
    me = psutil.Process()
    return round(sum(each.memory_info().rss for each in [me, *me.children(True)]) / 10**6)
