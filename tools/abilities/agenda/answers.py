"""What she says to each question. Where she may not know it all, she never says "nothing"."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import combinations, groupby, islice

from sonia_tui.tools.abilities.agenda.entries import Entry
from sonia_tui.tools.abilities.agenda.periods import DAY, Period
from sonia_tui.tools.abilities.agenda.wording import Words
from sonia_tui.tools.reading.saying import spoken_duration

SPOKEN = 8
_DETAILED = 3
_SHORTEST_GAP = timedelta(minutes=15)


@dataclass(frozen=True)
class Answer:
    words: str
    told: Sequence[Entry] = ()


@dataclass(frozen=True)
class Outlook:
    """What is known of a period. The part of it that is over counts only in a past question."""

    words: Words
    period: Period
    around: Sequence[Entry]  # all that is on its days
    is_sure: bool
    is_past: bool = False
    name: str = ""  # that the entries were chosen by

    @property
    def is_over(self) -> bool:
        return self.is_past or self.period.spans[-1][1] < self.words.now

    @property
    def whole(self) -> list[Entry]:
        return [each for each in self.around if self._is_in(each)]

    @property
    def entries(self) -> list[Entry]:
        now = self.words.now
        return [e for e in self.whole if self.is_over or e.end > now or e.start >= now]

    @property
    def when(self) -> str:
        days = [day for day in self.period.days if self.is_over or day >= self.words.today]
        return self.words.period(replace(self.period, days=tuple(days) or self.period.days))

    def _is_in(self, entry: Entry) -> bool:
        if entry.is_all_day:  # a night runs into the next day, whose birthdays are no part of it
            return any(entry.start.date() <= day < entry.end.date() for day in self.period.days)
        return any(entry.touches(*span) for span in self.period.spans)


def listing(outlook: Outlook, in_full: bool = False, counted: bool = False) -> Answer:
    words, entries, days = outlook.words, outlook.entries, outlook.period.days
    if not entries:
        return _nothing(outlook)
    told, amount = entries[:SPOKEN], _amount(words, entries)
    more = [words("more", count=len(entries) - SPOKEN)] if entries[SPOKEN:] else []
    tense = "had" if outlook.is_over else "has" if entries == outlook.whole else "still_has"
    if len(days) == 1:
        these = words.all([*(_on_one_day(words, e, outlook.period, in_full) for e in told), *more])
        these = f"{amount}: {these}" if counted else these
        return Answer(words.sentence(tense, when=outlook.when, things=these), told)
    is_long = counted or len(entries) > _DETAILED
    parts = [words.sentence(tense, when=outlook.when, things=amount)] if is_long else []
    first = days[0] if outlook.is_over else max(days[0], words.today)
    for day, its in groupby(told, lambda each: max(each.start.date(), first)):
        things = [words.repeating(each) or words.timed(each, day, in_full) for each in its]
        key = "day_list" if is_long else "had" if outlook.is_over else "has"
        when = words.day(day) if is_long else words.on(day)
        parts.append(words.sentence(key, when=when, things=words.all(things)))
    parts += [words.sentence("and_more", more=each) for each in more]
    return Answer(" ".join(parts), told)


def counting(outlook: Outlook) -> Answer:
    return listing(outlook, counted=True)


def freedom(outlook: Outlook) -> Answer:
    """Reminders, and events that are marked as free time, are told but take up none."""
    words, period, entries = outlook.words, outlook.period, outlook.entries
    busy = [each for each in entries if each.is_busy]
    if outlook.is_over or not (busy or outlook.is_sure):
        return listing(outlook, in_full=True)
    start, end = period.spans[0]
    if busy and start == end:
        these = words.all([words.timed(each, start.date(), True) for each in busy[:SPOKEN]])
        return Answer(words.sentence("busy", when=outlook.when, things=these), busy[:SPOKEN])
    if busy:
        told = listing(outlook, in_full=True)
        gaps = _gaps(words, period, busy) if outlook.is_sure else []
        free = words.sentence("free", when=words.all(gaps[:SPOKEN])) if gaps else ""
        return replace(told, words=f"{told.words} {free}".strip())
    has_had = any(each.is_busy for each in outlook.whole)
    said = words.sentence("free_now" if has_had else "free", when=outlook.when)
    coming = (e for e in outlook.around if e.is_busy and start == end < e.start < _midnight(start))
    if following := next(coming, None) if len(period.days) == 1 else None:
        until = words.timed(following, start.date())
        said = words.sentence("free_until", when=outlook.when, thing=until)
    things = [words.timed(each, max(each.start, start).date()) for each in entries[:_DETAILED]]
    besides = words.sentence("besides", things=words.all(things)) if things else ""
    return Answer(f"{said} {besides}".strip(), [*filter(None, [following]), *entries[:_DETAILED]])


def clashes(outlook: Outlook) -> Answer:
    words, busy = outlook.words, [e for e in outlook.entries if e.is_busy and not e.is_all_day]
    pairs = ((a, b) for a, b in combinations(busy, 2) if b.start < a.end)
    if not (found := [*islice(pairs, _DETAILED)]):
        key = "no_clash" if outlook.is_sure else "no_clash_known"
        return Answer(words.sentence(key, when=outlook.when))
    said = (
        words.sentence("clash", first=words.name(a), second=words.name(b), when=words.dated(b))
        for a, b in found
    )
    return Answer(" ".join(said), [each for pair in found for each in pair])


def first(outlook: Outlook) -> Answer:
    return _at_one_end(outlook, "first", lambda timed: timed[0])


def last(outlook: Outlook) -> Answer:
    return _at_one_end(outlook, "last", lambda timed: max(timed, key=lambda each: each.end))


def detail(words: Words, ask: str, entries: Sequence[Entry]) -> Answer:
    """When or where each is, or how long it lasts."""

    def about(entry: Entry) -> str:
        name, seconds = words.name(entry), round((entry.end - entry.start).total_seconds())
        fields = {"name": name, "when": words.dated(entry, in_full=ask == "length")}
        if ask == "where":
            key = "where" if entry.location else "nowhere"
            return words.sentence(key, place=entry.location.rstrip("."), **fields)
        if ask == "length" and not entry.is_all_day:
            length = spoken_duration(seconds, words.language)
            return words.sentence("lasts" if seconds else "no_length", length=length, **fields)
        key = "next" if ask == "next" else "was" if entry.end < words.now else "is"
        return words.sentence(key, **fields)

    if ask == "where":
        entries = [each for each in entries if each.location] or entries
    told = entries[:_DETAILED]
    more = [words("more", count=len(entries) - len(told))] if entries[_DETAILED:] else []
    said = [*map(about, told), *(words.sentence("and_more", more=each) for each in more)]
    return Answer(" ".join(said), told)


def _at_one_end(outlook: Outlook, key: str, pick: Callable[[list[Entry]], Entry]) -> Answer:
    words = outlook.words
    entries = outlook.entries if outlook.period.days[1:] else outlook.whole
    timed = [each for each in entries if not each.is_all_day]
    if not timed:
        return listing(outlook)
    entry = pick([each for each in timed if each.kind == "event"] or timed)
    said = words.sentence(key, name=words.name(entry), when=words.dated(entry, in_full=True))
    return Answer(said, [entry])


def _nothing(outlook: Outlook) -> Answer:
    if outlook.name:
        key = "none_such_left" if outlook.whole else "none_such"
    elif not outlook.is_sure:
        key = "nothing_known"
    else:
        key = "had_nothing" if outlook.is_over else "nothing_more" if outlook.whole else "nothing"
    return Answer(outlook.words.sentence(key, when=outlook.when, name=outlook.name))


def _on_one_day(words: Words, entry: Entry, period: Period, in_full: bool) -> str:
    is_frequent = entry.rule and entry.rule.unit == "second"
    said = words.timed(entry, period.days[0], in_full or period.start == period.end)
    return words.repeating(entry) if is_frequent else said


def _amount(words: Words, entries: Sequence[Entry]) -> str:
    counts = Counter(each.kind for each in entries).items()
    return words.all([words.of("one" if n == 1 else "many", k, count=n) for k, n in counts])


def _gaps(words: Words, period: Period, busy: Sequence[Entry]) -> list[str]:
    """The hours of one day, or the days of a longer period, that nothing takes up."""
    if len(period.days) > 1:
        spans = (span for span in period.spans if span[1] > words.now)
        return [words.on(s[0].date()) for s in spans if not any(e.touches(*s) for e in busy)]
    [(start, end)], gaps = period.spans, []
    at = opening = max(start, words.now)
    for entry in busy:
        if entry.start - at >= _SHORTEST_GAP:
            gaps.append(
                words.hours(None if at == opening and not period.start else at, entry.start)
            )
        at = max(at, entry.end)
    if end - at >= _SHORTEST_GAP:
        gaps.append(words.hours(at, end if period.end < DAY else None))
    return gaps


def _midnight(moment: datetime) -> datetime:
    return datetime.combine(moment, time()) + DAY
