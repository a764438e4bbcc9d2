"""The events that tools raise. `engines.events` completes the set."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, get_args

from sonia_tui.config import limits
from sonia_tui.config.languages import DEFAULT_LANGUAGE, LANGUAGES, words_in
from sonia_tui.config.safe_text import one_line
from sonia_tui.config.strings import tr

AGENT_TOOL = "agent"  # the `tool` of an approval that an agent asks for

Origin = Literal["library", "document", "note", "calendar", "model"]


@dataclass(frozen=True)
class Event:
    """`type` and the fields are the event's line in `--json`."""

    type: ClassVar[str]


Emit = Callable[[Event], None]
"""Publishes an event. Safe on any thread, and never blocks."""


@dataclass(frozen=True)
class Notice(Event):
    type = "notice"
    level: Literal["info", "warning", "error"]
    text: str
    can_retry: bool = False


@dataclass(frozen=True)
class Approval(Event):
    """An action waits for the user, until `expires_at` in Unix time."""

    type = "approval"
    id: str
    tool: str
    arguments: Mapping[str, Any]
    expires_at: float
    word: str | None = None  # that a spoken approval needs. It is for the screen alone
    offers_always: bool = False  # which only the keyboard can choose

    @property
    def phrase(self) -> str:
        """What to say, all in the word's own language."""
        owners = (each for each in LANGUAGES if self.word in words_in(each, "approval_words"))
        confirm = words_in(next(owners, DEFAULT_LANGUAGE), "confirm")[0]
        return f"{confirm} {self.word}" if self.word else ""


@dataclass(frozen=True)
class ApprovalClosed(Event):
    type = "approval_closed"
    id: str
    outcome: Literal["approved", "denied", "lapsed", "dropped"]


@dataclass(frozen=True)
class Task(Event):
    """Something in the panel changed. It rings, runs next or times out at Unix time `due_at`."""

    type = "task"
    id: str
    kind: Literal["timer", "watch", "command", "alarm", "reminder", "stopwatch", "agent"]
    label: str
    state: Literal["running", "ringing", "done", "missed", "cancelled", "failed"]
    due_at: float | None = None
    started_at: float | None = None  # when a stopwatch that runs would have shown zero


@dataclass(frozen=True)
class AgentStep:
    text: str
    status: str  # pending, in_progress, completed or failed


@dataclass(frozen=True)
class AgentCall:
    title: str
    kind: str
    status: str  # as a step's
    diff: str = ""


@dataclass(frozen=True)
class AgentWork(Event):
    """How the agent's task stands, in place of the one before. `text` is the end of its words."""

    type = "agent"
    id: str
    name: str
    plan: tuple[AgentStep, ...] = ()
    step: str = ""
    calls: tuple[AgentCall, ...] = ()  # the latest
    text: str = ""


@dataclass(frozen=True)
class AgentAnswer(Event):
    """All that the agent wrote. It is shown, and never given to a model."""

    type = "agent_answer"
    id: str
    name: str
    text: str
    calls: tuple[AgentCall, ...] = ()


@dataclass(frozen=True)
class Timeline(Event):
    """One step of a turn, for `--debug-timeline`. Always raised; the session filters it."""

    type = "timeline"
    step: Literal[
        "phrase", "call_parsed", "tool_started", "tool_ended", "result_synchronised",
        "pronunciation_ended",
    ]  # fmt: skip
    detail: str = ""


@dataclass(frozen=True)
class ServerState:
    name: str
    state: Literal["starting", "ready", "failed", "signed_out", "off"]
    detail: str = ""  # why it is not ready, and the fix; or that it is signed in
    tools: tuple[str, ...] = ()
    read_only: tuple[str, ...] = ()  # those of them that never ask


@dataclass(frozen=True)
class Servers(Event):
    """Every MCP server, after a change in any. `problem` is why their file cannot be used."""

    type = "servers"
    servers: tuple[ServerState, ...]
    problem: str = ""


@dataclass(frozen=True)
class Source(Event):
    """It comes before that turn's reply. An answer of "I don't know" has none."""

    type = "source"
    origin: Origin
    title: str
    quote: str  # the whole sentence or row
    passage: str = ""  # the text around it, a paragraph to a line
    place: str = ""  # a file's path, or the name of an encyclopedia

    def __post_init__(self) -> None:
        """A plug-in or a stored file may give anything, and no front end is to stumble on it."""
        is_text = all(isinstance(value, str) for value in vars(self).values())
        if not is_text or self.origin not in get_args(Origin):
            raise ValueError(f"a source has only text, and an origin among {get_args(Origin)}")

    @property
    def caption(self) -> str:
        """Its origin and title, safe to print on one line."""
        return tr(f"sources.from_{self.origin}", title=one_line(self.title)).rstrip(": ")

    def around_quote(self) -> tuple[str, str, str]:
        """The passage before the quote, the quote, and the rest. One that it lacks goes first."""
        if found := self._find_quote():
            return self.passage[: found.start()], found[0], self.passage[found.end() :]
        return "", self.quote, f"\n\n{self.passage}".rstrip()

    def shortened(self) -> "Source":
        """Within the limits. What stays of a long passage is the part around the quote."""
        passage, size = self.passage, limits.SOURCE_PASSAGE_CHARACTERS
        if len(passage) > size and (found := self._find_quote()):
            start = min(found.start() - size // 4, len(passage) - size)
            passage = f"…{passage[start + 1 :]}" if start > 0 else passage
        return Source(
            self.origin,
            _cut(self.title, limits.SOURCE_TITLE_CHARACTERS),
            _cut(self.quote, limits.SOURCE_QUOTE_CHARACTERS),
            _cut(passage, size),
            _cut(self.place, limits.SOURCE_PLACE_CHARACTERS),
        )

    def _find_quote(self) -> re.Match[str] | None:
        words = self.quote[: limits.SOURCE_QUOTE_CHARACTERS].removesuffix("…").split()
        return re.search(r"\s+".join(map(re.escape, words)), self.passage)


def _cut(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[: size - 1]}…"
