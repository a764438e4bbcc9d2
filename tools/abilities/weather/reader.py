"""The place and the day of a question about the weather, in any wording."""

from sonia_tui.tools.abilities.dates.finding import (
    days_in,
    known_places,
    marked_runs,
    place_names,
    text_of,
    without_days,
)
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.reader import Reader, Reading, is_bare, reading
from sonia_tui.tools.reading.wording import Wording


class WeatherReader(Reader):
    def read(self, intent: str, words: Wording) -> Reading:
        days = days_in(words, self.context.today)
        rest = without_days(words, self.context.today)
        runs = marked_runs(rest) or marked_runs(rest, "bare_place")
        # The forecast's own atlas has far more towns than ours.
        known = known_places(rest, runs) if self.context.settings.weather else []
        whole = [each for each in known if not any(run.span.stop > each.span.stop for run in runs)]
        if any(sum(each.span.start in run.span for each in known) > 1 for run in runs):
            whole = []  # "London, Ontario" is one place
        named = place_names(whole or marked_runs(rest))
        return reading(intent, place=next(iter(named), None), day=text_of(words, days) or None)

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        days = days_in(words, self.context.today)
        if not is_bare(words.without_times(days), most=3):
            return None
        named = place_names(without_days(words, self.context.today).runs())
        given = {"place": named[0]} if named else {}
        given |= {"day": text_of(words, days)} if days else {}
        return reading(call.name, **{**call.arguments, **given}) if given else None
