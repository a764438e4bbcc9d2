"""The time, the calendar and the weather, which share their places and days."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from sonia_tui.tools.abilities.dates.ability import place
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.reader import Reader, Reading, is_bare, reading
from sonia_tui.tools.reading.moments import days_of
from sonia_tui.tools.reading.pieces import grouped
from sonia_tui.tools.reading.said import Phrase
from sonia_tui.tools.reading.when import DAY_FIELDS, Piece
from sonia_tui.tools.reading.wording import Wording
from sonia_tui.tools.words import words_of

_LONGEST = 200
_PLACE_WORDS = 4
_WORDS_LOOKED_UP = 12


class Time(Reader):
    name = "time"

    def read(self, intent: str, words: Wording) -> Reading:
        """The time of somewhere else, or another day's date, must not be given as the present."""
        elsewhere = Wording(words.said, Dates.name)
        if intent == "date" and not words.has("checking") and (day := _day(elsewhere, self.today)):
            return reading("describe_date", date=day, past=elsewhere.has("past") or None)
        rest = _without_days(elsewhere, self.today)
        named = _names(_known(rest, _marked(rest)))
        if shifted := _shifted(elsewhere, self.today, named):
            return shifted
        if named:
            return reading("get_time_in", place=named[0])
        found = reading("get_datetime", part="both" if words.has("both") else intent)
        # "Is it Friday?" is answered by the date.
        asked = [(each.start, each.end) for each in words.times(self.today)]
        return replace(found, used=asked) if words.has("checking") else found

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        """For "and tomorrow?"."""
        day = _day(Wording(words.said, Dates.name), self.today)
        return (
            reading("describe_date", date=day)
            if day and call.arguments.get("part") != "time"
            else None
        )


class Dates(Reader):
    name = "dates"

    def read(self, intent: str, words: Wording) -> Reading:
        if intent == "describe_date":
            if day := _day(words, self.today):
                return reading(intent, date=day, past=words.has("past") or None)
            if words.runs(skip=[at for p in words.phrases("today") for at in p.span]):
                return Reading([ToolCall(intent, {})], unread="alarms.no_such_day")
            return reading("get_datetime", part="date")
        named = _places(words, self.today)
        if intent == "time_zone":
            return reading("get_time_zone", place=next(iter(named), None))
        if intent == "time_in" and (shifted := _shifted(words, self.today, named)):
            return shifted
        if intent == "time_in":
            return reading("get_time_in", "" if named else "place", place=next(iter(named), None))
        times = [p for p in words.times(self.today) if not p.is_weak and not p.when.zone]
        time = _text(words, times) or None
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
            day = _day(words, self.today)
            return reading(call.name, **{**call.arguments, "date": day}) if day else None
        named = _places(words, self.today) if is_bare(words, most=3) else ()
        if not named or words.numbers() or call.name == "measure_span":
            return None
        argument = "to" if call.name == "compare_times" else "place"
        return reading(call.name, **{**call.arguments, argument: named[0]})


class Weather(Reader):
    name = "weather"

    def read(self, intent: str, words: Wording) -> Reading:
        days = _days(words, self.today)
        rest = _without_days(words, self.today)
        runs = _marked(rest) or _marked(rest, "bare_place")
        # The forecast's own atlas has far more towns than ours.
        known = _known(rest, runs) if self.house.settings.weather else []
        whole = [each for each in known if not any(run.span.stop > each.span.stop for run in runs)]
        named = _names(whole or _marked(rest))
        return reading(intent, place=next(iter(named), None), day=_text(words, days) or None)

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        days = _days(words, self.today)
        if not is_bare(words.without_times(days), most=3):
            return None
        named = _names(_without_days(words, self.today).runs())
        given = ({"place": named[0]} if named else {}) | (
            {"day": _text(words, days)} if days else {}
        )
        return reading(call.name, **{**call.arguments, **given}) if given else None


def _days(words: Wording, today: date) -> list[Piece]:
    pieces = [each for each in words.times(today) if each.when.given & DAY_FIELDS]
    return [each for each in pieces if not each.is_weak] or pieces


def _day(words: Wording, today: date) -> str | None:
    """Another day than today."""
    days = _days(words, today)
    for pieces in (days, *([each] for each in days)):
        whens = [each.end or each for each in grouped(pieces)]
        day = next(iter(days_of(whens[0], today)), today) if len(whens) == 1 else today
        if day != today:
            return _text(words, pieces)
    return None


def _shifted(words: Wording, today: date, named: Sequence[str]) -> Reading | None:
    """As in "three hours ago"."""
    shifts = [each for each in words.times(today) if each.when.seconds and not each.is_weak]
    place = next(iter(named), None)
    return reading("get_time_at", when=_text(words, shifts), place=place) if shifts else None


def _places(words: Wording, today: date) -> list[str]:
    """Those in the atlas, or else the words after a preposition."""
    rest = _without_days(words, today)
    marked = _marked(rest)
    known = _known(rest, rest.runs())
    starts = {run.span.start for run in marked}
    after_prepositions = [each for each in known if each.span.start in starts]
    chosen = known if words.has("two_places") else after_prepositions or known
    return _names(chosen or marked)


def _without_days(words: Wording, today: date) -> Wording:
    pieces = (each for each in words.times(today) if each.when.given - {"part", "zone"})
    return words.without_times(each for each in pieces if not each.is_weak or each.when.clock)


def _marked(words: Wording, pattern: str = "place") -> list[Phrase]:
    starts = {phrase.span.start for phrase in words.phrases(pattern)}
    return [run for run in words.runs() if run.span.start in starts]


def _known(words: Wording, runs: Sequence[Phrase]) -> list[Phrase]:
    """A name may go on past its run, as "Mexico City" does."""
    from sonia_tui.tools.abilities.dates.places import find_place

    found: list[Phrase] = []
    for start in [at for run in runs for at in run.span][:_WORDS_LOOKED_UP]:
        if found and start in found[-1].span:
            continue
        stops = range(min(start + _PLACE_WORDS, len(words.words)), start, -1)
        phrases = (Phrase(words.said, range(start, stop)) for stop in stops)
        unbroken = (each for each in phrases if len(words_of(each.text)) == len(each.words))
        found += [each for each in unbroken if find_place(each.text, words.language)][:1]
    return found


def _names(phrases: Sequence[Phrase]) -> list[str]:
    return [phrase.text for phrase in phrases if place(phrase)]


def _text(words: Wording, pieces: Sequence[Piece]) -> str:
    return " ".join(words.said.text[each.start : each.end] for each in pieces)[:_LONGEST]
