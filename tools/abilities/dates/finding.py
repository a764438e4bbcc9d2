"""Finds the places and days in any wording, for the time, the calendar and the weather."""

from collections.abc import Sequence
from datetime import date

from sonia_tui.tools.abilities.dates.places import find_place
from sonia_tui.tools.provider.reader import Reading, reading
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.moments import days_of
from sonia_tui.tools.reading.pieces import grouped
from sonia_tui.tools.reading.said import Phrase, grammar_words
from sonia_tui.tools.reading.when import DAY_FIELDS, Piece
from sonia_tui.tools.reading.wording import Wording
from sonia_tui.tools.words import words_of

_PLACE_WORDS = 6
_LONGEST = 200
_NAME_WORDS = 4
_WORDS_LOOKED_UP = 12


def place(phrase: Phrase) -> slots.Filled:
    """Its name is kept whole, since "Los Angeles" and "La Paz" start like an article."""
    if phrase.words[0] in grammar_words(phrase.language, "before_places"):
        phrase = phrase.without("before_places")
    never = {*grammar_words(phrase.language, "never_in_places")}
    fits = len(phrase.words) <= _PLACE_WORDS and len(phrase.text) <= 80
    return {"place": phrase.text} if fits and never.isdisjoint(phrase.words) else None


def days_in(words: Wording, today: date) -> list[Piece]:
    pieces = [each for each in words.times(today) if each.when.given & DAY_FIELDS]
    return [each for each in pieces if not each.is_weak] or pieces


def other_day(words: Wording, today: date) -> str | None:
    """Another day than today."""
    days = days_in(words, today)
    for pieces in (days, *([each] for each in days)):
        whens = [each.end or each for each in grouped(pieces)]
        day = next(iter(days_of(whens[0], today)), today) if len(whens) == 1 else today
        if day != today:
            return text_of(words, pieces)
    return None


def shifted_time(words: Wording, today: date, named: Sequence[str]) -> Reading | None:
    """As in "three hours ago"."""
    shifts = [each for each in words.times(today) if each.when.seconds and not each.is_weak]
    place = next(iter(named), None)
    return reading("get_time_at", when=text_of(words, shifts), place=place) if shifts else None


def places_named(words: Wording, today: date) -> list[str]:
    """Those in the atlas, or else the words after a preposition."""
    rest = without_days(words, today)
    marked = marked_runs(rest)
    known = known_places(rest, rest.runs())
    starts = {run.span.start for run in marked}
    after_prepositions = [each for each in known if each.span.start in starts]
    chosen = known if words.has("two_places") else after_prepositions or known
    return place_names(chosen or marked)


def without_days(words: Wording, today: date) -> Wording:
    pieces = (each for each in words.times(today) if each.when.given - {"part", "zone"})
    return words.without_times(each for each in pieces if not each.is_weak or each.when.clock)


def marked_runs(words: Wording, pattern: str = "place") -> list[Phrase]:
    starts = {phrase.span.start for phrase in words.phrases(pattern)}
    return [run for run in words.runs() if run.span.start in starts]


def known_places(words: Wording, runs: Sequence[Phrase]) -> list[Phrase]:
    """A name may go on past its run, as "Mexico City" does."""
    found: list[Phrase] = []
    for start in [at for run in runs for at in run.span][:_WORDS_LOOKED_UP]:
        if found and start in found[-1].span:
            continue
        stops = range(min(start + _NAME_WORDS, len(words.words)), start, -1)
        phrases = (words.between(start, stop) for stop in stops)
        unbroken = (each for each in phrases if len(words_of(each.text)) == len(each.words))
        found += [each for each in unbroken if find_place(each.text, words.language)][:1]
    return found


def place_names(phrases: Sequence[Phrase]) -> list[str]:
    return [phrase.text for phrase in phrases if place(phrase)]


def text_of(words: Wording, pieces: Sequence[Piece]) -> str:
    return " ".join(words.said.text[each.start : each.end] for each in pieces)[:_LONGEST]
