"""Every word of a request must be accounted for, or nothing is done.

A word is a value or the user's own text if the calls hold it, or if the reader says that it used
it. Otherwise it has to be filler, a set phrase, or part of a reason. What is left is asked about.
"""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from datetime import date
from difflib import SequenceMatcher
from itertools import groupby

from sonia_tui.config.languages import language_data
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.reading.said import Stretch, durations_in, plain_tokens
from sonia_tui.tools.reading.symbols import Vocabulary
from sonia_tui.tools.reading.tokens import Token
from sonia_tui.tools.reading.when import DAY_FIELDS
from sonia_tui.tools.reading.wording import Wording
from sonia_tui.tools.words import folded, words_of


def left_over(
    words: Wording, intent: str, calls: Sequence[ToolCall], used: Sequence[Stretch], today: date,
    spare: Container[str],
) -> list[str]:  # fmt: skip
    """Each run of words that nothing accounts for, as it was said. `spare` is more filler."""
    free = list(words.said.plain)

    def strike(start: int, end: int) -> None:
        free[:] = [token for token in free if not start <= token.start < end]

    for stretch in used:
        strike(*stretch)
    values = [value for call in calls for value in _values_in(call.arguments)]
    for text in sorted((each for each in values if isinstance(each, str)), key=len, reverse=True):
        for stretch in _where_said(text, free, words):
            strike(*stretch)
    for number in (abs(each) for each in values if isinstance(each, int | float)):
        strike(*next(_where_counted(number, free, words), (0, 0)))
    for pattern in ("set_phrases", "own_phrases", f"{intent}_phrases"):
        for whole in words.wholes(pattern) if words.knows(pattern) else ():
            strike(*whole.stretch)
    for stretch in list(_reasons(words, free, today)):
        strike(*stretch)
    amounts = [*_amounts(words), *_pointing_back(words, today)]
    unread = {t for t in free if _is_in(t, amounts) or not words.is_filler(t.word, intent, spare)}
    runs = (list(run) for is_it, run in groupby(words.said.plain, unread.__contains__) if is_it)
    return [words.said.text[run[0].start : run[-1].end] for run in runs]


def _values_in(value: object) -> Iterator[object]:
    if isinstance(value, Mapping | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _values_in(each)
    elif not isinstance(value, bool):
        yield value


def _where_said(text: str, free: Sequence[Token], words: Wording) -> Iterator[Stretch]:
    """Each word of a value accounts for one that was said, so a second "not" stays unread."""
    tokens = plain_tokens(text, words.language)
    said, held = [token.word for token in free], [token.word for token in tokens]
    blocks = SequenceMatcher(None, said, held, autojunk=False).get_matching_blocks()
    found = [(t.start, t.end) for at, _, size in blocks for t in free[at : at + size]]
    if sum(size for _, _, size in blocks) < len(held):  # "5 minutes", for "five-minute"
        lengths = (each.seconds for each in durations_in(words.language).marked(tokens))
        found += [at for n in lengths if n for at in _where_counted(n, free, words)][:1]
    return iter(found)


def _where_counted(number: float, free: Sequence[Token], words: Wording) -> Iterator[Stretch]:
    lengths = [(t.start, t.end) for t in words.said.tokens if t.seconds == number]
    numbers = [phrase.stretch for value, phrase in words.numbers() if value == number]
    return (at for at in (*lengths, *numbers) if any(_is_in(token, [at]) for token in free))


def _amounts(words: Wording) -> list[Stretch]:
    """These are never filler, though "one" may be a pronoun."""
    lengths = [(token.start, token.end) for token in words.said.tokens if token.seconds]
    return lengths + [p.stretch for n, p in words.numbers() if n != 1 or p.text[0].isdecimal()]


def _pointing_back(words: Wording, today: date) -> list[Stretch]:
    """The words "that day" are no filler, unless the same sentence names it."""
    has_a_day = any(each.when.given & DAY_FIELDS for each in words.times(today))
    return [] if has_a_day else [whole.stretch for whole in words.wholes("that_day")]


def _reasons(words: Wording, free: Sequence[Token], today: date) -> Iterator[Stretch]:
    """As in "I'm cooking, so...". One with a condition, or an unread time or amount, is more."""
    cuts = language_data(words.language, "grammar/common")["cuts"]
    text = folded(words.said.text).replace("’", "'")
    for found in re.finditer(cuts["reason"], text):
        times = [(each.start, each.end) for each in words.times(today) if each.when.given]
        values = [*_amounts(words), *times]
        has_a_value = any(_is_in(each, [found.span()]) and _is_in(each, values) for each in free)
        if not has_a_value and not re.search(cuts["condition"], found[0]):
            yield found.span()


def _is_in(token: Token, stretches: Sequence[Stretch]) -> bool:
    return any(start <= token.start < end for start, end in stretches)


def known_to(words: Wording, vocabulary: Vocabulary) -> list[Stretch]:
    """The words that are part of a sum or a measure."""
    unknown = vocabulary.unknown_in(words.said.text)
    plain = ((t, words_of(words.said.text[t.start : t.end])) for t in words.said.plain)
    return [(token.start, token.end) for token, said in plain if unknown.isdisjoint(said)]
