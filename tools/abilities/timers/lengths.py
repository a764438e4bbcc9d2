"""Reads a length with its label, and several of them: side by side, or one after another."""

import re
from collections.abc import Sequence
from typing import Any

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.durations import DURATION
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.said import Phrase, read

SEQUENCE = "set_timer_sequence"
MOST_STEPS = 24
_FOCUS_SECONDS, _BREAK_SECONDS = 25 * 60, 5 * 60
_LABEL_WORDS = 3


def minutes(phrase: Phrase) -> slots.Filled:
    """A length, or a bare number of minutes."""
    if phrase.words == [DURATION]:
        return {"seconds": phrase.tokens[0].seconds}
    number = numbers_in(phrase.language).decimal(phrase.words)
    is_whole = number and number[1] == len(phrase.words)
    return {"seconds": round(number[0] * 60)} if number and is_whole else None


def named_length(phrase: Phrase) -> slots.Filled:
    """As in "the sauce, twenty" or "a 5 minute break". Every word is one of the two, or small."""
    small = alternatives(_table(phrase.language)["around_lengths"])
    runs: list[list[int]] = [[]]
    lengths = []
    for at, word in zip(phrase.span, phrase.words, strict=True):
        is_number = word not in small and numbers_in(phrase.language).decimal([word])
        if word == DURATION or is_number:
            lengths.append(at)
        if word == DURATION or is_number or word in small:
            runs.append([])
        else:
            runs[-1].append(at)
    names = [Phrase(phrase.said, range(run[0], run[-1] + 1)) for run in runs if run]
    length = lengths and minutes(Phrase(phrase.said, range(lengths[0], lengths[-1] + 1)))
    if not length or len(names) > 1 or any(len(name.span) > _LABEL_WORDS for name in names):
        return None
    label = slots.label(names[0]) if names else {}
    return None if label is None else length | label


def several_in(words: str, language: Language) -> list[ToolCall]:
    """A sequence if "then" joins them, and else a timer for each."""
    if not (said := read(words, language)) or DURATION not in (t.word for t in said.tokens):
        return []
    line, patterns = " ".join(token.word for token in said.tokens), _table(language)
    opening = re.match(rf"(?:{patterns['opening']}) ", line)
    first = opening[0].count(" ") if opening else 0
    for joint in ("in_turn", "together"):
        spans, start = [], first
        for found in re.finditer(rf"(?<= )(?:{patterns[joint]}) ", line):
            at = line.count(" ", 0, found.start())
            spans.append(range(start, at))
            start = at + found[0].count(" ")
        phrases = [Phrase(said, span) for span in (*spans, range(start, len(said.tokens)))]
        steps = [named_length(phrase) for phrase in phrases]
        if not 1 < len(steps) <= MOST_STEPS or not all(steps) or DURATION not in phrases[0].words:
            continue
        if joint == "in_turn":
            return [ToolCall(SEQUENCE, {"steps": steps})]
        if re.search(rf"\b(?:{patterns['timer']})\b", line):
            return [ToolCall("set_timer", step) for step in steps if step]
    return []


def pomodoro(rounds: int, language: Language) -> ToolCall:
    steps: Sequence[dict[str, Any]] = [
        {"seconds": _FOCUS_SECONDS, "label": tr_in(language, "timers.focus")},
        {"seconds": _BREAK_SECONDS, "label": tr_in(language, "timers.break")},
    ]
    return ToolCall(SEQUENCE, {"steps": [*steps] * rounds})


def rounds(phrase: Phrase) -> slots.Filled:
    number = numbers_in(phrase.language).whole(phrase.words)
    fits = number and number[1] == len(phrase.words) and 0 < number[0] <= MOST_STEPS // 2
    return {"rounds": int(number[0])} if number and fits else None


def _table(language: Language) -> dict[str, str]:
    return dict(language_data(language, "grammar/timers")["words"])
