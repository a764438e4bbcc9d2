"""Everything a front end can ask for."""

from dataclasses import dataclass

from sonia_tui.tools.events import Event


@dataclass(frozen=True)
class Say:
    """A typed turn."""

    text: str


@dataclass(frozen=True)
class Stop:
    """End the reply in progress, and dismiss any ring."""


@dataclass(frozen=True)
class EndTurn:
    """Answer what has been said so far."""


@dataclass(frozen=True)
class Retry:
    """Ask the unanswered question again, or load again an engine that failed."""


@dataclass(frozen=True)
class Decide:
    """Approve or refuse an action. Without an id, the one that is waiting."""

    approve: bool
    id: str | None = None
    always: bool = False  # where an agent offers that


@dataclass(frozen=True)
class Cancel:
    """Stop one timer, alarm, reminder, watch or command, or the agent's work."""

    id: str


@dataclass(frozen=True)
class Rewind:
    checkpoint: int


@dataclass(frozen=True)
class ShowSources:
    """Those of one reply. Without a checkpoint, of the latest that has any."""

    checkpoint: int | None = None


@dataclass(frozen=True)
class Clear:
    """Erase the conversation, and with `traces` whatever else on disk holds words of it."""

    traces: bool = False


@dataclass(frozen=True)
class Cleared(Event):
    """Follows a `Clear`. In its place, front ends are told what the disk still holds."""

    type = "cleared"
    traces: bool


@dataclass(frozen=True)
class Undo:
    """Take back the last rewind or clear."""


@dataclass(frozen=True)
class Mute:
    """Close or open the microphone. Push-to-talk starts closed, and closing ends the turn."""

    muted: bool


@dataclass(frozen=True)
class PreviewVoice:
    """Say a sample sentence that stays out of the conversation."""


@dataclass(frozen=True)
class ActivateSkills:
    names: frozenset[str]


@dataclass(frozen=True)
class Run:
    """A typed shell command. It asks first wherever a model's would."""

    command: str


@dataclass(frozen=True)
class Watch:
    """A typed read-only command, to repeat until its output holds `match`, or else for changes."""

    command: str
    every: int = 5
    match: str = ""


@dataclass(frozen=True)
class AskAgent:
    """Typed words for the agent. With none, she says what it is doing."""

    words: str


@dataclass(frozen=True)
class ReloadServers:
    """Read the MCP file again, and start its servers afresh."""


Command = (
    Say | Stop | Retry | Decide | Cancel | Rewind | Clear | Undo | Mute | PreviewVoice
    | ActivateSkills | Run | Watch | ReloadServers | ShowSources | EndTurn | AskAgent
)  # fmt: skip
