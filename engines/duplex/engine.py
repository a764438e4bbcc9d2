"""What the two speech-to-speech engines share. It imports without MLX."""

import sys
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sonia_tui.config.settings import Settings
from sonia_tui.engines.contract import Engine, EngineContext
from sonia_tui.engines.events import Emit
from sonia_tui.engines.speech.spoken import prepare_spoken_form

GAP_BUFFER_FRAMES = 8


@dataclass(frozen=True)
class Needs:
    """The large download: a hub id or folder, and names or globs in it."""

    source: str
    files: Sequence[str]


def set_buffering(context: EngineContext, frame_samples: int) -> None:
    if context.player and context.live:
        first = context.settings.prebuffer_frames
        after_gap = max(first, GAP_BUFFER_FRAMES)
        context.player.set_prebuffer(first * frame_samples, after_gap * frame_samples)


class DuplexEngine(Engine):
    has_speed = False
    takes_typed_requests = True
    network: Any = None

    @classmethod
    @abstractmethod
    def check_machine(cls, settings: Settings, emit: Emit) -> None:
        """Raises SoniaError without MLX or the memory. Touches no network."""

    @classmethod
    @abstractmethod
    def needs(cls, settings: Settings, emit: Emit) -> Needs:
        """Fetches the small files, so that a refusal of one comes first."""

    def prepare(self) -> None:
        """Before the weights are read. The patterns would otherwise compile in some frame."""
        from sonia_tui.engines.duplex.memory import set_limits
        from sonia_tui.tools.claims.guard import prepare

        set_limits()
        prepare()
        prepare_spoken_form("en")

    def free_memory(self) -> None:
        if memory := sys.modules.get("sonia_tui.engines.duplex.memory"):
            memory.release(self.network)
