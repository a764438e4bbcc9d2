"""Everything a front end can be told. docs/events.md describes the JSON form."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from sonia_tui.config.languages import Language
from sonia_tui.tools.events import AGENT_TOOL as AGENT_TOOL
from sonia_tui.tools.events import AgentAnswer as AgentAnswer
from sonia_tui.tools.events import AgentCall as AgentCall
from sonia_tui.tools.events import AgentWork as AgentWork
from sonia_tui.tools.events import Approval as Approval
from sonia_tui.tools.events import ApprovalClosed as ApprovalClosed
from sonia_tui.tools.events import Emit as Emit
from sonia_tui.tools.events import Event as Event
from sonia_tui.tools.events import Notice as Notice
from sonia_tui.tools.events import Servers as Servers
from sonia_tui.tools.events import ServerState as ServerState
from sonia_tui.tools.events import Source as Source
from sonia_tui.tools.events import Task as Task
from sonia_tui.tools.events import Timeline as Timeline

Activity = Literal["loading", "listening", "thinking", "speaking", "paused", "failed"]
Feature = Literal["typed_text", "tools", "italian", "rewind"]


@dataclass(frozen=True)
class Loading(Event):
    """Progress on one model, or on the library. `detail` says why it was skipped."""

    type = "loading"
    role: str
    model: str
    stage: Literal["downloading", "converting", "warming", "ready", "skipped", "stopped"]
    done_bytes: int = 0
    total_bytes: int = 0
    detail: str = ""


@dataclass(frozen=True)
class Ready(Event):
    type = "ready"
    engine: str
    models: Mapping[str, str]  # by role
    lacks: tuple[Feature, ...] = ()
    hears: bool = True
    speaks: bool = True


@dataclass(frozen=True)
class State(Event):
    type = "state"
    activity: Activity
    muted: bool = False  # by the user, or because push-to-talk is released
    needs_name: bool = False  # the listening mode is "name"
    asleep: bool = False  # and speech needs it just now


@dataclass(frozen=True)
class Levels(Event):
    """RMS from 0 to 1."""

    type = "levels"
    input: float
    output: float


@dataclass(frozen=True)
class Caption(Event):
    """The user's words so far. Empty once they became a turn or were dropped."""

    type = "caption"
    text: str


@dataclass(frozen=True)
class Partial(Event):
    """The reply so far. Empty if it was taken back; an `Assistant` event replaces it."""

    type = "partial"
    text: str


@dataclass(frozen=True)
class User(Event):
    type = "user"
    text: str
    language: Language
    checkpoint: int
    at: float | None = field(default=None, compare=False)  # Unix time, if it was kept


@dataclass(frozen=True)
class Requested(Event):
    """What the user's turn was taken for. It follows each `User` event."""

    type = "request"
    kind: str


@dataclass(frozen=True)
class Assistant(Event):
    type = "assistant"
    text: str
    checkpoint: int
    interrupted: bool = False
    at: float | None = field(default=None, compare=False)
    sources: tuple[Source, ...] = ()


@dataclass(frozen=True)
class Passages(Event):
    """The sources of an earlier reply, which the user has asked to read."""

    type = "passages"
    checkpoint: int
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class ToolUsed(Event):
    type = "tool"
    name: str
    arguments: Mapping[str, Any]
    ok: bool
    result: str
    checkpoint: int


Line = User | Assistant | ToolUsed


@dataclass(frozen=True)
class Transcript(Event):
    """The whole conversation, in place of what was shown."""

    type = "transcript"
    reason: Literal["restored", "rewound", "cleared", "undone"]
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class ContextUsed(Event):
    """In estimated tokens. Once it is full, the oldest exchanges are no longer sent."""

    type = "context"
    used: int
    size: int


@dataclass(frozen=True)
class Outside(Event):
    """Another program asked for something. "listen" lasts until "listened"."""

    type = "outside"
    action: Literal["say", "ask", "toggle", "listen", "listened", "timer"]
    source: str


@dataclass(frozen=True)
class Metrics(Event):
    type = "metrics"
    rtf: float
    behind_s: float
    last_ms: float
    frame_ms: float
    barge_ins: int = 0
    playback_gaps: int = 0
    dropped_s: float = 0.0
    refinement_steps: int | None = None
    function_ms: float | None = None
    function_steps: int | None = None
    function_tokens_per_s: float | None = None


@dataclass(frozen=True)
class Latency(Event):
    """From the end of the user's speech to the first sound of the reply, and where it went.

    The parts are end_of_turn, recognition, first_token, first_clause, synthesis and buffer.
    """

    type = "latency"
    total_ms: float
    stages_ms: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Summary(Event):
    type = "summary"
    turns: int
    replies: int
    tool_calls: int
    barge_ins: int
    playback_gaps: int
    dropped_s: float
    rtf: float
    reply_ms_p50: float | None
    reply_ms_p95: float | None
