"""From words such as "tomorrow after 3" or "next weekend" to the time that they ask about."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from sonia_tui.config import limits
from sonia_tui.config.languages import Language, language_data, starting_with
from sonia_tui.tools.reading.moments import days_of, period_of, times_of
from sonia_tui.tools.reading.pieces import grouped, pieces_of
from sonia_tui.tools.reading.said import Stretch
from sonia_tui.tools.reading.when import DAY_FIELDS, Piece, When
from sonia_tui.tools.words import folded, words_of

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
_PARTS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (17, 28)}
_EARLIEST = 8 * HOUR  # a bare hour before this is in the afternoon or evening
_JUST_NOW = HOUR / 4  # at 3:10, "at 3" is still today
_MOST_DAYS, _MOST_PERIODS = 366, 4
_UNREAD = {"zone", "count", "skips"}


@dataclass(frozen=True)
class Period:
    """The same hours, or the same moment, of each of some days."""

    days: tuple[date, ...]
    start: timedelta = timedelta()
    end: timedelta = DAY
    part: str = ""  # the name of those hours

    @property
    def spans(self) -> list[tuple[datetime, datetime]]:
        midnights = (datetime.combine(day, time()) for day in self.days)
        return [(each + self.start, each + self.end) for each in midnights]


def moment(at: datetime) -> Period:
    since = at - datetime.combine(at, time())
    return Period((at.date(),), since, since)


def periods_in(text: str, language: Language, now: datetime, is_past: bool = False) -> list[Period]:
    """Empty unless every word counts. A model may have written it in another language."""
    for each in starting_with(language):
        try:
            periods = _periods(_reworded(text, each), each, now, is_past)
        except (ValueError, OverflowError):
            continue
        days = [day for period in periods for day in period.days]
        is_near = all(abs(day.year - now.year) <= limits.ALARM_YEARS for day in days)
        if is_near and len(periods) <= _MOST_PERIODS and len(days) <= _MOST_DAYS:
            return periods
    return []


def times_in(text: str, language: Language, today: date, is_bare: bool = False) -> list[Stretch]:
    """Where a sentence names a time. Unless it `is_bare`, a number alone is none."""
    plain = folded(text)
    found = [m.span() for form in _table(language, "periods") for m in re.finditer(form, plain)]
    pieces, was_time = pieces_of(text, language, today)[0], False
    for at, piece in enumerate(pieces):
        if any(start < piece.end and piece.start < end for start, end in found):
            continue
        when, (bound, start) = piece.when, _bound(plain, piece, language)
        if not when.given:  # "and"
            was_time = was_time and not words_of(plain[pieces[at - 1].end : piece.start])
            continue
        is_joined = was_time and not words_of(plain[pieces[at - 1].end : piece.start])
        is_a_name = (when.repeat and not when.repeat.weekdays) or when.zone  # "the weekly review"
        has_digits = re.search(r"\d", plain[piece.start : piece.end])
        is_plain = when.weekday or when.part or when.repeat or (when.days and has_digits)
        is_expected = (is_bare or bound or is_joined) and not (when.seconds or when.shift)
        if was_time := bool(not is_a_name and (not piece.is_weak or is_plain or is_expected)):
            is_after_and = is_joined and not pieces[at - 1].when.given
            found.append((pieces[at - 1].start if is_after_and else start, piece.end))
    return sorted(found)


def names_a_day(text: str, language: Language, today: date) -> bool:
    pieces = pieces_of(_reworded(text, language), language, today)[0]
    whens = (each.when.end or each.when for each in pieces)
    return any(when.given & {*DAY_FIELDS, "seconds"} for when in whens)


def _periods(text: str, language: Language, now: datetime, is_past: bool) -> list[Period]:
    """Raises ValueError."""
    pieces = pieces_of(text, language, now.date(), is_past)[0]
    bounds, free, rest = dict[str, When](), list[Piece](), text
    for piece in pieces:
        (bound, start), when = _bound(text, piece, language), piece.when.end or piece.when
        rest = rest[:start] + " " * (piece.end - start) + rest[piece.end :]
        first = bounds.get("from") if "until" not in bounds else None
        is_its_end = first and when.given and bool(first.clock) == bool(when.clock)
        if bound := "until" if is_its_end or piece.when.end else bound:
            if bound in bounds:
                raise ValueError(text)
            bounds[bound] = replace(when, starts=None)
        elif when.given or not bounds:
            free.append(piece)
    whens = grouped(free) or [When()]
    if words_of(rest) or not pieces or any(w.given & _UNREAD for w in (*whens, *bounds.values())):
        raise ValueError(text)
    return [*dict.fromkeys(_period(when, bounds, now, is_past) for when in whens)]


def _period(when: When, bounds: dict[str, When], now: datetime, is_past: bool) -> Period:
    today, so_far = now.date(), moment(now).start
    if when.seconds is not None and not bounds:
        return moment(now + timedelta(seconds=when.seconds))
    hours = {name: each for name, each in bounds.items() if each.clock or each.seconds}
    lent = next((each for each in hours.values() if each.given & DAY_FIELDS), when)
    days = _days(when, today) or _days(lent, today)
    if len(hours) < len(bounds):
        days = _days_within({k: v for k, v in bounds.items() if k not in hours}, days, today)
    is_today = days in ([], [today]) and not is_past
    start, end = (HOUR * each for each in _PARTS.get(when.part or "", (0, 24)))
    earliest = max(_EARLIEST, so_far - _JUST_NOW) if is_today else _EARLIEST
    if when.clock:
        if hours:
            raise ValueError(when)
        start = end = _hour(when, earliest)
        if not days and is_today and start < so_far - _JUST_NOW:
            days, start = [today + DAY], (end := _hour(when, _EARLIEST))
    for name, bound in sorted(hours.items(), key=lambda it: it[0] in ("before", "until")):
        if _days(bound, today) not in ([], days):
            raise ValueError(bound)
        is_start, bound = name in ("from", "after"), replace(bound, part=bound.part or when.part)
        at = _hour(bound, earliest if is_start or not start else start + timedelta(minutes=1))
        if bound.seconds:  # "for the next two hours"
            start, at = start or so_far, so_far + timedelta(seconds=bound.seconds)
        start, end = (at, end) if is_start else (start, at)
    if end < start:
        raise ValueError(bounds)
    return Period(
        tuple(days or [today]), start, end, "" if when.clock or hours else when.part or ""
    )


def _hour(when: When, earliest: timedelta) -> timedelta:
    """Of its readings, the first from `earliest` on, or else the one in the daytime."""
    readings = times_of(when) or [timedelta()]
    fitting = (each for least in (earliest, _EARLIEST) for each in readings if each >= least)
    return next(fitting, readings[0])


def _days(when: When, today: date) -> list[date]:
    """Empty if it names none. Raises ValueError if it names one that does not exist."""
    whole, repeat = period_of(when, today), when.repeat
    first = next(iter(days_of(when, today)), None)
    if repeat and (repeat.unit != "week" or not repeat.weekdays or repeat.step > 1 or when.lasts):
        raise ValueError(when)
    if repeat:  # "the weekend" is the one that has begun, or else the next
        monday = today - DAY * today.weekday()
        monday += 7 * DAY * (max(repeat.weekdays) < today.weekday())
        days = _through(*(whole or (monday, monday + 6 * DAY)))
        return [day for day in days if day.weekday() in repeat.weekdays]
    if when.lasts:
        return _through(first or today, (first or today) + when.lasts - DAY)
    if not whole and not first and when.given & DAY_FIELDS:
        raise ValueError(when)
    return _through(*whole) if whole else [first] if first else []


def _days_within(bounds: dict[str, When], days: list[date], today: date) -> list[date]:
    first, last = (days[0], days[-1]) if days else (today, None)
    for name, bound in sorted(bounds.items(), key=lambda it: it[0] in ("before", "until")):
        named = _days(bound, first if bound.weekday and not bound.weekday[1] else today)
        if not named or bound.part:
            raise ValueError(bound)
        if name in ("from", "after"):
            first = named[0] if name == "from" else named[-1] + DAY
        else:
            last = named[-1] if name == "until" else named[0] - DAY
    return _through(first, last or first + 6 * DAY)


def _through(first: date, last: date) -> list[date]:
    if not 0 <= (last - first).days < _MOST_DAYS:
        raise ValueError(last)
    return [first + DAY * ahead for ahead in range((last - first).days + 1)]


def _bound(plain: str, piece: Piece, language: Language) -> tuple[str, int]:
    """Which limit the word before or at the start of a piece makes of it, and where that starts."""
    for name, form in _table(language, "bounds").items() if piece.when.given else ():
        for found in re.finditer(rf"\b(?:{form})\b\s*", plain):
            if found.start() <= piece.start <= found.end():
                return name, found.start()
    return "", piece.start


def _reworded(text: str, language: Language) -> str:
    plain = folded(text)
    for form, meaning in _table(language, "periods").items():
        plain = re.sub(form, meaning, plain)
    return plain


def _table(language: Language, name: str) -> dict[str, str]:
    return dict(language_data(language, "grammar/agenda")[name])
