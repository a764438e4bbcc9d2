"""The days and times that the user named, to check a call's arguments against."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from time import tzset

from sonia_tui.config.languages import Language, starting_with
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.reading.moments import days_of, later_by, moments_of, times_of
from sonia_tui.tools.reading.pieces import grouped, pieces_of
from sonia_tui.tools.reading.saying import month_name, weekday_name
from sonia_tui.tools.reading.when import When

Moment = date | datetime

_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?)?")


def local_now() -> datetime:
    tzset()  # the zone may have changed since the app started
    return datetime.now()


def read_iso(text: str) -> Moment | None:
    """On the local clock. Midnight is how a model writes a day with no time."""
    if not _ISO.fullmatch(text):
        return None
    try:
        moment = datetime.fromisoformat(text)
        local = moment.astimezone() if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    local = local.replace(tzinfo=None, second=0, microsecond=0)
    return local if local.time() != time() else local.date()


def day_of(moment: Moment) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def is_past(moment: Moment, now: datetime) -> bool:
    return moment < now if isinstance(moment, datetime) else moment < now.date()


def say(moment: Moment, language: Language, now: datetime) -> str:
    text = f"{weekday_name(moment, language)} {moment.day} {month_name(moment, language)}"
    if moment.year != now.year:
        text += f" {moment.year}"
    if isinstance(moment, datetime):
        return tr_in(language, "mcp.day_at", day=text, time=f"{moment.hour}:{moment.minute:02}")
    return text


def named_moments(
    utterances: Sequence[str], language: Language, now: datetime, usual_day: date | None = None
) -> set[Moment]:
    """Every reading of the latest day and time that were said. Newest utterance first.

    A time with no day is the next such time, from `usual_day` if that is still to come.
    """
    start = max(now, datetime.combine(usual_day or now, time()))
    days, times = When(), list[When]()
    moments: set[Moment] = set()
    for utterance in utterances:
        said = _said(utterance, language, now.date())
        if not days.given and not times and (lengths := [s for w in said if (s := w.seconds)]):
            minute = (now + timedelta(seconds=30)).replace(second=0, microsecond=0)
            return {later_by(minute, seconds).replace(second=0) for seconds in lengths}
        named = tuple(day for when in said for day in days_of(when, now.date()))
        if not times and (times := [w for w in said if w.clock]) and not days.given and not named:
            moments |= {m for w in times for t in times_of(w) for m in moments_of(days, t, start)}
        if not days.given and named:
            days = When(days=named)
            if not times:
                moments.update(named)  # a time said earlier may belong to another request
    if days.given:
        moments |= {m for w in times for t in times_of(w) for m in moments_of(days, t, now)}
    return {moment for moment in moments if not is_past(moment, now)} or moments


def nearest(proposed: Moment | None, moments: set[Moment]) -> Moment | None:
    """The one reading that the model meant, though it may have got the day or the time wrong."""
    if proposed in moments:
        return proposed
    alike = {moment for moment in moments if _clock(moment) == _clock(proposed)}
    same_day = {moment for moment in moments if proposed and day_of(moment) == day_of(proposed)}
    readings = alike or same_day or moments
    return next(iter(readings)) if len(readings) == 1 else None


def is_close(proposed: Moment | None, moments: set[Moment]) -> bool:
    """A time counted from now moves on while the model thinks."""
    return proposed in moments or any(
        abs(moment - proposed) <= timedelta(minutes=2)
        for moment in moments
        if isinstance(moment, datetime) and isinstance(proposed, datetime)
    )


def _clock(moment: Moment | None) -> time | None:
    return moment.time() if isinstance(moment, datetime) else None


def _said(utterance: str, language: Language, today: date) -> list[When]:
    """Only what is a date in any sentence: a bare "7" may be anything."""
    for each in starting_with(language):
        pieces, _ = pieces_of(utterance, each, today)
        if whens := grouped([piece for piece in pieces if not piece.is_weak]):
            return whens
    return []
