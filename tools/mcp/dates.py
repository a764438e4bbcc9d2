"""The days and times that the user named, in English or Italian, counted from the local clock."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache
from time import tzset

from sonia_tui.config.strings import LANGUAGES, Language, tr_in
from sonia_tui.tools.mcp.speech import spelt
from sonia_tui.tools.words import folded

Moment = date | datetime

_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?)?")
_DAYS_AHEAD = {
    "day after tomorrow|dopo ?domani": 2,
    "tomorrow|domani|domattina": 1,
    "today|tonight|this (morning|afternoon|evening)|oggi|sta(sera|mattina|mani|notte)"
    "|quest[oa] (mattina|pomeriggio|sera)": 0,
    "yesterday|ieri": -1,
}
_MINUTES = {
    "min": 1,
    "hour": 60,
    "or": 60,
    "day": 1440,
    "giorn": 1440,
    "week": 10080,
    "sett": 10080,
}
_SPAN = r"(\d{1,4}) (min(?:ut[eio])?s?|hours?|or[ae]|days?|giorn[oi]|weeks?|settiman[ae])\b"
# Set phrases, reduced in this order to the few forms that are read below.
_PHRASES = (
    (r"\b([ap])\.? ?m\b\.?", r"\1m"),
    (r"(?<=\d)([ap]m)\b", r" \1"),
    (r"\bhalf an hour|\bmezz'? ?ora", "30 min"),
    (r"\b(a )?quarter of an hour|\bun quarto d'? ?ora", "15 min"),
    (r"\b(an?|un[a']?) ?(minut|hour|ora|day|giorno|week|settimana)", r"1 \2"),
    (r"(\d+) and a half hours|(\d+) (?:hours? and a half|or[ae] e mezz[ao])", r"\1\2 hour 30 min"),
    (r"\b(at |a )?(noon|midday|mezzogiorno)\b", "at 12"),
    (r"\b(at |a )?(midnight|mezzanotte)\b", "at 0"),
    (r"\ball'? ?una\b", "alle 1"),
    (r"\bhalf past\b", "30 past"),
    (r"\b(a )?quarter (past|to)\b", r"15 \2"),
    (r"\b(?:at )?(\d\d?) past (\d\d?)\b", r"at \2 e \1"),
    (r"\b(?:at )?(5|10|15|20|25) to (\d\d?)\b(?! ?[a-z]{3})", r"at \2 meno \1"),
    (r"\b(e|meno) un quarto\b", r"\1 15"),
    (r"\be (mezz[ao])\b", "e 30"),
    (r"\be 3 quarti\b", "e 45"),
    (r"(\d or[ae] e \d+)\b(?! min)", r"\1 min"),
    (r"\b(\d\d?) oh? (\d)\b", r"\1:0\2"),
    (r"\b(?:at )?(\d\d?) o'? ?clock", r"at \1"),
)
_CLOCK = re.compile(
    r"\b(?P<lead>(?:at|by|to|from|until|around|d?alle|ore|le) )?(?<![/:.-])(?P<hour>\d\d?)"
    r"(?:(?P<link>[:.]| e | meno | (?=\d\d\b))(?P<minute>\d\d?))?\b(?![/-])(?: (?P<half>[ap]m)\b)?"
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
).split()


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
    weekday, month = _names("weekdays", language)[moment.weekday()], _names("months", language)
    text = f"{weekday} {moment.day} {month[moment.month - 1]}"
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
    days: set[date] = set()
    times: set[time] = set()
    moments: set[Moment] = set()
    for utterance in utterances:
        text = _reduced(utterance, language)
        if not days and not times and (soon := _soon(text, now)):
            return soon
        said_days, rest = _days(text, now.date())
        if not times and (times := _times(rest)) and not days and not said_days:
            moments |= {_next(clock, start) for clock in times}
        if not days and (days := said_days) and not times:
            moments |= days  # a time said earlier may belong to another request
    # Midnight ends the day that is named.
    moments |= {_next(clock, datetime.combine(day, time())) for day in days for clock in times}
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


def _next(clock: time, now: datetime) -> datetime:
    moment = datetime.combine(now.date(), clock)
    return moment if moment > now else moment + timedelta(days=1)


def _reduced(utterance: str, language: Language) -> str:
    text = re.sub(r"(?<=[a-z])-(?=[a-z])|[,\s]+", " ", folded(utterance).replace("’", "'"))
    numbers = _number_words(language)
    words = "|".join(sorted(numbers, key=len, reverse=True))
    text = re.sub(rf"\b({words})\b", lambda word: numbers[word[0]], text)
    for phrase, form in _PHRASES:
        text = re.sub(phrase, form, text)
    return text


@cache
def _number_words(language: Language) -> dict[str, str]:
    numbers = {" ".join(spelt(number, language)): str(number) for number in range(100)}
    if language == "it":
        return numbers | {"primo": "1"}
    ordinals = [
        *_ORDINALS,
        *(f"twenty {word}" for word in _ORDINALS[:9]),
        "thirtieth",
        "thirty first",
    ]
    return numbers | {word: f"{number}th" for number, word in enumerate(ordinals, start=1)}


def _names(kind: str, language: Language) -> list[str]:
    return tr_in(language, f"clock.{kind}").split()


def _numbered(kind: str) -> dict[str, int]:
    return {folded(name): n for each in LANGUAGES for n, name in enumerate(_names(kind, each))}


def _spans(text: str) -> Iterator[timedelta]:
    """As in "in 2 hours and 10 minutes" and "3 days from now"."""
    spans = rf"(?:{_SPAN}(?: and| e)? ?)+"
    for phrase in re.finditer(rf"\b(?:in|[tf]ra) {spans}|\b{spans}from (?:now|today)", text):
        yield timedelta(
            minutes=sum(
                int(count) * next(size for stem, size in _MINUTES.items() if unit.startswith(stem))
                for count, unit in re.findall(_SPAN, phrase[0])[:3]
            )
        )


def _soon(text: str, now: datetime) -> set[Moment]:
    start = (now + timedelta(seconds=30)).replace(second=0, microsecond=0)
    return {start + span for span in _spans(text) if span.seconds}


def _days(text: str, today: date) -> tuple[set[date], str]:
    """The days named, and the text without the numbers that they used."""
    days, text = _calendar_days(text, today)
    days |= {today + span for span in _spans(text)}
    rest = text.replace("from today", "")
    for words, ahead in _DAYS_AHEAD.items():
        rest, found = re.subn(rf"\b({words})\b", "", rest)
        if found:
            days.add(today + timedelta(days=ahead))
    return days or _weekdays(text, today), re.sub(_SPAN, "", text)


def _calendar_days(text: str, today: date) -> tuple[set[date], str]:
    months = _numbered("months")
    months |= {name[:3].lower(): n for n, name in enumerate(_names("months", "en"))}
    month, year = rf"(?P<month>{'|'.join(months)})\b", r"(?:\.? (?P<year>20\d\d)\b)?"
    day = r"(?P<day>\d\d?)(?:st|nd|rd|th|o)?\b"
    forms = (
        r"\b(?P<year>20\d\d)-(?P<month>\d\d)-(?P<day>\d\d)\b",
        rf"(?<![:.])(?<!at )\b{day} (?:of |di )?{month}{year}",
        rf"\b{month}\.? (?:the )?{day}{year}",
        r"\b(?P<day>\d\d?)/(?P<month>\d\d?)(?:/(?P<year>20\d\d))?\b",
        r"\b(?:(?:on|by|for|to) the (?=\d+[snrt])|il (?:giorno )?)" + day,
    )
    days: set[date] = set()
    for form in forms:
        for found in re.finditer(form, text):
            number, name, in_year = (found.groupdict().get(k) for k in ("day", "month", "year"))
            in_month = months[name] + 1 if name in months else int(name or 0)
            days |= _on(int(number or 0), in_month, int(in_year or 0), today)
            if "/" in found[0]:  # either number may be the month
                days |= _on(in_month, int(number or 0), int(in_year or 0), today)
        text = re.sub(form, "", text)
    return days, text


def _on(day: int, month: int, year: int, today: date) -> set[date]:
    """With no year or month (0), the next such day."""
    for in_year in [year] if year else (today.year, today.year + 1):
        for in_month in [month] if month else range(1, 13):
            with suppress(ValueError):
                if (found := date(in_year, in_month, day)) >= today or year:
                    return {found}
    return set()


def _weekdays(text: str, today: date) -> set[date]:
    days = set()
    for name, number in _numbered("weekdays").items():
        if not re.search(rf"\b{name}\b", text):
            continue
        ahead = (number - today.weekday()) % 7
        next_week = 7 + number - today.weekday()
        if re.search(r"next week|prossima settimana|settimana prossima", text):
            readings = {next_week}
        elif re.search(rf"(next|prossim[oa]) {name}|{name} prossim", text):
            readings = {ahead or 7, next_week}
        elif re.search(rf"(last|scors[oa]) {name}|{name} scors", text):
            readings = {ahead - 7}
        else:
            readings = {ahead, ahead or 7}
        days |= {today + timedelta(days=count) for count in readings}
    return days


def _times(text: str) -> set[time]:
    times = set()
    early = re.search(r"morning|mattin|stamani", text)
    late = re.search(r"afternoon|evening|night|pomeriggio|sera\b", text)
    for found in _CLOCK.finditer(text):
        hour, minute = int(found["hour"]), int(found["minute"] or 0)
        if hour > 23 or minute > 59 or not (found["lead"] or found["half"] or found["link"] == ":"):
            continue
        half = found["half"] or ("am" if early and not late else "pm" if late and not early else "")
        if (
            not 0 < hour <= 12
            or found["hour"].startswith("0")
            or (hour == 12 and not found["half"])
        ):
            hours = {hour}
        else:
            hours = {hour % 12 + add for name, add in (("am", 0), ("pm", 12)) if half in (name, "")}
        minute *= -1 if found["link"] == " meno " else 1
        times |= {time(*divmod((each * 60 + minute) % 1440, 60)) for each in hours}
    return times
