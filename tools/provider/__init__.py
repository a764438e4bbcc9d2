"""What gives the toolbox its tools: an ability, the shell, the skills or the MCP servers.

docs/extending.md builds one.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import ClassVar, Literal

from sonia_tui.config.languages import DEFAULT_LANGUAGE, LANGUAGES, Language, language_data
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import strings_of, tr_in
from sonia_tui.tools.contract import Announcement, Request, Tool, ToolCall, Trait
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.reader import IntentReader, Reader
from sonia_tui.tools.provider.sources import Document, Query
from sonia_tui.tools.reading.sentences import first_call, follow_up_in


class Tier(IntEnum):
    """Of two tools with one name, the earlier tier's is kept. The later tier understands first."""

    ESSENTIAL = 0
    ADDED = 1  # by the user: a plug-in or an MCP server
    EVERYDAY = 2  # plain wordings reach its tools, so a model with little room does without them


class ToolProvider:
    """Knows no engine. Its methods are called from several threads.

    Beside its module, a folder for each language may hold `grammar.toml`, `strings.toml` and
    `examples.toml`.
    """

    tier: ClassVar[Tier] = Tier.ADDED
    priority: ClassVar[int] = 0  # within its tier, the highest understands first
    request_kind: ClassVar[str] = "tool"  # docs/events.md lists them
    # Its sentences are so broad that this other reading of the same words comes first.
    defers_to: ClassVar[Literal["follow_up", "repair", "guess"] | None] = None
    returns_own_words: ClassVar[bool] = False  # the user's or hers, so no secret is looked for
    reader_class: ClassVar[type[Reader] | None] = None  # for one that needs only the context

    def __init__(self, context: ProviderContext) -> None:
        self.context = context
        self.name = context.name

    def text(self, language: Language, key: str, /, **fields: object) -> str:
        """One of its own strings."""
        return tr_in(language, f"{self.context.name}.{key}", **fields)

    # Its tools

    def tools(self) -> Sequence[Tool]:
        """Asked at every turn, so it must be quick."""
        return ()

    @property
    def is_on(self) -> bool:
        """While false, its tools only say how to turn it on."""
        return True

    def summary(self, language: Language) -> str:
        """How "I can ..." goes on, for "What can you do?"."""
        return strings_of(self.context.name, language).get("summary", "") if self.is_on else ""

    def prompt(self) -> str:
        """Added to the system prompt of a model that has tools. Asked when the settings change."""
        return ""

    def skills(self) -> Mapping[str, str]:
        """The description of each skill that a model may be told to follow, by name."""
        return {}

    def catch_up(self, words: str, language: Language) -> None:
        """Off the audio thread, before a turn is understood. It may wait a moment for news."""

    # Understanding, in the order in which it is asked. It runs on captions: quick, with no effects

    def takes_every_turn(self, words: str, language: Language) -> Sequence[ToolCall]:
        """As `understand`, while no other may have the words, as in dictation."""
        return ()

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        """The calls that the whole of `words` asks for."""
        return first_call(self.context.name, words, language, self.context.topic.is_about(self))

    def follow_up(self, words: str, language: Language, earlier: ToolCall) -> Sequence[ToolCall]:
        """As `understand`, for words that go on from a call of its own in the last few turns."""
        return follow_up_in(self.context.name, words, language)

    def suspect(self, words: str, language: Language) -> Request | None:
        """A question to ask, where words that may be for it must never be left to a guess."""
        return None

    def open_reader(self) -> Reader:
        """What reads any other wording, once the classifier has given it one of its intents."""
        own = self.reader_class
        return own(self.context) if own else IntentReader(self.context, self.tools)

    def stand_in(self, subject: str, words: str) -> Tool | ToolCall | str | None:
        """For a subject of lacks.toml that it serves: a call, or the tool for a model to fill.

        Or the key of the string to say, in place of the words that she lacks it.
        """
        return None

    def second_look(self, request: Request) -> Request | None:
        """What takes the place of the request that all the steps before made of the words."""
        return None

    def last_resort(self, words: str, language: Language) -> Sequence[ToolCall]:
        """As `understand`, for words that would otherwise be taken for talk."""
        return ()

    def defers(self, call: ToolCall) -> bool:
        """Whether `defers_to` holds for the sentences of this call."""
        return True

    def keeps(self, call: ToolCall, language: Language) -> bool:
        """False where a tool of the user's own should have a call that was meant for it."""
        return True

    def has_a_rival(self, word: str = "") -> bool:
        """Whether the user's skills and tools match its grammar's `rivals`, and have that word."""
        tools = self.context.providers.added_tools()
        specs = (tool.spec for tool in tools if Trait.MODELS_OWN not in tool.traits)
        described = {**self.context.providers.skills(), **{s.name: s.description for s in specs}}
        texts = " ".join(f"{name} {text}" for name, text in described.items())
        names = (language_data(each, f"grammar/{self.name}")["rivals"] for each in LANGUAGES)
        return word in texts.lower() and bool(re.search("|".join(names), texts, re.IGNORECASE))

    def kind(self, call: ToolCall) -> str:
        """The `kind` of the request that this call of its own serves."""
        return self.request_kind

    @property
    def needs_a_model(self) -> bool:
        files = (f"{kind}/{self.context.name}" for kind in ("grammar", "examples"))
        has_words = any(language_data(DEFAULT_LANGUAGE, name) for name in files)
        return type(self).understand is ToolProvider.understand and not has_words

    # What it keeps

    @property
    def is_a_source(self) -> bool:
        """Whether `search` has anything to look in."""
        return False

    def search(self, query: Query) -> Sequence[Document]:
        """The few documents likeliest to answer, best first. Quick, and with no effects."""
        return ()

    def contents(self, language: Language) -> Mapping[str, Sequence[str]]:
        """What it holds for the user, by heading. May read the disk."""
        return {}

    def briefing(self, language: Language) -> Callable[[], str] | None:
        """What makes its line of the morning's briefing, if it has one. Only that may be slow."""
        return None

    def traces(self) -> Mapping[str, Callable[[], None]]:
        """What its files still hold of a cleared conversation, each with the way to erase it."""
        return {}

    # Its life

    def start(self) -> None:
        """Read files and start processes. Raises SoniaError, and may then be called again."""

    def warm_up(self) -> None:
        """She is ready, so slow work may begin on a thread of its own. Called after each load."""

    def cancel(self, id: str) -> str | bool | None:
        """End the task with this id, and give any words to show. False or None: not its own."""
        return None

    def announced(self, announcement: Announcement) -> None:
        """It was said to its end."""

    def reconfigure(self, settings: Settings) -> None:
        """The user changed a setting."""

    def forget(self) -> None:
        """The conversation was cleared or rewound."""

    def close(self) -> None:
        """End threads and child processes within a second."""
