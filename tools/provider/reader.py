"""Finds a call's values in any wording, once the classifier has named its intent."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar

from sonia_tui.config.languages import Language, examples_of
from sonia_tui.tools.contract import Tool, ToolCall
from sonia_tui.tools.defining import doing
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.reading.accounting import left_over
from sonia_tui.tools.reading.names import is_part_of
from sonia_tui.tools.reading.said import Phrase, Stretch
from sonia_tui.tools.reading.wording import Wording
from sonia_tui.tools.words import words_of

_DETAILS = "label text items item list expression time when date day place from to".split()


@dataclass(frozen=True)
class Reading:
    calls: Sequence[ToolCall]
    missing: str = ""  # what the last call lacks: a key of `[asking]` in its ability's strings
    unread: str = ""  # the key of what to say, if the values are there but cannot be made out
    is_doubtful: bool = False  # a value is a guess, so a change is asked about first
    used: Sequence[Stretch] = ()  # words that the calls stand for, but do not hold as said
    left_over: Sequence[str] = ()  # words that nothing accounts for
    needs_filling: bool = False  # a model has to write the arguments
    by: str = ""  # the ability whose reader made it

    def using(self, phrases: Iterable[Phrase]) -> "Reading":
        return replace(self, used=[*self.used, *(phrase.stretch for phrase in phrases)])


def reading(name: str, missing: str = "", /, **arguments: object) -> Reading:
    """Of one call, without the arguments that are None."""
    given = {key: value for key, value in arguments.items() if value is not None}
    return Reading([ToolCall(name, given)], missing)


class Reader:
    """An intent is a key of `examples.toml`. A `[loose]` pattern of that name is its cue."""

    is_harmless: ClassVar[bool] = False  # its changes need no caution, and may follow a question
    # If no request holds a name, any word of the examples only tells the intent.
    has_names: ClassVar[bool] = True

    def __init__(self, context: ProviderContext) -> None:
        self.context, self.name = context, context.name

    def read(self, intent: str, words: Wording) -> Reading:
        """With no calls, the words are not for it after all."""
        return Reading(())

    def accounted(self, found: Reading, intent: str, words: Wording) -> Reading:
        spare = frozenset() if self.has_names else _example_words(self.name, words.language)
        unread = left_over(words, intent, found.calls, found.used, self.context.today, spare)
        return replace(found, left_over=unread, by=self.name)

    def asked_about(self, intent: str) -> str | None:
        """What a question with the words of this change is for."""
        return None

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        """The call with the value that `words` give, in answer or as a correction of `before`."""
        return None

    def stored_names(self, language: Language) -> Sequence[str]:
        """Of the things that a later turn may refer to."""
        return ()

    def is_stored(self, name: str, language: Language) -> bool:
        return any(is_part_of(name, each, language) for each in self.stored_names(language))

    def going_on(self, words: Wording, earlier: ToolCall, is_latest: bool) -> Reading | None:
        """For words that lean on an earlier call of this ability's, in no sentence of its own."""
        return None

    def redo(self, done: ToolCall, amended: ToolCall) -> Sequence[ToolCall]:
        """What puts right a change that was already made."""
        return ()

    def described(self, call: ToolCall, language: Language) -> str:
        """For "Do you want me to ...?", with the values that were read."""
        if call.arguments.get("all") is True:
            return doing(replace(call, name=f"all_{call.name}"), language)
        values = (call.arguments.get(name) for name in _DETAILS)
        values = (each for each in values if each != "it")
        details = [", ".join(v) if isinstance(v, list) else str(v) for v in values if v]
        return doing(replace(call, arguments={"text": ", ".join(details)}), language)


class IntentReader(Reader):
    """For an ability with no reader of its own, each of whose intents is the name of a tool."""

    has_names = False

    def __init__(self, context: ProviderContext, tools: Callable[[], Sequence[Tool]]) -> None:
        super().__init__(context)
        self._tools = tools

    def read(self, intent: str, words: Wording) -> Reading:
        for spec in (tool.spec for tool in self._tools() if tool.spec.name == intent):
            return replace(reading(intent), needs_filling=bool(spec.parameters.get("properties")))
        return Reading(())


def is_bare(words: Wording, most: int = 1) -> bool:
    """Whether next to nothing is said, but numbers and lengths of time."""
    values = [at for _, phrase in words.numbers() for at in phrase.span]
    others = sum(len(run.span) for run in words.runs(skip=values))
    return others <= most and not words.has("question")


def is_dictation(words: Wording) -> bool:
    """Any words may be an item or a note, but not those that ask Sonia something."""
    return bool(words.words) and not words.has("question") and not words.has("addressing")


@cache
def _example_words(ability: str, language: Language) -> frozenset[str]:
    lines = (line for each in examples_of(ability, language).values() for line in each)
    return frozenset(words_of(" ".join(lines)))
