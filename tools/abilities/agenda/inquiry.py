"""One question about the user's day, from its arguments to its answer."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, time
from typing import TYPE_CHECKING

from sonia_tui.config.languages import Language
from sonia_tui.tools.abilities.agenda import answers
from sonia_tui.tools.abilities.agenda.answers import Answer, Outlook
from sonia_tui.tools.abilities.agenda.entries import AHEAD, Entry, Findings, distinct, holds, rings
from sonia_tui.tools.abilities.agenda.periods import DAY, Period, moment
from sonia_tui.tools.abilities.agenda.wording import Words
from sonia_tui.tools.defining import brief
from sonia_tui.tools.events import Source
from sonia_tui.tools.reading.wording import is_said
from sonia_tui.tools.schedule.scheduler import Scheduler

if TYPE_CHECKING:
    from sonia_tui.tools.abilities.agenda.calendars.keeper import Keeper

OF_A_PERIOD: dict[str, Callable[[Outlook], Answer]] = {
    "list": answers.listing, "count": answers.counting, "free": answers.freedom,
    "first": answers.first, "last": answers.last, "clashes": answers.clashes,
}  # fmt: skip
OF_ONE_ENTRY = ("next", "when", "where", "length")
_REACHES = (2 * DAY, 14 * DAY, AHEAD)  # most searches end in the first, which is quick
_MOST_LINES = 200


class Inquiry:
    """`about` is a name, a word such as "meeting" that fits any event, or both."""

    def __init__(
        self, keeper: "Keeper | None", scheduler: Scheduler, words: Words, about: str = "",
        is_past: bool = False,
    ) -> None:  # fmt: skip
        self._keeper, self._scheduler, self._words, self._now = keeper, scheduler, words, words.now
        self._about, self._name, self._is_past = about, name_in(about, words.language), is_past
        self.found = Findings()  # what the answers rest on

    def answer(self, ask: str, periods: Sequence[Period]) -> Answer:
        if ask == "after":
            return self._after_it()
        if periods or (ask in OF_A_PERIOD and not (self._name and ask in ("list", "last"))):
            usual = moment(self._now) if ask == "free" else Period((self._now.date(),))
            parts = [self._of_a_period(ask, each) for each in periods or [usual]]
            told = [entry for part in parts for entry in part.told]
            return Answer(" ".join(part.words for part in parts), told)
        return self._nearest(ask if ask in OF_ONE_ENTRY else "when", self._now)

    def again(self, ask: str, told: Sequence[Entry]) -> Answer:
        """About what she has just told."""
        if ask == "next":
            return self._nearest(ask, max(self._now, told[-1].start), told)
        self.found.entries += told
        return answers.detail(self._words, ask, told)

    def doubts(self) -> list[str]:
        """Why there may be more than she has told."""
        doubts = dict.fromkeys(self.found.doubts)
        return [self._words.of("doubt", key, name=name) for key, name in doubts]

    def lines(self) -> list[str]:
        return [*map(self._words.line, distinct(self.found.entries)[:_MOST_LINES])]

    def source(self, answer: Answer, places: Mapping[str, str]) -> Source:
        """`places` are those of the calendars that were read, by name."""
        events = [each for each in distinct(self.found.entries) if each.kind == "event"]
        names = [*dict.fromkeys(each.calendar for each in events)] or [*places]
        told = [self._words.line(each) for each in answer.told if each.kind == "event"]
        quote = "; ".join(dict.fromkeys(told)) or self._words("no_events")
        passage = "\n".join(map(self._words.line, events[:_MOST_LINES]))
        where = ", ".join(dict.fromkeys(places[name] for name in names if name in places))
        return Source("calendar", brief(", ".join(names)), quote, passage, where)

    def _after_it(self) -> Answer:
        """The named entry, and the one that follows it."""
        named = self._nearest("when", self._now)
        if not named.told:
            return named
        self._name = self._about = ""
        following = self._nearest("next", named.told[-1].start, named.told)
        return Answer(f"{named.words} {following.words}", following.told or named.told)

    def _of_a_period(self, ask: str, period: Period) -> Answer:
        midnight = datetime.combine(period.days[0], time())
        end = max(period.spans[-1][1], datetime.combine(period.days[-1], time()) + DAY)
        around, is_sure = self._look(midnight, end, period.spans)
        outlook = Outlook(self._words, period, around, is_sure, self._is_past, self._name)
        entries = outlook.whole if self._name and not outlook.entries else outlook.entries
        if ask in OF_A_PERIOD:
            answer = OF_A_PERIOD[ask](outlook)
        elif ask == "next" and (coming := self._coming(outlook.entries, self._now)):
            answer = answers.detail(self._words, ask, coming)
        elif entries and ask != "next":
            answer = answers.detail(self._words, ask, entries)
        else:
            answer = answers.listing(outlook)
        self.found.entries += [*outlook.whole, *answer.told]
        return answer

    def _nearest(self, ask: str, since: datetime, known: Sequence[Entry] = ()) -> Answer:
        for reach in _REACHES:
            span = (since - reach, since) if self._is_past else (since, since + reach)
            entries, is_sure = self._look(*span, [span])
            entries = [each for each in entries if each not in known]
            if self._is_past:
                entries = [each for each in entries if each.end <= since][-1:]
            elif ask == "next" or not self._name:
                is_any = reach == AHEAD and not self._name  # a birthday is no "next meeting"
                timed = self._coming(entries, since, bool(known))
                entries = timed or [each for each in entries if is_any and each.start > since][:1]
            else:
                entries = entries[:1]
            if entries:
                self.found.entries += entries
                return answers.detail(self._words, "when" if self._is_past else ask, entries)
        key = "none_such" if self._name else "nothing" if is_sure else "nothing_known"
        key = "nothing_more" if key == "nothing" and known else key
        key = "had_nothing" if key == "nothing" and self._is_past else key
        when = self._words("year_past" if self._is_past else "year_ahead")
        return Answer(self._words.sentence(key, when=when, name=self._name))

    def _coming(
        self, entries: Sequence[Entry], since: datetime, at_once: bool = False
    ) -> list[Entry]:
        """Those that start soonest, but for those that last all day, unless they are named."""
        later = (e for e in entries if e.start > since or (at_once and e.start == since))
        fitting = [each for each in later if self._name or not each.is_all_day]
        return [each for each in fitting if each.start == fitting[0].start]

    def _look(
        self, start: datetime, end: datetime, spans: Sequence[tuple[datetime, datetime]]
    ) -> tuple[list[Entry], bool]:
        """The events from `start` to `end` and the rings in `spans`, and whether that is all."""
        language = self._words.language

        def is_named(text: str) -> bool:
            return holds(text, self._name, language)

        found = Findings(doubts=[("no_calendar", "")])
        if self._keeper:
            found = self._keeper.between(start, end, is_named if self._name else None)
        events = (e for e in found.entries if not self._name or is_named(f"{e.title} {e.location}"))
        wanted = self._name or self._about
        own = rings(self._scheduler, spans)
        own = [each for each in own if not wanted or holds(each.title, wanted, language)]
        self.found.doubts += found.doubts
        self.found.places |= found.places
        return distinct([*events, *own]), not found.doubts


def name_in(about: str, language: Language) -> str:
    """Less the words that fit any event, and those that only join others."""
    words = re.findall(r"[^\s'’]+", about)
    return " ".join(each for each in words if not is_said("agenda", "no_name", each, language))
