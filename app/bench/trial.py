"""One spoken question to an engine. No frame is dropped, so a slow machine still answers."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory

import numpy as np

from sonia_tui.config.settings import Settings
from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.contract import Engine, EngineContext, Frame
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.events import Emit
from sonia_tui.tools.toolbox import Toolbox

_LONGEST_ANSWER_S = 20
Posted = SimpleQueue[Callable[[], None]]


@dataclass
class Trial:
    engine: Engine
    posted: Posted
    frame_ms: list[float] = field(default_factory=list)
    sounds: list[Audio] = field(default_factory=list)

    def ask(self, question: Audio) -> None:
        engine, size = self.engine, self.engine.capabilities.frame_samples
        for samples in np.pad(question, (0, -len(question) % size)).reshape(-1, size):
            self._feed(samples)
        for _ in range(round(_LONGEST_ANSWER_S / engine.capabilities.frame_s)):
            if not engine.expects_more:
                break
            self._feed(np.zeros(size, np.float32))
        engine.stop()

    def lines(self, kind: str) -> str:
        lines = self.engine.context.conversation.lines()
        return " ".join(getattr(line, "text", "") for line in lines if line.type == kind).strip()

    def _feed(self, samples: Audio) -> None:
        began = time.perf_counter()
        self.engine.hear(Frame(samples))
        self.frame_ms.append(1000 * (time.perf_counter() - began))
        self._settle()
        while self.engine.working or not self.posted.empty():
            with suppress(Empty):
                self.posted.get(timeout=0.01)()
            self._settle()

    def _settle(self) -> None:
        self.engine.tick()
        player = self.engine.context.player
        if player and player.queued and not player.paused:
            player.finish()
            self.sounds.append(player.pull(player.queued))


@contextmanager
def engine_apart(
    kind: type[Engine], settings: Settings, emit: Emit, posted: Posted, player: Player, live: bool
) -> Iterator[Engine]:
    """It is not yet loaded, has none of the user's data, and can run no command."""
    with TemporaryDirectory() as scratch:
        settings = replace(settings, data_dir=Path(scratch), chat_persist=False, cmd_mode="off")
        toolbox = Toolbox(settings, emit, lambda news: posted.put(partial(engine.announce, news)))
        engine: Engine = kind(
            EngineContext(settings, Conversation(), toolbox, emit, posted.put, player, True, live)
        )
        with closing(toolbox), closing(engine):
            yield engine


@contextmanager
def trial_of(kind: type[Engine], settings: Settings, emit: Emit) -> Iterator[Trial]:
    """The user's servers are not started."""
    settings = replace(settings, greet=False, voicechat_tools="", volume=1.0)
    posted, player = Posted(), Player(kind.capabilities.output_rate)
    with engine_apart(kind, settings, emit, posted, player, live=False) as engine:
        yield Trial(engine, posted)
