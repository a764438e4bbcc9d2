"""From what was said about a time to the days and moments that a person means by it."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from dateutil.relativedelta import relativedelta

from sonia_tui.config.languages import Language, starting_with
from sonia_tui.tools.instant.tokens import Token
from sonia_tui.tools.reading.said import plain_tokens
from sonia_tui.tools.reading.when import Piece, When, pieces_in

DAY_FIELDS = frozenset({"days", "weekday", "shift", "week", "repeat"})
SMALL_HOURS = 6  # an hour before this, "at night", is in the morning after
_LONGEST_CHARACTERS = 2_000


def pieces_of(text: str, language: Language, today: date) -> tuple[list[Piece], bool]:
    """The pieces of a text, and whether they are all of it."""
    text = unicodedata.normalize("NFC", text[:_LONGEST_CHARACTERS])
    tokens = plain_tokens(text, language)
    pieces = pieces_in(tokens, text, language, today)
    return pieces, all(is_inside(token, pieces) for token in tokens)


@lru_cache(maxsize=256)
def whens_of(text: str, language: Language, today: date) -> list[When]:
    """For a text that is nothing but times. A model may have written it in another language."""
    for each in starting_with(language):
        pieces, is_whole = pieces_of(text, each, today)
        if is_whole and (whens := grouped(pieces)):
            return whens
    return []


def is_inside(token: Token, pieces: Iterable[Piece]) -> bool:
    return any(piece.start <= token.start < piece.end for piece in pieces)


def grouped(pieces: Sequence[Piece]) -> list[When]:
    """One for each time that is named. "At 6 and 7 tomorrow" shares its day between two."""
    groups = [When()]
    for piece in pieces:
        if not piece.when.given or clashes(groups[-1], piece.when):
            groups.append(When())
        groups[-1] |= piece.when
    groups = [group for group in groups if group.given]
    return [_completed(groups, at) for at in range(len(groups))]


def clashes(first: When, second: When) -> bool:
    shared = first.given & second.given
    return bool(shared - {"part"} or (shared and first.part != second.part))


def _completed(groups: Sequence[When], at: int) -> When:
    when, before, after = groups[at], groups[:at][::-1], groups[at + 1 :]
    if when.seconds is not None:
        return when
    if not when.given & DAY_FIELDS:
        lender = next((each for each in (*before, *after) if each.given & DAY_FIELDS), When())
        when |= When(**{name: getattr(lender, name) for name in DAY_FIELDS})
    timed = [each for each in (*after, *before) if each.clock]
    if not when.clock:
        return When(timed[0].clock, timed[0].part) | when if timed else when
    if not when.clock.half and not when.part:
        for each in timed:
            if each.clock and (each.clock.half or each.part):
                return replace(
                    when, clock=replace(when.clock, half=each.clock.half), part=each.part
                )
    return when


def days_of(when: When, today: date) -> list[date]:
    """Each reading of its day, the likeliest first. None was named if there are no DAY_FIELDS."""
    if when.days is not None:
        days = list(when.days)
    elif when.weekday:
        days = [today + timedelta(days=ahead) for ahead in _days_ahead(when, today)]
    elif when.week is not None or when.shift:
        days = [today + timedelta(weeks=when.week or 0)]
    else:
        return []
    months, count = when.shift or (0, 0)
    try:
        return [day + relativedelta(months=months, days=count) for day in dict.fromkeys(days)]
    except (ValueError, OverflowError):
        return []


def _days_ahead(when: When, today: date) -> list[int]:
    assert when.weekday
    weekday, turn = when.weekday
    ahead, in_this_week = (weekday - today.weekday()) % 7, weekday - today.weekday()
    if when.week is not None:
        return [in_this_week + 7 * when.week]
    if turn == "next":
        return [ahead or 7, in_this_week + 7]
    return [ahead - 7] if turn == "last" else [ahead, ahead or 7]


def times_of(when: When) -> list[timedelta]:
    """Each reading of its clock, from the start of its day. The small hours of a night pass 24."""
    if not (clock := when.clock):
        return []
    hour, is_night = clock.hour, when.part == "night"
    if clock.ends_day:
        hours = [24]
    elif clock.is_literal:
        hours = [hour]
    elif clock.half:
        hours = [hour % 12 + 12 * (clock.half == "pm")]
    elif hour == 12:
        hours = [0 if when.part in ("evening", "night") else 12]
        is_night = hours == [0]
    elif when.part:
        hours = [hour + 12 * (when.part != "morning" and not (is_night and hour < SMALL_HOURS))]
    else:
        hours = [hour, hour + 12]
    hours = [each + 24 * (is_night and each < SMALL_HOURS) for each in hours]
    return [timedelta(hours=each, minutes=clock.minute) for each in hours]


def moments_of(when: When, since: timedelta, now: datetime) -> list[datetime]:
    """That time on each reading of its day. With no day, the next time that the clock shows it."""
    midnight, day = datetime.combine(now, time()), timedelta(days=1)
    if not (days := days_of(when, now.date())):
        moment = midnight + since % day
        return [moment if moment > now else moment + day]
    # Said after midnight, "tonight at 2" is the night that has begun.
    if days == [now.date()] and since >= day and now < midnight + since - day:
        return [midnight + since - day]
    return [datetime.combine(each, time()) + since for each in days if each < date.max]


def later_by(now: datetime, seconds: float) -> datetime:
    """On the local clock, which may be set forward or back meanwhile."""
    return datetime.fromtimestamp(now.timestamp() + seconds)
