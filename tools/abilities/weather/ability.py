"""The weather, from Open-Meteo. Only numbers and the place's name are taken from it."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

from sonia_tui.config.languages import LANGUAGES, Language, words_in_any
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.dates.finding import place
from sonia_tui.tools.abilities.weather.locating import TooWide, locate
from sonia_tui.tools.abilities.weather.reader import WeatherReader
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolCall, ToolResult, Turn
from sonia_tui.tools.defining import LABEL, brief, done, failed, read_tool
from sonia_tui.tools.provider.online import Online, fetch_json
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.moments import days_of, period_of
from sonia_tui.tools.reading.pieces import whens_of
from sonia_tui.tools.reading.said import Phrase, grammar_words
from sonia_tui.tools.reading.saying import date_fields
from sonia_tui.tools.reading.sentences import first_call, names_in
from sonia_tui.tools.reading.when import BOUNDS, ONE_DAY_FIELDS
from sonia_tui.tools.reading.wording import is_said
from sonia_tui.tools.words import words_of

FORECAST_DAYS = 16
_DAILY = "weather_code,temperature_2m_max,temperature_2m_min,precipitation_probability_max"
_STATE = re.compile(r" [A-Z]{2}$")  # in "Portland, ME" it is no pronoun
# The lowest WMO code of each kind.
_SKIES = {
    0: "clear", 2: "partly_cloudy", 3: "overcast", 45: "fog", 51: "drizzle", 56: "freezing_rain",
    61: "rain", 66: "freezing_rain", 71: "snow", 80: "showers", 85: "snow", 95: "storm",
}  # fmt: skip


class Weather(Online):
    request_kind = "weather"
    reader_class = WeatherReader

    @property
    def is_on(self) -> bool:
        return self.context.settings.weather

    def tools(self) -> list[Tool]:
        weather = read_tool("get_weather", "The weather.", self._tell, place=LABEL, day=LABEL)
        return [self.guarded(weather)]

    def briefing(self, language: Language) -> Callable[[], str] | None:
        def line() -> str:
            action = self.tools()[0].prepare({}, Turn("", language))
            result = action.run() if isinstance(action, Action) else action
            return result.spoken if result.ok else ""

        return line if self.is_on and self.context.settings.weather_place else None

    def calls_in(self, words: str, language: Language) -> Sequence[ToolCall]:
        def where_and_when(phrase: Phrase) -> slots.Filled:
            """Either may come first, or be missing: "in Rome tomorrow", "tomorrow in Rome"."""
            start, stop = phrase.span.start, phrase.span.stop
            ends = [(range(at, stop), range(start, at)) for at in range(start, stop)]
            starts = [(range(start, at), range(at, stop)) for at in range(stop, start, -1)]
            for when, where in [*ends[:12], *starts[-12:], (range(0), phrase.span)]:
                day = Phrase(phrase.said, when).text if when else ""
                if day and (len(day) > 100 or not whens_of(day, language, today)):
                    continue
                rest = Phrase(phrase.said, where)
                named = place(rest) if where and rest.without("before_places") != rest else None
                if named or not where:
                    return (named or {}) | ({"day": day} if day else {})
            return None

        today = self.context.today
        follows = self.context.topic.is_about(self)
        calls = first_call(self.name, words, language, follows, where=where_and_when)
        question = self.context.topic.question_of(self)
        if question and not calls and not _gives_up(words):
            # Only a few plain words are sent off as a place's name.
            never = {*grammar_words(language, "never_in_labels"), *words_in_any("no")}
            names = names_in(words, language)[:1]
            names = [name for name in names if never.isdisjoint(words_of(_STATE.sub("", name)))]
            area = question.arguments.get("place", "")  # which was too wide
            return [question.having(place=f"{name}, {area}".rstrip(", ")) for name in names]
        return calls

    def _tell(self, arguments: Arguments, language: Language) -> ToolResult:
        settings = self.context.settings
        if not (name := arguments.get("place") or settings.weather_place):
            self.context.topic.turn_to(self, ToolCall("get_weather", arguments))
            return failed(tr_in(language, "weather.where"))
        try:
            spot = locate(name, settings.geocoding_url, language)
        except TooWide:
            self.context.topic.turn_to(self, ToolCall("get_weather", {**arguments, "place": name}))
            name = brief(name.title() if name.islower() else name, 60)
            return failed(tr_in(language, "weather.too_wide", place=name))
        if not spot:
            return failed(tr_in(language, "dates.no_place", place=brief(name, 60)))
        query = {
            "latitude": spot.latitude, "longitude": spot.longitude,
            "current": "temperature_2m,weather_code", "daily": _DAILY, "timezone": "auto",
            "forecast_days": FORECAST_DAYS, "temperature_unit": settings.weather_units,
        }  # fmt: skip
        forecast = fetch_json(settings.weather_url, "/v1/forecast", query)
        known = list(map(date.fromisoformat, forecast["daily"]["time"]))
        days = _days(arguments.get("day", ""), language, known[0])
        if not (days := [day for day in days if day in known]):
            return failed(tr_in(language, "weather.too_far", count=len(known)))
        words = [tr_in(language, "weather.place", place=spot.title)]
        if days == known[:1] and (now := _now(forecast.get("current") or {}, language)):
            words.append(tr_in(language, "weather.now", conditions=now))
        words += [_outlook(forecast["daily"], known.index(day), day, language) for day in days]
        return done(" ".join(words))


def _gives_up(words: str) -> bool:
    return any(is_said("common", "dropping", words, language) for language in LANGUAGES)


def _days(text: str, language: Language, today: date) -> list[date]:
    """`today` is the place's own."""
    if not text:
        return [today]
    days = []
    for when in whens_of(text, language, today):
        period = period_of(when, today)
        first = max(period[0], today) if period else next(iter(days_of(when, today)), today)
        week = [first + timedelta(days=ahead) for ahead in range(7)]
        if when.repeat:  # "at the weekend"
            days += [day for day in week if day.weekday() in when.repeat.weekdays]
        elif when.lasts:
            days += [day for day in week if day < first + when.lasts]
        elif period:
            days += [day for day in week if day <= period[1]]
        elif when.given & BOUNDS or (when.given & ONE_DAY_FIELDS and not days_of(when, today)):
            return []
        else:
            days.append(first)
    return days[:7]


def _now(current: Any, language: Language) -> str:
    """Here and in a day's outlook, any value is null where the weather model has none."""
    parts = [_sky(current.get("weather_code"), language)]
    if (degrees := current.get("temperature_2m")) is not None:
        parts.insert(0, tr_in(language, "weather.degrees", degrees=round(degrees)))
    return ", ".join(filter(None, parts))


def _outlook(daily: Any, at: int, day: date, language: Language) -> str:
    def value(name: str) -> int | None:
        number = next(iter((daily.get(name) or [])[at:]), None)
        return None if number is None else round(number)

    near = {0: "weather.today", 1: "weather.tomorrow"}
    title = tr_in(language, near.get(at, "clock.near_date"), **date_fields(day, language))
    degrees = _range(value("temperature_2m_min"), value("temperature_2m_max"), language)
    known = ", ".join(filter(None, [_sky(value("weather_code"), language), degrees]))
    conditions = known or tr_in(language, "weather.unknown")
    words = tr_in(language, "weather.day", day=title[0].upper() + title[1:], conditions=conditions)
    if (chance := value("precipitation_probability_max")) is None or not known:
        return words
    return f"{words} {tr_in(language, 'weather.chance', percent=chance)}"


def _range(low: int | None, high: int | None, language: Language) -> str:
    if low is None:
        return "" if high is None else tr_in(language, "weather.high", high=high)
    return tr_in(language, "weather.low" if high is None else "weather.range", low=low, high=high)


def _sky(code: int | None, language: Language) -> str:
    if code is None:
        return ""
    return tr_in(language, f"weather.{_SKIES[max(each for each in _SKIES if each <= code)]}")
