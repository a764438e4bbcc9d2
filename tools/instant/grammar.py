"""The sentences of timers, the clock and notes, with no toolbox behind them."""

from sonia_tui.config.strings import LANGUAGES, Language
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.reading.said import LONGEST_CHARACTERS as LONGEST_CHARACTERS
from sonia_tui.tools.reading.sentences import calls_in
from sonia_tui.tools.reading.slots import LABEL_WORDS as LABEL_WORDS
from sonia_tui.tools.reading.slots import TASK_CHARACTERS as TASK_CHARACTERS

_ABILITIES = ("timers", "time", "notes")


def load_grammars() -> dict[Language, "Grammar"]:
    return {language: Grammar(language) for language in LANGUAGES}


class Grammar:
    def __init__(self, language: Language) -> None:
        self._language = language

    def match(self, utterance: str) -> ToolCall | None:
        calls = (call for each in _ABILITIES for call in calls_in(each, utterance, self._language))
        return next(calls, None)
