"""The time and the date, in any wording."""

from dataclasses import replace

from sonia_tui.tools.abilities.dates.finding import (
    known_places,
    marked_runs,
    other_day,
    place_names,
    shifted_time,
    without_days,
)
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.reader import Reader, Reading, reading
from sonia_tui.tools.reading.wording import Wording


class TimeReader(Reader):
    def read(self, intent: str, words: Wording) -> Reading:
        """The time of somewhere else, or another day's date, must not be given as the present."""
        elsewhere = Wording(words.said, "dates")
        is_for_a_date = intent == "date" and not words.has("checking")
        if is_for_a_date and (day := other_day(elsewhere, self.context.today)):
            return reading("describe_date", date=day, past=elsewhere.has("past") or None)
        rest = without_days(elsewhere, self.context.today)
        named = place_names(known_places(rest, marked_runs(rest)))
        if shifted := shifted_time(elsewhere, self.context.today, named):
            return shifted
        if named:
            return reading("get_time_in", place=named[0])
        found = reading("get_datetime", part="both" if words.has("both") else intent)
        # "Is it Friday?" is answered by the date.
        asked = [(each.start, each.end) for each in words.times(self.context.today)]
        return replace(found, used=asked) if words.has("checking") else found

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        """For "and tomorrow?"."""
        day = other_day(Wording(words.said, "dates"), self.context.today)
        is_for_a_date = day and call.arguments.get("part") != "time"
        return reading("describe_date", date=day) if is_for_a_date else None
