"""What a front end may use of a session."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from sonia_tui.config.settings import Settings
from sonia_tui.engines.commands import Command
from sonia_tui.engines.events import Event

Listener = Callable[[Event, float], None]
"""Gets each event with its time in seconds, in order, on any thread. It must not block."""
ChangeSettings = Callable[[Mapping[str, object]], Awaitable[None]]


@dataclass(frozen=True)
class Choices:
    """What the settings screen can offer."""

    engines: tuple[str, ...]
    voices: tuple[str, ...]
    microphones: tuple[str, ...]
    speakers: tuple[str, ...]
    skills: Mapping[str, bool]  # whether each is active
    agents: tuple[str, ...] = ()  # the known ones that are installed


class SessionPort(Protocol):
    @property
    def settings(self) -> Settings: ...

    def subscribe(self, listener: Listener) -> None: ...

    def start(self) -> None:
        """Returns at once. The heavy imports begin here, so draw the screen first."""

    def send(self, command: Command) -> None:
        """Returns at once. A refusal comes back as a notice."""

    def submit(self, line: str) -> None:
        """Send a typed line, which is a message or a /command."""

    def apply(self, changes: Mapping[str, object]) -> None:
        """Check, apply and save settings. Blocks; raises SoniaError."""

    def choices(self) -> Choices:
        """Blocks."""

    def contents(self, ability: str) -> Mapping[str, Sequence[str]]:
        """What it holds for the user, by heading. Blocks; raises SoniaError."""
