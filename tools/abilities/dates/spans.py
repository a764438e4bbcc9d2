"""The time between two days or moments, and the time of day some while from now."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments, ToolResult
from sonia_tui.tools.defining import brief, done, failed, listed
from sonia_tui.tools.reading.moments import days_of, moments_of, times_of
from sonia_tui.tools.reading.pieces import whens_of
from sonia_tui.tools.reading.saying import (
    clock_face,
    day_and_time,
    full_date,
    spoken_duration,
    weekday_name,
)
from sonia_tui.tools.reading.when import ONE_DAY_FIELDS, When

UNITS = ("minute", "hour", "day", "working_day", "week", "month", "year")
_DAY = timedelta(days=1)


def moment_in(text: str, language: Language, today: date, looks_back: bool = False) -> When | None:
    """If the text names one day, one time of day, or both."""
    whens = whens_of(text, language, today, looks_back)
    # Here "until Easter" and "from Monday" only name a day.
    whens = [replace(each, end=None, starts=None) | (each.end or When()) for each in whens]
    if len(whens) != 1 or not whens[0].given <= ONE_DAY_FIELDS | {"clock", "part"}:
        return None
    has_its_day = days_of(whens[0], today) if whens[0].given & ONE_DAY_FIELDS else whens[0].clock
    return whens[0] if has_its_day else None


def measure(arguments: Arguments, language: Language, now: datetime) -> ToolResult:
    """With no `from` or no `to`, that end is the present."""
    ends = {}
    for end in arguments.keys() & {"from", "to"}:
        if not (when := moment_in(arguments[end], language, now.date(), "to" not in arguments)):
            return failed(tr_in(language, "dates.unread", words=brief(arguments[end], 60)))
        ends[end] = when
    if len(ends) == 2 and _day(ends["from"], now) > _day(ends["to"], now):  # it has begun
        ends["from"] = moment_in(arguments["from"], language, now.date(), True) or ends["from"]
    unit = arguments.get("unit")
    if any(when.clock for when in ends.values()) or unit in ("minute", "hour"):
        start, stop = sorted(_moments(ends.get("from"), ends.get("to"), now))
        seconds = round((stop.timestamp() - start.timestamp()) / 60) * 60
        is_one_day = start.date() == stop.date() and len(ends) == 2
        names = [
            clock_face(each, language) if is_one_day else day_and_time(each, now, language)
            for each in (start, stop)
        ]
        amount = _in_time(seconds, unit, language)
    else:
        first, last = sorted(_day(ends.get(end), now) for end in ("from", "to"))
        names = [full_date(day, language) for day in (first, last)]
        amount = _in_days(first, last, unit, language)
    key = "dates.working_span" if unit == "working_day" else "dates.span"
    return done(tr_in(language, key, start=names[0], end=names[1], amount=amount))


def time_at(when: When, there: datetime, language: Language) -> str:
    """`there` is the present, in the zone that is asked about."""
    if when.seconds is None:
        faces = [datetime.min + since % _DAY for since in times_of(when)]
        face = clock_face(faces[0], language)
        return face if len(faces) == 1 else f"{faces[0].hour % 12 or 12}:{faces[0].minute:02}"
    then = datetime.fromtimestamp(there.timestamp() + when.seconds, there.tzinfo)
    return face_and_day(then, there.date(), language)


def face_and_day(moment: datetime, usual_day: date, language: Language) -> str:
    """With its weekday only if it is on another day."""
    face, weekday = clock_face(moment, language), weekday_name(moment, language)
    is_usual = moment.date() == usual_day
    return face if is_usual else tr_in(language, "dates.on_day", time=face, weekday=weekday)


def _day(when: When | None, now: datetime) -> date:
    return next(iter(days_of(when, now.date())), now.date()) if when else now.date()


def _moments(start: When | None, end: When | None, now: datetime) -> tuple[datetime, datetime]:
    """A time with no day is the nearest one that keeps the two in order."""
    if not start:
        return now, _soonest(end, now, now) if end else now
    if not end:
        begun = (_on_its_day(start, since, now) for since in times_of(start) or [timedelta()])
        has_day = start.given & ONE_DAY_FIELDS
        return max(each if has_day or each <= now else each - _DAY for each in begun), now
    firsts = [_on_its_day(start, since, now) for since in times_of(start) or [timedelta()]]
    return min(((first, _soonest(end, first, now)) for first in firsts), key=lambda p: p[1] - p[0])


def _on_its_day(when: When, since: timedelta, now: datetime) -> datetime:
    return datetime.combine(_day(when, now), time()) + since


def _soonest(when: When, after: datetime, now: datetime) -> datetime:
    times = times_of(when) or [timedelta()]
    if when.given & ONE_DAY_FIELDS:
        moments = [_on_its_day(when, since, now) for since in times]
        return next((each for each in moments if each > after), moments[-1])
    return min(moments_of(when, since, after)[0] for since in times)


def _in_time(seconds: int, unit: str | None, language: Language) -> str:
    if unit == "minute":
        return _amounts(language, minute=seconds // 60)
    if unit == "hour":
        return _amounts(language, hour=seconds // 3600, minute=seconds % 3600 // 60)
    return spoken_duration(seconds, language)


def _in_days(first: date, last: date, unit: str | None, language: Language) -> str:
    days, apart = (last - first).days, relativedelta(last, first)
    if unit == "working_day":
        rest = sum((first + _DAY * ahead).weekday() < 5 for ahead in range(1, days % 7 + 1))
        return _amounts(language, working_day=days // 7 * 5 + rest)
    if unit == "week":
        return _amounts(language, week=days // 7, day=days % 7)
    if unit == "month":
        return _amounts(language, month=12 * apart.years + apart.months, day=apart.days)
    if unit == "year":
        return _amounts(language, year=apart.years, month=apart.months, day=apart.days)
    return _amounts(language, day=days)


def _amounts(language: Language, **counts: int) -> str:
    said = {unit: count for unit, count in counts.items() if count} or {next(iter(counts)): 0}
    forms = {unit: tr_in(language, f"dates.{unit}").split("|") for unit in said}
    return listed([f"{n} {forms[unit][n != 1]}" for unit, n in said.items()], language)
