"""What a question about the user's day asks, for when, and about what, in any wording."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.agenda.periods import names_a_day, periods_in, times_in
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.reader import Reader, Reading, reading
from sonia_tui.tools.reading.ellipsis import phrase_between
from sonia_tui.tools.reading.said import Phrase, Stretch
from sonia_tui.tools.reading.wording import Wording
from sonia_tui.tools.schedule.clocks import local_time

# Whether a name is to be looked for here, given whether it was said to be an event's.
IsOurs = Callable[[str, Language, bool], bool]

TOOL = "get_agenda"
# Each has the pattern asks_NAME, and the first that is found decides.
_ASKS = ("clashes", "briefing", "where", "length", "free", "count", "last", "first", "next", "when")
_TAKE_NO_NAME = ("clashes", "briefing", "free")
_NAME_WORDS = 5
_LONGEST = 200


class AgendaReader(Reader):
    def __init__(self, context: ProviderContext, is_ours: IsOurs) -> None:
        super().__init__(context)
        self._is_ours = is_ours

    def read(self, intent: str, words: Wording) -> Reading:
        if words.has("changing") or (words.has("remark") and "?" not in words.said.text):
            return Reading(())
        times = times_in(words.said.text, words.language, self.context.today)
        timed = [phrase_between(words, *each) for each in times]
        taken = {at for phrase in timed for at in phrase.span}
        ask, cues = _asked(words, taken)
        when, is_past = _text(words, times), words.has("past")
        if ask == "briefing" and when:
            today = periods_in(
                tr_in(words.language, "agenda.near.today"), words.language, self._now
            )
            is_today = periods_in(when, words.language, self._now) == today
            ask, when = (ask, "") if is_today else ("list", when)
        used = [*timed, *cues, *words.wholes("own_phrases"), *words.wholes("set_phrases")]
        names = _names(words, {at for phrase in used for at in phrase.span})
        if ask in _TAKE_NO_NAME or len(names) > _NAME_WORDS or words.has("exception"):
            names = []
        name = " ".join(each.text for each in names)
        is_an_event = intent == "find_event" or words.has("naming") or ask in ("where", "length")
        if name and not self._is_ours(name, words.language, is_an_event):
            if is_an_event:
                return Reading(())
            names = []  # so she asks about them
        nouns = [] if ask in _TAKE_NO_NAME else [*words.wholes("event")][:1]
        about = " ".join(each.text for each in (*names, *nouns))[:_LONGEST]
        ask = "list" if ask == "when" and not about else ask
        is_read = not when or periods_in(when, words.language, self._now, is_past)
        found = reading(
            TOOL, "" if is_read else "when", ask=ask, when=(is_read and when) or None,
            about=about or None, past=is_past or None,
        )  # fmt: skip
        return found.using(used)

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        """A new day keeps the hour that was asked about, and a new hour keeps the day."""
        language, today, earlier = words.language, self.context.today, call.arguments
        times = times_in(words.said.text, language, today, is_bare=True)
        timed = [phrase_between(words, *each) for each in times]
        if not times or words.runs(skip=[at for phrase in timed for at in phrase.span]):
            return None
        when, old = _text(words, times), earlier.get("when", "")
        periods = periods_in(old, language, self._now, earlier.get("past", False))
        if not names_a_day(when, language, today):
            is_one_day = len(periods) == 1 and len(periods[0].days) == 1
            when = f"{periods[0].days[0]} {when}" if is_one_day else when
        elif all(not (p.start or p.part) for p in periods_in(when, language, self._now)):
            parts = (old[start:end] for start, end in times_in(old, language, today, is_bare=True))
            when = " ".join([when, *(p for p in parts if not names_a_day(p, language, today))])
        if not periods_in(when, language, self._now):
            return None
        kept = {name: value for name, value in earlier.items() if name != "again"}
        ask = earlier.get("ask", "list")
        ask = "list" if ask in ("briefing", "next") or "again" in earlier else ask
        return reading(TOOL, **kept | {"ask": ask, "when": when[:_LONGEST]}).using(timed)

    def described(self, call: ToolCall, language: Language) -> str:
        details = ", ".join(filter(None, map(call.arguments.get, ("about", "when"))))
        return super().described(replace(call, arguments={"text": details}), language)

    @property
    def _now(self) -> datetime:
        return local_time(self.context.clock)


def _asked(words: Wording, taken: set[int]) -> tuple[str, list[Phrase]]:
    """And the words that say so. The "next" of "next week" is `taken`, and says nothing."""
    found = {
        ask: [each for each in words.wholes(f"asks_{ask}") if not taken.issuperset(each.span)]
        for ask in _ASKS
    }
    ask = next((each for each in _ASKS if found[each]), "list")
    # "Where is my next meeting" is about the next one anyway, but not so "where is my last one".
    return ask, [*found.get(ask, ()), *found["next"], *found["when"]]


def _names(words: Wording, taken: set[int]) -> list[Phrase]:
    """Each word that may be part of an event's title."""
    free = (at for run in words.runs(skip=[*taken]) for at in run.span)
    telling = (at for at in free if not words.is_filler(words.words[at], "event"))
    return [words.between(at, at + 1) for at in telling]


def _text(words: Wording, stretches: Sequence[Stretch]) -> str:
    return " ".join(words.said.text[start:end] for start, end in stretches)[:_LONGEST]
