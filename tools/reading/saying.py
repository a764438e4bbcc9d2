"""Days and times in a language's fixed words."""

from datetime import date, datetime

from sonia_tui.config.languages import Language, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.defining import listed


def weekday_name(day: date | int, language: Language) -> str:
    return tr_in(language, "clock.weekdays").split()[day if isinstance(day, int) else day.weekday()]


def month_name(day: date, language: Language) -> str:
    return tr_in(language, "clock.months").split()[day.month - 1]


def date_fields(day: date, language: Language) -> dict[str, object]:
    saying = language_data(language, "dates")["saying"]
    number = saying["days"].get(str(day.day)) or saying["day"].format(day=day.day)
    names = {"weekday": weekday_name(day, language), "month": month_name(day, language)}
    return {"day": number, "year": day.year, **names}


def full_date(day: date, language: Language) -> str:
    return tr_in(language, "clock.full_date", **date_fields(day, language))


def near_date(day: date, today: date, language: Language) -> str:
    """With its year only where that is in doubt."""
    key = "clock.near_date" if 0 <= (day - today).days < 180 else "clock.full_date"
    return tr_in(language, key, **date_fields(day, language))


def clock_face(moment: datetime, language: Language) -> str:
    saying, hour = language_data(language, "dates")["saying"], moment.hour
    form: str = saying["time" if moment.minute else "whole_hour"]
    half = saying["halves"][hour // 12]
    return form.format(hour=hour, hour12=hour % 12 or 12, minute=moment.minute, half=half)


def at_time(moment: datetime, language: Language) -> str:
    saying = language_data(language, "dates")["saying"]
    form: str = saying["at_hour"].get(str(moment.hour), saying["at"])
    return form.format(time=clock_face(moment, language))


def day_and_time(moment: datetime, now: datetime, language: Language) -> str:
    """Always with its day, so that a wrong reading is noticed."""
    at, ahead = at_time(moment, language), (moment.date() - now.date()).days
    if ahead == 0:
        return tr_in(language, "clock.today_at", at=at)
    if ahead == 1:
        return tr_in(language, "clock.tomorrow_at", weekday=weekday_name(moment, language), at=at)
    day = near_date(moment.date(), now.date(), language)
    return tr_in(language, "clock.date_at", date=day, at=at)


UNIT_SECONDS = (86_400, 3_600, 60, 1)


def spoken_duration(seconds: int, language: Language) -> str:
    singulars = tr_in(language, "clock.one_of_each_unit").split(", ")
    plurals = tr_in(language, "clock.units").split()
    parts = []
    for size, singular, plural in zip(UNIT_SECONDS, singulars, plurals, strict=True):
        amount, seconds = divmod(seconds, size)
        if amount:
            parts.append(singular if amount == 1 else f"{amount} {plural}")
    return listed(parts or [f"0 {plurals[-1]}"], language)
