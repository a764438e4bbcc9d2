"""The time elsewhere, and questions about the calendar."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.dates import spans, zones
from sonia_tui.tools.abilities.dates.finding import place
from sonia_tui.tools.abilities.dates.reader import DateReader
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolCall, ToolResult, Turn
from sonia_tui.tools.defining import LABEL, acting, brief, done, failed, read_only, tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.reader import Reader
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.moments import days_of
from sonia_tui.tools.reading.pieces import whens_of
from sonia_tui.tools.reading.said import Phrase, grammar_words
from sonia_tui.tools.reading.saying import clock_face, full_date, weekday_name
from sonia_tui.tools.reading.sentences import first_call
from sonia_tui.tools.schedule.clocks import local_time


class Dates(ToolProvider):
    tier = Tier.EVERYDAY
    priority = -1
    request_kind = "clock"
    defers_to = "follow_up"  # "che giorno è?" may be about the day that was just named

    def open_reader(self) -> Reader:
        return DateReader(self.context)

    def tools(self) -> list[Tool]:
        day = {**LABEL, "description": "such as 'Christmas' or '2030-03-04'"}
        zone = tool(
            "get_time_zone", "A place's zone.", self._at_present(zones.tell_zone), place=LABEL
        )
        ends: dict[str, Any] = dict.fromkeys(("from", "to", "time"), LABEL)
        compare = tool(
            "compare_times", "Two places' clocks.", self._at_present(zones.compare), **ends
        )
        span = tool(
            "measure_span", "The time between two days or times.", self._at_present(spans.measure),
            unit={"enum": list(spans.UNITS)}, **{end: ends[end] for end in ("from", "to")},
        )  # fmt: skip
        shifted = tool(
            "get_time_at", "The time some while ago or ahead.", acting(self._time_at), ["when"],
            when=LABEL, place=LABEL,
        )  # fmt: skip
        there = tool(
            "get_time_in", "The time in a city, country or zone.", acting(self._time_in), ["place"],
            place=LABEL,
        )  # fmt: skip
        describe = tool(
            "describe_date", "A date's weekday, and the days until it.", acting(self._describe),
            ["date"], date=day, past={"type": "boolean"},
        )  # fmt: skip
        # A model can work these out from get_time_in, and each tool costs it tokens.
        unoffered = (zone, compare, span, replace(shifted, referents={"time": "when"}))
        tools = [there, replace(describe, referents={"day": "date"})]
        return [*map(read_only, [*tools, *(replace(each, offered=False) for each in unoffered)])]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        def day(phrase: Phrase) -> slots.Filled:
            text = phrase.text
            return {"date": text} if len(text) <= 200 and self._day(text, language) else None

        def end(argument: str) -> slots.Reader:
            def moment(phrase: Phrase) -> slots.Filled:
                if " ".join(phrase.words) in grammar_words(language, "present"):
                    return {}
                return (
                    {argument: phrase.text}
                    if spans.moment_in(phrase.text, language, today)
                    else None
                )

            return moment

        def counted(phrase: Phrase) -> slots.Filled:
            return day(phrase) if phrase.tokens[0].seconds and len(phrase.span) > 1 else None

        def unit(phrase: Phrase) -> slots.Filled:
            units = language_data(language, "grammar/dates")["units"]
            found = [
                name for name, said in units.items() if " ".join(phrase.words) in alternatives(said)
            ]
            return {"unit": found[0]} if found else None

        def shift(phrase: Phrase) -> slots.Filled:
            whens = whens_of(phrase.text, language, today)
            is_a_sum = len(phrase.span) > 1 and any(token.seconds for token in phrase.tokens)
            fits = is_a_sum and len(whens) == 1 and whens[0].given in ({"seconds"}, {"clock"})
            return {"when": phrase.text} if fits else None

        today = self.context.today
        if first_call("time", words, language):  # "what day is today"
            return []
        follows = self.context.topic.is_about(self)
        readers = {"start": end("from"), "end": end("to"), "unit": unit, "shift": shift}
        return first_call(
            self.name, words, language, follows, place=place, date=day, counted=counted, **readers
        )

    def _at_present(
        self, tell: Callable[[Arguments, Language, datetime], ToolResult]
    ) -> Callable[[Arguments, Turn], Action]:
        return acting(lambda given, language: tell(given, language, local_time(self.context.clock)))

    def _time_in(self, arguments: Arguments, language: Language) -> ToolResult:
        from sonia_tui.tools.abilities.dates.places import find_place

        if not (found := find_place(arguments["place"], language)):
            return failed(tr_in(language, "dates.no_place", place=brief(arguments["place"], 60)))
        there = datetime.fromtimestamp(self.context.clock.wall(), found.zone)
        time = clock_face(there, language)
        if there.date() != self.context.today:
            time = tr_in(language, "dates.on_day", time=time, weekday=weekday_name(there, language))
        words = tr_in(language, "dates.time_in", time=time, place=found.name)
        if found.stands_for:
            words += f" {tr_in(language, 'dates.other_zones', area=found.stands_for)}"
        return ToolResult(True, f"{words} ({there.isoformat(timespec='minutes')})", words)

    def _time_at(self, arguments: Arguments, language: Language) -> ToolResult:
        from sonia_tui.tools.abilities.dates.places import find_place

        now, text = local_time(self.context.clock), arguments["when"]
        whens = whens_of(text, language, now.date())
        if len(whens) != 1 or whens[0].given not in ({"seconds"}, {"clock"}):
            return failed(tr_in(language, "dates.unread", words=brief(text, 60)))
        if not (name := arguments.get("place")):
            return done(
                tr_in(language, "dates.time_at", time=spans.time_at(whens[0], now, language))
            )
        if not (found := find_place(name, language)):
            return failed(tr_in(language, "dates.no_place", place=brief(name, 60)))
        time = spans.time_at(whens[0], now.astimezone(found.zone), language)
        return done(tr_in(language, "dates.time_at_place", time=time, place=found.name))

    def _describe(self, arguments: Arguments, language: Language) -> ToolResult:
        if not (day := self._day(arguments["date"], language, arguments.get("past", False))):
            return failed(tr_in(language, "schedule.no_such_day"))
        ahead = (day - self.context.today).days
        near = {0: "dates.today", 1: "dates.tomorrow", -1: "dates.yesterday"}
        key = near.get(ahead) or ("dates.ahead" if ahead > 0 else "dates.ago")
        return done(tr_in(language, key, date=full_date(day, language), count=abs(ahead)))

    def _day(self, text: str, language: Language, looks_back: bool = False) -> date | None:
        today = self.context.today
        when = spans.moment_in(text, language, today, looks_back)
        return days_of(when, today)[0] if when and not when.clock else None
