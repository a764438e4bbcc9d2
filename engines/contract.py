"""What an engine is. docs/writing-an-engine.md builds one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from sonia_tui.config.settings import Settings
from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.events import Activity, Emit, Feature
from sonia_tui.engines.speech.contract import Recogniser
from sonia_tui.tools.contract import Announcement
from sonia_tui.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Capabilities:
    input_rate: int
    frame_samples: int
    output_rate: int
    features: frozenset[Feature]
    max_queued_frames: int  # past this, the oldest waiting frame is dropped
    # A continuous engine gives sound for every frame, so a recording never waits for its reply.
    continuous: bool = False

    @property
    def frame_s(self) -> float:
        return self.frame_samples / self.input_rate


@dataclass(frozen=True)
class Frame:
    samples: Audio
    waiting: int = 0  # frames queued behind this one
    skipped: int = 0  # frames dropped just before it
    muted: bool = False  # the samples are zeros, because the microphone is closed
    playback: float = 0.0  # the loudest RMS that the speaker gave in the half second before


@dataclass
class EngineContext:
    settings: Settings  # replaced when the user changes one, so read it at each use
    conversation: Conversation
    toolbox: Toolbox
    emit: Emit
    post: Callable[[Callable[[], None]], None]  # from any thread: run this on the engine's thread
    player: Player | None  # None without a speaker
    hears: bool  # False without a microphone
    live: bool  # False for a recording


class Engine(ABC):
    """Every method but `close` is called on one thread, which is the audio path after `load`.

    Slow work belongs on the engine's own threads, which come back through `context.post`.
    """

    capabilities: ClassVar[Capabilities]
    # Changing one of these settings replaces the engine with a new one.
    loaded_settings: ClassVar[frozenset[str]] = frozenset({"model"})
    has_speed: ClassVar[bool] = True  # False if it keeps its own pace, whatever `speed` says
    takes_typed_requests: ClassVar[bool] = False  # even without `typed_text`, which is for chat

    def __init__(self, context: EngineContext) -> None:
        self.context = context
        self.barge_ins = 0

    @classmethod
    def voices(cls, settings: Settings) -> list[str]:
        """What `--voice` accepts. Downloads nothing."""
        return []

    @abstractmethod
    def load(self) -> Mapping[str, str]:
        """Fetch and warm the models, and name them by role. Raises SoniaError."""

    @abstractmethod
    def hear(self, frame: Frame) -> None:
        """Take the next microphone frame."""

    @property
    @abstractmethod
    def activity(self) -> Activity: ...

    @property
    def takes_typing(self) -> bool:
        return self.takes_typed_requests or "typed_text" in self.capabilities.features

    @property
    def working(self) -> bool:
        """Whether a recording or piped text should wait for work under way.

        Waiting for the user, as for an approval, is not work.
        """
        return self.activity in ("thinking", "speaking")

    @property
    def expects_more(self) -> bool:
        """Whether a recording that has ended should go on as silence, to get its reply."""
        return self.activity != "listening"

    def lend_recogniser(self) -> Recogniser | None:
        """For dictation, which otherwise loads one."""
        return None

    def free_memory(self) -> None:
        """After `close`, on the engine's thread, when another engine is about to load."""

    def tick(self) -> None:
        """Called after every frame and command, and at least every 50 ms."""

    def say(self, text: str) -> None:
        """Take a typed turn. Called only if `takes_typing`."""

    @abstractmethod
    def stop(self) -> None:
        """End the reply in progress, leaving in the conversation only what was heard."""

    def end_turn(self) -> None:
        """The user says by a key that they have finished speaking."""

    def retry(self) -> None:
        """Answer the conversation's unanswered question."""

    def announce(self, announcement: Announcement) -> None:
        """Say fixed words. An engine that cannot may leave them to be shown as text."""
        add = self.context.conversation.add_assistant
        self.context.emit(add(announcement.text, aside=announcement.is_repeat, announced=True))
        self.context.toolbox.announced(announcement)

    def preview_voice(self) -> None:
        """Say a sample sentence."""

    def history_changed(self) -> None:
        """The conversation was rewound, cleared or put back. `stop` was called first."""

    def settings_changed(self) -> None:
        """`context.settings` is new, or other skills are active."""

    def extra_metrics(self) -> Mapping[str, float]:
        """Values for the optional fields of `Metrics`."""
        return {}

    def close(self) -> None:
        """End threads and child processes within a second. From any thread, even during `load`."""
