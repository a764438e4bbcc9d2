"""A place's zone and its time, and how its clock stands to another's."""

from datetime import datetime, timedelta, tzinfo

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.dates import spans
from sonia_tui.tools.abilities.dates.places import find_place
from sonia_tui.tools.contract import Arguments, ToolResult
from sonia_tui.tools.defining import brief, done, failed
from sonia_tui.tools.reading.moments import days_of, times_of
from sonia_tui.tools.reading.pieces import whens_of
from sonia_tui.tools.reading.saying import clock_face, spoken_duration

_Located = tuple[str, tzinfo | None, str]  # a place's name, its zone, and any remark on it


def tell_zone(arguments: Arguments, language: Language, now: datetime) -> ToolResult:
    if isinstance(found := _located(arguments.get("place"), language), ToolResult):
        return found
    name, zone, remark = found
    there = now.astimezone(zone)
    minutes = round(_offset(there).total_seconds() / 60)
    offset = f"UTC{'-' if minutes < 0 else '+'}{abs(minutes) // 60}"
    offset += f":{abs(minutes) % 60:02}" if minutes % 60 else ""
    known = f"{there.tzname()}, {offset}" if str(there.tzname()).isalpha() else offset
    fields = {"zone": known, "time": clock_face(there, language)}
    key = "dates.zone" if "place" in arguments else "dates.own_zone"
    return done(tr_in(language, key, place=name, **fields) + remark)


def time_in(arguments: Arguments, language: Language, now: datetime) -> ToolResult:
    if isinstance(found := _looked_up(arguments["place"], language), ToolResult):
        return found
    name, zone, remark = found
    there = now.astimezone(zone)
    time = spans.face_and_day(there, now.date(), language)
    words = tr_in(language, "dates.time_in", time=time, place=name) + remark
    return ToolResult(True, f"{words} ({there.isoformat(timespec='minutes')})", words)


def time_at(arguments: Arguments, language: Language, now: datetime) -> ToolResult:
    whens, place = whens_of(arguments["when"], language, now.date()), arguments.get("place")
    if len(whens) != 1 or whens[0].given not in ({"seconds"}, {"clock"}):
        return failed(tr_in(language, "dates.unread", words=brief(arguments["when"], 60)))
    if isinstance(found := _located(place, language), ToolResult):
        return found
    time = spans.time_at(whens[0], now.astimezone(found[1]) if place else now, language)
    key = "dates.time_at_place" if place else "dates.time_at"
    return done(tr_in(language, key, time=time, place=found[0]))


def compare(arguments: Arguments, language: Language, now: datetime) -> ToolResult:
    source, target = (_located(arguments.get(end), language) for end in ("from", "to"))
    if isinstance(source, ToolResult):
        return source
    if isinstance(target, ToolResult):
        return target
    start = now.astimezone(source[1])
    if text := arguments.get("time"):
        if not (when := spans.moment_in(text, language, start.date())):
            return failed(tr_in(language, "dates.unread", words=brief(text, 60)))
        day = next(iter(days_of(when, start.date())), start.date())
        since = next(iter(times_of(when)), timedelta(hours=start.hour, minutes=start.minute))
        midnight = datetime.combine(day, datetime.min.time(), source[1])
        start = (midnight + since).astimezone(source[1])
    end = start.astimezone(target[1])
    time = spans.face_and_day(end, start.date(), language)
    ahead = round((_offset(end) - _offset(start)).total_seconds())
    key = "dates.later" if ahead > 0 else "dates.earlier" if ahead else "dates.same_time"
    words = tr_in(
        language, key, source=source[0], target=target[0], time=time,
        start=clock_face(start, language), length=spoken_duration(abs(ahead), language),
    )  # fmt: skip
    return done(words[0].upper() + words[1:] + source[2] + target[2])


def _located(place: str | None, language: Language) -> _Located | ToolResult:
    """With no place, here, whose zone is None."""
    return _looked_up(place, language) if place else (tr_in(language, "dates.here"), None, "")


def _looked_up(place: str, language: Language) -> _Located | ToolResult:
    if not (found := find_place(place, language)):
        return failed(tr_in(language, "dates.no_place", place=brief(place, 60)))
    remark = found.stands_for and f" {tr_in(language, 'dates.other_zones', area=found.stands_for)}"
    return found.name, found.zone, remark


def _offset(moment: datetime) -> timedelta:
    return moment.utcoffset() or timedelta()
