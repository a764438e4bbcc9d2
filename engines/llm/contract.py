"""What the cascade needs of a language model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from sonia_tui.engines.conversation import Entry
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import ToolCall, ToolSpec

FEW_WORDS = 16


@dataclass(frozen=True)
class Prompt:
    system: str
    entries: Sequence[Entry]  # the whole conversation; the model trims and joins as it must
    tools: Sequence[ToolSpec] = ()
    spare_tools: frozenset[str] = frozenset()  # left out if there is no room for them
    note: str = ""  # follows the user's last words, in this turn alone
    examples: Sequence[tuple[str, str]] = ()  # exchanges that go ahead of the conversation
    most_words: int = FEW_WORDS  # a small model's reply ends with the sentence that passes them
    use: str = ""  # names a cache of its own, so that the conversation keeps its cache
    is_draft: bool = False  # of a reply to words that are still being spoken
    avoided_openings: Sequence[str] = ()  # heeded by the built-in server for small models


@dataclass(frozen=True)
class Token:
    text: str
    probability: float  # 0 if the server does not tell


@dataclass(frozen=True)
class Text:
    delta: str


@dataclass(frozen=True)
class Retract:
    """The text so far turned out to be thinking: flush it from speech and from the history."""


@dataclass(frozen=True)
class CutShort(Text):
    """Comes after a reply that was not let finish, and adds no words to it."""

    why: str


ReplyPart = Text | Retract | ToolCall


class LanguageModel(Protocol):
    """Every method may block, and may be called from several threads at once."""

    @property
    def name(self) -> str: ...

    @property
    def calls_tools(self) -> bool: ...

    @property
    def may_speculate(self) -> bool:
        """Whether a reply can be started early and thrown away with no trace or cost."""

    def reply(self, prompt: Prompt, cancellation: Cancellation) -> Iterator[ReplyPart]:
        """Stream one reply, tool calls last. Just ends when cancelled; raises SoniaError."""

    def prefill(self, prompt: Prompt, cancellation: Cancellation, caption: str = "") -> None:
        """Read the conversation into the prompt cache ahead of the next question. Never raises.

        `caption` is how that question seems to begin.
        """

    def choose(
        self, instruction: str, case: str, options: Sequence[str], cancellation: Cancellation
    ) -> str | None:
        """A judge's one-word verdict among `options`, or None if there is none to be had.

        Later paragraphs of `instruction` are examples, each ending in a line with its verdict.
        """

    def close(self) -> None: ...
