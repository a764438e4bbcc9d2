"""Fills the wildcards of the grammar's sentences."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from sonia_tui.config.languages import Language
from sonia_tui.tools.abilities.agenda.inquiry import name_in
from sonia_tui.tools.abilities.agenda.periods import periods_in, times_in
from sonia_tui.tools.abilities.agenda.reader import IsOurs
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.reading.said import Phrase
from sonia_tui.tools.reading.sentences import first_call
from sonia_tui.tools.reading.slots import Filled
from sonia_tui.tools.reading.wording import is_said

_SENTENCE_WORDS = 24  # the time of matching two wildcards grows with the square of this
_NAME_WORDS = 6
_LONGEST = 100


def sentence_in(
    grammar: str, words: str, language: Language, follows: bool, now: datetime, is_ours: IsOurs
) -> list[ToolCall]:
    def when(text: str) -> Filled:
        return {"when": text} if len(text) <= _LONGEST and periods_in(text, language, now) else None

    def event(text: str) -> Filled:
        is_one = len(text.split()) == 1 and is_said(grammar, "event", text, language)
        return {"about": text} if is_one else None

    def named(is_an_event: bool, text: str) -> Filled:
        is_short = len(text.split()) <= _NAME_WORDS and len(text) <= _LONGEST
        is_plain = is_short and not is_said(grammar, "more_than_a_name", text, language)
        name = name_in(text, language) if is_plain else ""
        return {"about": name} if name and is_ours(name, language, is_an_event) else None

    def with_a_time(fill: Callable[[str], Filled], phrase: Phrase) -> Filled:
        """hassil cannot part two wildcards that stand side by side, so one holds both."""
        text = phrase.text
        if not (times := times_in(text, language, now.date())):
            return fill(text)
        time = when(text[times[0][0] :])
        name = fill(text[: times[0][0]].strip()) if time else None
        return name | time if name and time else None

    def dated_title(phrase: Phrase) -> Filled:
        found = with_a_time(partial(named, False), phrase)
        return found if found and "when" in found else None

    if len(words.split()) > _SENTENCE_WORDS:
        return []
    return first_call(
        grammar, words, language, follows, when=lambda phrase: when(phrase.text),
        event=partial(with_a_time, event), subject=partial(with_a_time, partial(named, True)),
        title=partial(with_a_time, partial(named, False)), dated_title=dated_title,
    )  # fmt: skip
