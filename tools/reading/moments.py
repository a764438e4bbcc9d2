"""From what was said about a time to the days and moments that a person means by it."""

from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from sonia_tui.tools.reading.when import When

SMALL_HOURS = 6  # an hour before this, "at night", is in the morning after


def days_of(when: When, today: date) -> list[date]:
    """Each reading of its day, the likeliest first. Empty if it names none, or no real one."""
    if when.days is not None:
        days = [day for day in when.days if not when.weekday or day.weekday() == when.weekday[0]]
    elif when.weekday:
        days = [today + timedelta(days=ahead) for ahead in _days_ahead(when, today)]
    elif when.week is not None or when.shift or when.hop:
        days = [today + timedelta(weeks=when.week or 0)]
    else:
        return []
    months, count = when.shift or (0, 0)
    try:
        days = [day + relativedelta(months=months, days=count) for day in dict.fromkeys(days)]
        return [_hopped(day, *when.hop) if when.hop else day for day in days]
    except (ValueError, OverflowError):
        return []


def period_of(when: When, today: date) -> tuple[date, date] | None:
    """The first and last day of the week or month that it names as a whole."""
    if when.month:
        return when.month, when.month + relativedelta(day=31)
    if when.week is None or when.weekday:
        return None
    monday = today + timedelta(weeks=when.week, days=-today.weekday())
    return monday, monday + timedelta(days=6)


def _hopped(day: date, count: int, weekdays: tuple[int, ...]) -> date:
    step = timedelta(days=1 if count > 0 else -1)
    for _ in range(abs(count)):
        day += step
        while day.weekday() not in weekdays:
            day += step
    return day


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
    elif clock.is_literal and not (0 < hour < 12 and (clock.half or when.part)):  # "07:00 pm"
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
