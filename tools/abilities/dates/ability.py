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
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.defining import FLAG, LABEL, Run, done, failed, read_tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.moments import days_of
from sonia_tui.tools.reading.pieces import whens_of
from sonia_tui.tools.reading.said import Phrase, grammar_words
from sonia_tui.tools.reading.saying import full_date
from sonia_tui.tools.reading.sentences import first_call
from sonia_tui.tools.schedule.clocks import local_time


class Dates(ToolProvider):
    tier = Tier.EVERYDAY
    priority = -1
    request_kind = "clock"
    defers_to = "follow_up"  # "che giorno è?" may be about the day that was just named
    reader_class = DateReader

    def tools(self) -> list[Tool]:
        now, day = self._at_present, {**LABEL, "description": "such as 'Christmas' or '2030-03-04'"}
        ends: dict[str, Any] = {"from": LABEL, "to": LABEL}
        zone = read_tool("get_time_zone", "A place's zone.", now(zones.tell_zone), place=LABEL)
        compare = read_tool(
            "compare_times", "Two places' clocks.", now(zones.compare), **ends, time=LABEL
        )
        span = read_tool(
            "measure_span", "The time between two days or times.", now(spans.measure),
            unit={"enum": list(spans.UNITS)}, **ends,
        )  # fmt: skip
        shifted = read_tool(
            "get_time_at", "The time some while ago or ahead.", now(zones.time_at), ["when"],
            when=LABEL, place=LABEL,
        )  # fmt: skip
        there = read_tool(
            "get_time_in", "The time in a city, country or zone.", now(zones.time_in), ["place"],
            place=LABEL,
        )  # fmt: skip
        describe = read_tool(
            "describe_date", "A date's weekday, and the days until it.", self._describe, ["date"],
            date=day, past=FLAG,
        )  # fmt: skip
        # A model can work these out from get_time_in, and each tool costs it tokens.
        unoffered = (zone, compare, span, replace(shifted, referents={"time": "when"}))
        tools = [there, replace(describe, referents={"day": "date"})]
        return [*tools, *(replace(each, offered=False) for each in unoffered)]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        def day(phrase: Phrase) -> slots.Filled:
            text = phrase.text
            return {"date": text} if len(text) <= 200 and self._day(text, language) else None

        def end(argument: str) -> slots.Reader:
            def moment(phrase: Phrase) -> slots.Filled:
                if " ".join(phrase.words) in grammar_words(language, "present"):
                    return {}
                is_one = spans.moment_in(phrase.text, language, today)
                return {argument: phrase.text} if is_one else None

            return moment

        def counted(phrase: Phrase) -> slots.Filled:
            return day(phrase) if phrase.tokens[0].seconds and len(phrase.span) > 1 else None

        def unit(phrase: Phrase) -> slots.Filled:
            units = language_data(language, "grammar/dates")["units"]
            said = " ".join(phrase.words)
            found = [name for name, forms in units.items() if said in alternatives(forms)]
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

    def _at_present(self, tell: Callable[[Arguments, Language, datetime], ToolResult]) -> Run:
        return lambda given, language: tell(given, language, local_time(self.context.clock))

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
