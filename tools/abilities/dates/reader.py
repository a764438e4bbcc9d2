"""Questions about the calendar and other places' clocks, in any wording."""

from sonia_tui.tools.abilities.dates.finding import other_day, places_named, shifted_time, text_of
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.reader import Reader, Reading, is_bare, reading
from sonia_tui.tools.reading.wording import Wording


class DateReader(Reader):
    def read(self, intent: str, words: Wording) -> Reading:
        if intent == "describe_date":
            if day := other_day(words, self.context.today):
                return reading(intent, date=day, past=words.has("past") or None)
            if words.runs(skip=[at for p in words.phrases("today") for at in p.span]):
                return Reading([ToolCall(intent, {})], unread="schedule.no_such_day")
            return reading("get_datetime", part="date")
        named = places_named(words, self.context.today)
        if intent == "time_zone":
            return reading("get_time_zone", place=next(iter(named), None))
        if intent == "time_in" and (shifted := shifted_time(words, self.context.today, named)):
            return shifted
        if intent == "time_in":
            return reading("get_time_in", "" if named else "place", place=next(iter(named), None))
        times = [p for p in words.times(self.context.today) if not p.is_weak and not p.when.zone]
        time = text_of(words, times) or None
        if not named:
            return reading("compare_times", "place", time=time)
        is_there = len(named) == 1 and time and words.has("time_there")
        source = named[0] if len(named) > 1 or is_there else None
        target = None if is_there else named[:2][-1]
        return reading("compare_times", time=time, **{"from": source, "to": target})

    def going_on(self, words: Wording, earlier: ToolCall, is_latest: bool) -> Reading | None:
        if is_latest and earlier.name == "describe_date" and words.has("the_same_day"):
            return reading(earlier.name, **earlier.arguments).using([words.whole])
        return None

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        if call.name == "describe_date":
            day = other_day(words, self.context.today)
            return reading(call.name, **{**call.arguments, "date": day}) if day else None
        named = places_named(words, self.context.today) if is_bare(words, most=3) else ()
        if not named or words.numbers() or call.name == "measure_span":
            return None
        argument = "to" if call.name == "compare_times" else "place"
        return reading(call.name, **{**call.arguments, argument: named[0]})
