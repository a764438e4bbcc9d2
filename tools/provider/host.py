"""What the built-in providers share beyond a third party's context."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, ClassVar, Literal

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import Language, tr, tr_in
from sonia_tui.tools.contract import Announcement, Request, ToolCall, ToolResult, Turn
from sonia_tui.tools.provider import ProviderContext, ToolProvider
from sonia_tui.tools.provider.history import History
from sonia_tui.tools.provider.topic import Topic
from sonia_tui.tools.schedule.scheduler import Scheduler

if TYPE_CHECKING:
    from sonia_tui.tools.provider.classifier import Sense
    from sonia_tui.tools.provider.registry import Providers
    from sonia_tui.tools.reading.said import Phrase
    from sonia_tui.tools.reading.slots import Reader
    from sonia_tui.tools.skills.provider import Skills

Microphone = Literal["open", "closed", "absent"]
_NAME_WORDS = 5
_NAME_CHARACTERS = 60


class Host:
    """What runs the toolbox, and outlives any engine. This one stands in where nothing does."""

    sense: "Sense | None" = None
    has_speed = True  # a speech model keeps its own pace
    waits_for_servers = True  # the toolbox's start does, so that its tools are all there

    def committed(self, request: Request) -> None:
        """It is the request of the user's turn that the engine is about to emit."""

    def began(self, call: ToolCall, turn: Turn) -> Callable[[ToolResult], None]:
        """A call begins. Returns what is to be given its result."""
        return lambda result: None

    def keep(self, call: ToolCall, result: ToolResult) -> None:
        """Put in the conversation the result of a call that outlasted its turn."""

    def announced(self, announcement: Announcement, complete: bool) -> None:
        """An engine said it, or was cut short."""

    def dismiss(self) -> None:
        """The user does not want to hear again what was cut short."""

    def forget(self) -> None:
        """The conversation was cleared or rewound."""

    def is_the_users_turn(self) -> bool:
        """False while another program's words are being answered."""
        return True

    def change_settings(self, changes: Mapping[str, object]) -> None:
        raise SoniaError(tr("toolbox.cannot"))

    def doze(self) -> None:
        """The user has sent her to sleep, so the next speech needs her name at once."""

    def microphone(self) -> Microphone:
        return "absent"

    def mute(self, muted: bool) -> None:
        """As the user's key does."""

    def last_words(self) -> str:
        return ""

    def recent_tools(self) -> Sequence[str]:
        """The names of the calls that succeeded in the last few turns."""
        return ()


@dataclass
class House(ProviderContext):
    host: Host
    topic: Topic
    scheduler: Scheduler
    skills: "Skills"
    providers: "Providers"
    history: History = field(default_factory=History)


def house_of(context: ProviderContext) -> House:
    assert isinstance(context, House)
    return context


class Ability(ToolProvider):
    """Its sentences are in grammar/NAME.toml of each language, its words in strings/NAME.toml."""

    name: ClassVar[str]
    _rank: ClassVar[int] = 90

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self.house = house_of(context)
        self._ability = self.name

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        return first_call(self.name, words, language, self.house.topic.is_about(self))

    def summary(self, language: Language) -> str:
        return tr_in(language, f"{self.name}.summary")


def first_call(
    grammar: str, words: str, language: Language, follows: bool = False, /, **readers: "Reader"
) -> list[ToolCall]:
    """Sentences marked `follows`, such as "cancel it", count only while the topic is this one."""
    from sonia_tui.tools.reading.sentences import calls_in

    for call in calls_in(grammar, words, language, **readers):
        arguments = dict(call.arguments)
        if not arguments.pop("follows", False) or follows:
            return [ToolCall(call.name, arguments)]
    return []


def follow_up_in(
    grammar: str, words: str, language: Language, /, **readers: "Reader"
) -> list[ToolCall]:
    """By the sentences that count only within a few turns of that ability's use."""
    from sonia_tui.tools.reading.sentences import FOLLOW_UPS, calls_in

    return list(islice(calls_in(grammar, words, language, FOLLOW_UPS, **readers), 1))


def names_in(words: str, language: Language) -> list[str]:
    """What an answer to "Which one?" may name. Any few words look like one, so check them."""
    from sonia_tui.tools.reading.sentences import calls_in

    def name(phrase: "Phrase") -> dict[str, str] | None:
        is_short = len(phrase.words) <= _NAME_WORDS and len(phrase.text) <= _NAME_CHARACTERS
        return {"name": phrase.without("articles").text} if is_short else None

    return [call.arguments["name"] for call in calls_in("names", words, language, name=name)]


def kept(phrase: "Phrase") -> dict[str, list[str]] | None:
    """The wildcard after "except": one name or several."""
    from sonia_tui.tools.reading.said import grammar_words

    joints = "|".join(grammar_words(phrase.language, "joints"))
    parts = filter(None, re.split(rf"(?i)\s*(?:,|\b(?:{joints})\b)\s*", phrase.text))
    names = [names_in(re.sub(r"['’]s$", "", part), phrase.language)[:1] for part in parts]
    return {"keep": [name for [name] in names]} if names and all(names) else None
