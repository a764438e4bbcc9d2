"""What passes between an engine, the toolbox and a tool."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any, Literal

from sonia_tui.config.languages import Language
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.events import Source

Arguments = Mapping[str, Any]
# What words are that no ability takes. docs/talk.md says what becomes of each.
Talk = Literal[
    "remark", "fiction", "herself", "world", "advice", "more", "translation", "task", "personal",
    "recall", "unclear",
]  # fmt: skip


def new_call_id() -> str:
    """Nine alphanumerics, the only form that every chat template accepts."""
    return uuid.uuid4().hex[:9]


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Mapping[str, Any]  # JSON Schema
    title: str = ""  # its name for people, if it has one
    is_said_to_read: bool | None = None  # by its server, which may choose it but spares no approval


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Arguments
    id: str = field(default_factory=new_call_id)
    malformed: str | None = None  # the model's own text, when it was not a JSON object
    is_instant: bool = False  # read from the user's own words, with no model

    def having(self, /, **changes: object) -> "ToolCall":
        """A new call of the same tool, with these arguments added or changed."""
        return ToolCall(self.name, {**self.arguments, **changes})


@dataclass(frozen=True)
class ToolResult:
    ok: bool
    text: str  # for the model and the transcript
    spoken: str = ""  # the outcome in our fixed words
    final: bool = False  # say `spoken` and end the turn: the model must not reword this
    # Takes the change back, and says so. It says nothing if that was done in another way.
    undo: Callable[[Language], str] | None = field(default=None, compare=False, repr=False)
    sources: tuple[Source, ...] = ()  # that the tool emitted. The caller fills it in


@dataclass(frozen=True)
class Deed:
    """A call that succeeded."""

    name: str
    text: str  # its arguments and result
    changes: bool


@dataclass
class Turn:
    """One request of the user's, and what has happened since."""

    words: str
    language: Language
    earlier_words: tuple[str, ...] = ()  # the user's last few turns, oldest first
    # Ends a wait for approval and keeps new actions from starting. One that has begun runs on.
    cancellation: Cancellation = field(default_factory=Cancellation)
    saw_tool_output: bool = False
    writes_done: set[str] = field(default_factory=set)
    halted: bool = False  # a call was refused, lapsed or cut off, so only a look may follow
    account: list[str] = field(default_factory=list)  # how each change so far went, in fixed words
    model_has_tools: bool = True
    saw_fetched_text: bool = False
    deeds: list[Deed] = field(default_factory=list)
    model_fills: bool = False  # it can write the arguments of one tool that is chosen for it
    model_is_small: bool = False  # so every command that it writes asks first
    is_guess: bool = False  # its tool may be the wrong one, so a change asks first
    asked_for: str = ""  # an argument that the user has yet to give
    is_typed_command: bool = False  # as with /run: the call is the user's own, to the letter


@dataclass(frozen=True)
class Action:
    """What a call would do, worked out with no side effect."""

    run: Callable[[], ToolResult]
    writes: bool = False
    confirm: str | None = None  # a phrase in fixed words, "run the command ...", if it must ask
    arguments: Arguments | None = None  # what will really be used, where that differs from the call
    done: str | None = None  # says that it succeeded, where its result's words do not say what did
    needs_word: bool = False  # a spoken yes is not enough: it takes the word that is shown


class Trait(Flag):
    """What the core has to know of a tool. It knows none by name."""

    NONE = 0
    USERS_OWN = auto()  # only the user's words may call it, never a model
    SETTING = auto()  # it changes how she listens or speaks, which another program may not
    PRIVACY = auto()  # it can stop her listening, so it is obeyed under any engine
    UNGATED = auto()  # nobody asks for it in so many words
    ASIDE = auto()  # her last question stays open after it
    GOES_BACK = auto()  # it undoes, so a second "undo" goes further back
    OPEN_ENDED = auto()  # with it, a model can do what no ability does
    FREE_TEXT = auto()  # what follows an "and" may be more of the user's own text
    UNSPLIT = auto()  # its one sentence may sound like several requests
    BRIEFS = auto()  # a model that answers freely is given its result, and has the last word
    UNINTERRUPTED = auto()  # it keeps the user's words, so speaking on does not drop it
    ENDS_A_RING = auto()  # so it needs no call by name while something rings
    MODELS_OWN = auto()  # only a model that has tools may call it: it is never chosen by likeness
    CHORE = auto()  # after "remind me to eat and", its words are more of the reminder
    ONLY_LOOKS = auto()  # at how things stand, so no day or amount in a remark bears on it


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    # Given arguments that fit the schema. A result in place of an action refuses the call.
    prepare: Callable[[Arguments, Turn], Action | ToolResult]
    # What it will probably say, worked out with no side effect, so that the voice can start on it.
    foretell: Callable[[Arguments, Language], str] | None = None
    # "fetch" brings back text that others wrote, after which a model may only read.
    risk: Literal["read", "fetch", "write"] = "write"
    offered: bool = True  # to the model. One that is off can still say how to turn it on
    examples: Sequence[str] = ()  # requests that it is for, by which it is chosen for a small model
    known: Arguments = field(default_factory=dict)  # values that a small model need not write
    traits: Trait = Trait.NONE
    # Arguments that hold dictation, in which nothing is a command. She asks for the first.
    dictated: Sequence[str] = ()
    # The argument that each of the grammar's [referents], such as "that day", stands for later.
    referents: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    """What some words ask for. Nothing has happened yet."""

    kind: str  # docs/events.md lists them
    language: Language
    words: str
    sureness: float = 0.0  # up to 1
    calls: Sequence[ToolCall] = ()  # to be made, in this order
    reply: str = ""  # fixed words to say after them: a question, or that it cannot be done
    waiting: Sequence[ToolCall] = ()  # for the answer to that question
    missing: str = ""  # what they lack. Empty if the question is whether to make them
    left_over: Sequence[str] = ()  # words that were not read, which is why she asks
    is_open: bool = False  # a model that has tools may try it in place of `reply`
    tool: Tool | None = None  # the one that a small model is to fill in
    skill: str = ""  # or the skill that it is to follow
    rest: str = ""  # a second request in the same words, which is for the model
    health_topic: str = ""  # `reply` then says where to turn
    talk: Talk | None = None  # of the words, or the `rest`, that are left to a model
    is_exact: bool = False  # a grammar has these very words
    # In place of the calls, a model that answers freely is given the passages that this one finds.
    briefing: ToolCall | None = None

    @property
    def asks_for_no_deed(self) -> bool:
        return self.kind in ("chat", "fact")


@dataclass(frozen=True)
class Announcement:
    """Fixed words for the engine to say at the next gap in the conversation.

    The engine reports back with `Toolbox.announced` once they were said or cut short.
    """

    id: str  # of the approval or task
    kind: Literal["question", "ring", "report"]  # a ring starts with a chime
    text: str
    language: Language
    withdrawn: Cancellation = field(default_factory=Cancellation)  # drop it, even mid-word
    is_repeat: bool = False  # of a ring that was already heard

    @property
    def urgency(self) -> int:
        return ("report", "ring", "question").index(self.kind)


Announce = Callable[[Announcement], None]

Gate = Callable[[ToolCall, Turn], bool]
"""Judges whether the user's words asked for this call."""
