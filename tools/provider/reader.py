"""One reader for each ability that has examples: it finds a call's values in any wording."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from importlib import import_module
from typing import ClassVar

from sonia_tui.config.strings import Language
from sonia_tui.tools.calling.account import doing
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.host import House
from sonia_tui.tools.reading.accounting import left_over
from sonia_tui.tools.reading.names import is_part_of
from sonia_tui.tools.reading.said import Phrase, Stretch
from sonia_tui.tools.reading.wording import Wording
from sonia_tui.tools.schedule.entries import local_time

_DETAILS = "label text items item list expression time when date day place from to".split()


@dataclass(frozen=True)
class Reading:
    calls: Sequence[ToolCall]
    missing: str = ""  # an argument of the last call, asked for by strings/asking.toml
    unread: str = ""  # the key of what to say, if the values are there but cannot be made out
    is_doubtful: bool = False  # a value is a guess, so a change is asked about first
    used: Sequence[
        Stretch
    ] = ()  # words that the calls stand for, but do not hold as they were said
    left_over: Sequence[str] = ()  # words that nothing accounts for

    def using(self, phrases: Iterable[Phrase]) -> "Reading":
        return replace(self, used=[*self.used, *(phrase.stretch for phrase in phrases)])


def reading(name: str, missing: str = "", /, **arguments: object) -> Reading:
    """Of one call, without the arguments that are None."""
    given = {key: value for key, value in arguments.items() if value is not None}
    return Reading([ToolCall(name, given)], missing)


class Reader:
    """An intent is a key of examples/NAME.toml. A `[loose]` pattern of that name is its cue."""

    name: ClassVar[str]
    is_harmless: ClassVar[bool] = False  # its changes need no caution, and may follow a question

    def __init__(self, house: House) -> None:
        self.house = house

    @property
    def today(self) -> date:
        return local_time(self.house.clock).date()

    def read(self, intent: str, words: Wording) -> Reading:
        raise NotImplementedError

    def accounted(self, found: Reading, intent: str, words: Wording) -> Reading:
        return replace(
            found, left_over=left_over(words, intent, found.calls, found.used, self.today)
        )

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
        details = [", ".join(each) if isinstance(each, list) else each for each in values if each]
        return doing(replace(call, arguments={"text": ", ".join(details)}), language)


def open_readers(house: House) -> dict[str, Reader]:
    for name in ("alarms", "dates", "lists", "sums", "timers", "voice"):
        import_module(f"sonia_tui.tools.abilities.{name}.reader")
    return {kind.name: kind(house) for kind in Reader.__subclasses__()}


def is_bare(words: Wording, most: int = 1) -> bool:
    """Whether next to nothing is said, but numbers and lengths of time."""
    values = [at for _, phrase in words.numbers() for at in phrase.span]
    others = sum(len(run.span) for run in words.runs(skip=values))
    return others <= most and not words.has("question")
