"""Joins "except", "until", "starting" and "two days before" to the phrases that follow them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from dateutil.relativedelta import relativedelta

from sonia_tui.tools.reading.moments import days_of
from sonia_tui.tools.reading.tokens import Token
from sonia_tui.tools.reading.when import ONE_DAY_FIELDS, Piece, When

_A_DAY = ONE_DAY_FIELDS | {"month"}


def with_roles_played(pieces: Sequence[Piece], tokens: Sequence[Token], today: date) -> list[Piece]:
    """One that has nothing to act on is left out, so that its words count as unread."""
    result: list[Piece] = []
    for at, piece in reversed(list(enumerate(pieces))):
        if piece.role == "length":
            is_next_to_one = at > 0 and _touch(pieces[at - 1], piece, tokens)
            piece = _as_length(piece, pieces[:at], result, is_next_to_one)
        if not piece.role:
            result.insert(0, piece)
            continue
        run = [piece]
        for following in result:
            if not _touch(run[-1], following, tokens):
                break
            run.append(following)
        when, size = _played(piece, [each.when for each in run[1:]], pieces[:at], today)
        if size:
            is_weak = piece.role in ("start", "range_end") and run[1].is_weak
            result[:size] = [Piece(when, piece.start, run[size].end, is_weak)]
    return result


def _touch(first: Piece, second: Piece, tokens: Sequence[Token]) -> bool:
    return not any(first.end <= token.start < second.start for token in tokens)


def _as_length(
    piece: Piece, before: Sequence[Piece], after: Sequence[Piece], is_next_to_one: bool
) -> Piece:
    """Whether "for 3 days" is how long it repeats, or how far off it is."""
    repeats = any(each.when.repeat for each in (*before, *after))
    follows_a_time = is_next_to_one and any(each.when.clock for each in before)
    if piece.when.shift and (repeats or follows_a_time):
        lasts = relativedelta(months=piece.when.shift[0], days=piece.when.shift[1])
    elif piece.when.seconds and repeats and is_next_to_one:
        lasts = relativedelta(seconds=piece.when.seconds)
    else:
        return replace(piece, role="", is_weak=True)
    return replace(piece, when=When(lasts=lasts), role="")


def _played(
    piece: Piece, following: Sequence[When], before: Sequence[Piece], today: date
) -> tuple[When, int]:
    """What it makes with the first of those, and how many of them it takes."""
    if piece.role == "skip":
        return _skipped(following)
    if piece.role == "offset":
        return _offset(piece.when, following, today)
    is_timed = bool(following and following[0].clock)
    when, size = _one(following, frozenset({"clock", "part"}) if is_timed else _A_DAY)
    if piece.role == "start":
        return when | When(starts=not is_timed or None), size
    if piece.role == "range_end" and not any(each.role == "start" for each in before):
        return _one(following[:1], frozenset(following[0].given if following else ()))
    return When(end=when), size


def _one(whens: Sequence[When], fields: frozenset[str]) -> tuple[When, int]:
    found, size = When(), 0
    for when in whens:
        if not when.given or not when.given <= fields or found.clashes(when):
            break
        found, size = found | when, size + 1
    return found, size


def _skipped(whens: Sequence[When]) -> tuple[When, int]:
    skips, taken, at = list[When](), 0, 0
    while at < len(whens):
        is_a_set = (repeat := whens[at].repeat) and repeat.unit == "week" and repeat.step == 1
        when, size = (whens[at], 1) if is_a_set else _one(whens[at:], ONE_DAY_FIELDS)
        if size:
            skips.append(when)
            taken = at + size
        elif whens[at].given or not skips:
            break
        at += size or 1
    return When(skips=tuple(skips)), taken


def _offset(by: When, whens: Sequence[When], today: date) -> tuple[When, int]:
    anchor, size = _one(whens, ONE_DAY_FIELDS | {"clock", "part", "zone", "repeat"})
    if by.seconds:
        if not anchor.clock or by.seconds % 60:
            return anchor, 0
        clock = replace(anchor.clock, minute=anchor.clock.minute + by.seconds // 60)
        return replace(anchor, clock=clock), size
    if anchor.repeat or not anchor.given & ONE_DAY_FIELDS:
        return anchor, 0
    days = days_of(by | When(days=tuple(days_of(anchor, today))), today)
    return anchor.only(frozenset({"clock", "part", "zone"})) | When(days=tuple(days)), size
