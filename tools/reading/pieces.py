"""The one reader of spoken dates: the phrases of an utterance, and the times that they make."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache

from sonia_tui.config.languages import Language, starting_with
from sonia_tui.tools.reading.forms import forms_in
from sonia_tui.tools.reading.meaning import Standpoint
from sonia_tui.tools.reading.roles import with_roles_played
from sonia_tui.tools.reading.said import plain_tokens
from sonia_tui.tools.reading.tokens import Token
from sonia_tui.tools.reading.when import DAY_FIELDS, ONE_DAY_FIELDS, Piece, Repeat, When

_LONGEST_CHARACTERS = 2_000
_PARTS_OF_HALF = {"am": ("morning", "night"), "pm": ("afternoon", "evening", "night")}


def pieces_in(
    tokens: Sequence[Token], text: str, language: Language, today: date, looks_back: bool = False
) -> list[Piece]:
    """`tokens` are plain ones of `text`."""
    pieces = forms_in(tokens, text, Standpoint(language, today, looks_back))
    return with_roles_played(pieces, tokens, today)


def pieces_of(
    text: str, language: Language, today: date, looks_back: bool = False
) -> tuple[list[Piece], list[str]]:
    """The pieces of a text, and the words that are in none."""
    text = unicodedata.normalize("NFC", text[:_LONGEST_CHARACTERS])
    tokens = plain_tokens(text, language)
    pieces = pieces_in(tokens, text, language, today, looks_back)
    return pieces, [text[t.start : t.end] for t in tokens if not is_inside(t, pieces)]


@lru_cache(maxsize=256)
def whens_of(text: str, language: Language, today: date, looks_back: bool = False) -> list[When]:
    """Empty unless every word of it counts. A model may have written it in another language."""
    for each in starting_with(language):
        pieces, unread = pieces_of(text, each, today, looks_back)
        whens = [] if unread or _says_one_thing_twice(pieces) else grouped(pieces)
        if whens and all(map(_is_coherent, whens)):
            return whens
    return []


def is_inside(token: Token, pieces: Iterable[Piece]) -> bool:
    return any(piece.start <= token.start < piece.end for piece in pieces)


def grouped(pieces: Sequence[Piece]) -> list[When]:
    """One for each time that is named. "At 6 and 7 tomorrow" shares its day between two."""
    groups = [When()]
    for piece in pieces:
        if not piece.when.given or groups[-1].clashes(piece.when):
            groups.append(When())
        groups[-1] |= piece.when
    groups = [_without_end(group) for group in groups if group.given]
    return [_completed(groups, at) for at in range(len(groups))]


def _says_one_thing_twice(pieces: Sequence[Piece]) -> bool:
    """Two clocks or days need an "and", though in "6, 7 and 8" it comes later."""
    group = When()
    for at, piece in enumerate(pieces):
        if group.clashes(piece.when):
            is_a_series = any(not later.when.given for later in pieces[at:])
            if not is_a_series or not pieces[at - 1].when.clashes(piece.when):
                return True
            group = When()
        group = group | piece.when if piece.when.given else When()
    return False


def _without_end(when: When) -> When:
    """With nothing to repeat, "until 8" is the time itself."""
    if when.end and when.end.clock and not when.repeat and not when.clock:
        return replace(when, end=None) | when.end
    return when


def _completed(groups: Sequence[When], at: int) -> When:
    when, before, after = groups[at], groups[:at][::-1], groups[at + 1 :]
    if when.seconds is not None:
        return when
    lender = next((each for each in (*before, *after) if each.given & DAY_FIELDS), When())
    if not when.given & DAY_FIELDS:
        when |= lender.only(DAY_FIELDS)
    elif when.given & DAY_FIELDS == {"weekday"} and when.weekday and not when.weekday[1]:
        weekly = lender.repeat if lender.repeat and lender.repeat.unit == "week" else None
        if weekly and (before or lender.weekday):  # "every Monday at 7 and Friday at 8"
            repeat = Repeat("week", weekly.step, when.weekday[:1])
            bounds = lender.only(DAY_FIELDS - ONE_DAY_FIELDS - {"repeat"})
            when = bounds | replace(when, weekday=None, repeat=repeat)
    timed = [each for each in (*after, *before) if each.clock]
    if not when.clock:
        return When(timed[0].clock, timed[0].part) | when if timed else when
    if not when.clock.half and not when.part:
        for each in timed:
            if each.clock and (each.clock.half or each.part):
                clock = replace(when.clock, half=each.clock.half)
                return replace(when, clock=clock, part=each.part)
    return when


def _is_coherent(when: When) -> bool:
    """False where one part could be honoured only by dropping another."""
    given, clock, repeat = when.given, when.clock, when.repeat
    if when.seconds is not None:
        is_interval = repeat and repeat.unit == "second"
        with_it = {"repeat", "end", "lasts", "count"} if is_interval else {"part", "days"}
        return given <= {"seconds", *with_it}
    if clock and when.part:
        half = clock.half or ("pm" if clock.hour > 12 else "")
        if half and when.part not in _PARTS_OF_HALF[half]:
            return False
    if clock and clock.half == "am" and clock.hour > 12:
        return False
    is_placed_twice = len(given & {"days", "week", "month"}) > 1
    return not is_placed_twice and len(given & {"end", "lasts", "count"}) < 2
