"""A recording in, the reply out, through the same engine code as a live conversation."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from sonia_tui.app.console.console import Console, Render
from sonia_tui.app.session.session import Session
from sonia_tui.config.errors import UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.devices import open_devices
from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.audio.ports import Audio, Sink
from sonia_tui.engines.audio.recording import RecordingWriter, read_recording
from sonia_tui.engines.commands import EndTurn
from sonia_tui.engines.contract import Capabilities
from sonia_tui.engines.events import Emit, Notice
from sonia_tui.engines.worker.registry import engine_class
from sonia_tui.engines.worker.sound import Deliver, Sound

LONGEST_TAIL_S = 120  # of silence after the recording, for an engine that never falls silent
AGENT_PATIENCE_S = 30.0  # the recording stands still for an agent, whose clock is the real one
STREAM_AHEAD_S = 30


class RecordedSound(Sound):
    """The recording is the clock: it stands still while the engine works."""

    live = False
    hears = speaks = True

    def __init__(self, writer: RecordingWriter | None, stream: bool) -> None:
        self.position_s = 0.0
        self.replied = False
        self._writer, self._stream = writer, stream
        self._sink: Sink | None = None

    def open(self, settings: Settings, emit: Emit) -> None:
        if self._stream:
            self._sink = open_devices(settings, emit)[1]

    def start(self, capabilities: Capabilities, player: Player, deliver: Deliver) -> None:
        self._rate, self._player, self._deliver = capabilities.input_rate, player, deliver
        self._aloud = Player(player.rate)
        if self._sink:
            self._sink.start(player.rate, self._aloud.pull)

    def feed(self, frame: Audio) -> None:
        self.position_s += len(frame) / self._rate
        self._deliver(frame, 0.0)

    def step(self) -> None:
        if self._player.queued and not self._player.paused:
            self._player.finish()
            samples = self._player.pull(self._player.queued)
            self.replied = True
            if self._writer:
                self._writer.write(samples)
            if self._sink:
                self._aloud.play(samples)

    def let_speaker_catch_up(self, ahead_s: float) -> None:
        """Gives up on a speaker that has stopped taking sound."""
        while self._sink and (waiting := self._aloud.queued) > ahead_s * self._aloud.rate:
            time.sleep(0.5)
            if self._aloud.queued == waiting:
                return

    def close(self) -> None:
        if self._sink:
            self._sink.close()


def answer_recording(
    settings: Settings, source: Path, target: Path | None, stream: bool, render: Render
) -> int:
    capabilities = engine_class(settings.engine).capabilities
    blocks = read_recording(source, capabilities.input_rate)
    if target and target.exists() and target.samefile(source):
        raise UsageError(tr("cli.same_file", path=source))
    writer = RecordingWriter(target, capabilities.output_rate) if target else None
    sound = RecordedSound(writer, stream)
    session = Session(
        replace(settings, chat_persist=False, notifications=False),
        lambda: sound,
        lambda: sound.position_s,
    )
    console = Console(session, render)
    try:
        session.start()
        patience = AGENT_PATIENCE_S
        for frame in _frames(blocks, capabilities, session):
            session.wait_until_idle()
            patience = AGENT_PATIENCE_S if session.wait_for_agent(patience) else 0
            if console.ended.is_set():
                return console.status
            sound.feed(frame)
            sound.let_speaker_catch_up(STREAM_AHEAD_S)
        if not sound.replied and not console.status:
            session.emit(Notice("info", tr("cli.no_speech", path=source)))
        if writer and not console.status:
            writer.close()
        sound.let_speaker_catch_up(0)
        return console.status
    finally:
        session.close()
        if writer:
            writer.discard()


def _frames(
    blocks: Iterator[Audio], capabilities: Capabilities, session: Session
) -> Iterator[Audio]:
    """The recording, then silence for as long as the engine has more to say."""
    size, rest = capabilities.frame_samples, np.zeros(0, np.float32)
    for block in blocks:
        rest = np.concatenate([rest, block])
        whole = len(rest) // size * size
        yield from rest[:whole].reshape(-1, size)
        rest = rest[whole:]
    yield np.pad(rest, (0, size - len(rest)))
    yield from _tail(capabilities, session)
    if session.worker and not session.worker.expects_more:
        session.send(EndTurn())  # it may have ended on "hold on", or with no "over"
        yield from _tail(capabilities, session)


def _tail(capabilities: Capabilities, session: Session) -> Iterator[Audio]:
    for _ in range(int(LONGEST_TAIL_S / capabilities.frame_s)):
        session.wait_until_idle()
        if session.worker and session.worker.toolbox.agents.is_working:
            session.wait_for_agent()
            session.wait_until_idle()
        if not (session.worker and session.worker.expects_more):
            return
        yield np.zeros(capabilities.frame_samples, np.float32)
