"""Which timers or alarms the user means: by name, by sound, or by place in what was read out."""

import time
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from statistics import median

from sonia_tui.config.languages import LANGUAGES, language_data
from sonia_tui.tools.defining import named
from sonia_tui.tools.reading.moments import days_of, period_of, times_of
from sonia_tui.tools.reading.names import is_part_of, is_same_name, sound_of
from sonia_tui.tools.reading.when import BOUNDS, DAY_FIELDS, When
from sonia_tui.tools.schedule.entries import Timer
from sonia_tui.tools.words import words_of

READ_OUT_SECONDS = 120
_BY_SIZE = ("least", "middle", "most")
_GROUPS = ("both", "all", "others")

Matching = Callable[[str, Sequence[Timer]], list[Timer]]


def places() -> dict[str, int]:
    """Counted from 0, and -1 for the last."""
    tables = (language_data(each, "grammar/common")["places"] for each in LANGUAGES)
    return {word: place - (place > 0) for table in tables for word, place in table.items()}


def pointers() -> dict[str, str]:
    tables = (language_data(each, "grammar/common")["pointers"] for each in LANGUAGES)
    return {word: pointer for table in tables for word, pointer in table.items()}


class Picker:
    def __init__(self, by_time: Matching) -> None:
        """`by_time` finds those that words such as "5 minutes" or "7 AM" describe."""
        self._by_time = by_time
        self._read_out: list[str] = []  # ids
        self._touched: list[str] = []
        self._until = 0.0

    def read_out(self, timers: Sequence[Timer]) -> None:
        self._read_out, self._until = [t.id for t in timers], time.monotonic() + READ_OUT_SECONDS
        self._touched = []

    def touched(self, timers: Sequence[Timer]) -> None:
        self._touched = [timer.id for timer in timers]
        if not set(self._touched) <= set(self._read_out):  # the list no longer stands for them
            self._read_out = []

    def forget(self) -> None:
        self._read_out, self._touched = [], []

    def pick(self, label: str, timers: Sequence[Timer]) -> tuple[list[Timer], bool]:
        """Those that fit, and whether all of them are meant."""
        words = words_of(label)
        if not words:
            return list(timers), False
        if exactly := [timer for timer in timers if words in (words_of(timer.label), [timer.id])]:
            return exactly, False
        known: dict[str, int | str] = {**places(), **pointers()}
        if (pointer := known.get(" ".join(words))) is not None:
            return self._pointed(pointer, timers, is_narrowed=False)
        if fitting := self._named(label, timers):
            return fitting, False
        if (pointer := known.get(words[0])) is not None:  # "the first tea timer"
            rest = label.split(maxsplit=1)[-1]
            return self._pointed(pointer, self._named(rest, timers), is_narrowed=True)
        return [], False

    def all_but(self, keep: Sequence[str], timers: Sequence[Timer]) -> tuple[list[Timer], str]:
        """Those that no name fits, and the first name that fits none."""
        kept = {name: self.pick(name, timers)[0] for name in keep}
        rest = [timer for timer in timers if not any(timer in each for each in kept.values())]
        return rest, next((name for name, found in kept.items() if not found), "")

    def only_resembles(self, label: str, timer: Timer) -> bool:
        """A reminder's words are a sentence, so some of them are enough to name it."""
        words, known = words_of(label), {**places(), **pointers()}
        if not words or words == [timer.id] or " ".join(words) in known:
            return False
        names = [label, label.split(maxsplit=1)[-1]] if words[0] in known else [label]
        fits = is_same_name if timer.kind == "timer" else is_part_of
        return not any(
            self._by_time(name, [timer]) or fits(name, timer.label, timer.language)
            for name in names
        )

    def _named(self, label: str, timers: Sequence[Timer]) -> list[Timer]:
        found = self._by_time(label, timers) or named(label, timers, lambda timer: timer.label)
        return found or [timer for timer in timers if _sounds_like(label, timer)]

    def _pointed(
        self, pointer: int | str, timers: Sequence[Timer], is_narrowed: bool
    ) -> tuple[list[Timer], bool]:
        if pointer in _BY_SIZE:
            return _by_size(pointer, timers), False
        by_id = {timer.id: timer for timer in timers}
        ids = self._read_out if time.monotonic() < self._until else []
        if is_narrowed:
            ids = [id for id in ids if id in by_id] if by_id.keys() <= set(ids) else []
        ids = ids or list(by_id)
        if isinstance(pointer, int):  # one that is gone keeps its place, so no other is hit
            ids = ids[pointer:][:1]
        elif pointer == "it":
            ids = self._touched or ids
        elif pointer in ("other", "others"):
            ids = [id for id in ids if id not in self._touched]
        found = [by_id[id] for id in ids if id in by_id]
        return found, pointer in _GROUPS and (pointer != "both" or len(found) == 2)


def _by_size(pointer: int | str, timers: Sequence[Timer]) -> list[Timer]:
    """For "the shorter one" or "the later one". Several if it cannot tell."""
    if len({timer.next is None for timer in timers}) != 1:
        return list(timers)
    sizes = [timer.next.timestamp() if timer.next else timer.seconds for timer in timers]
    size = min(sizes) if pointer == "least" else max(sizes) if pointer == "most" else median(sizes)
    return [timer for timer, own in zip(timers, sizes, strict=True) if own == size]


def _sounds_like(label: str, timer: Timer) -> bool:
    if timer.label and is_part_of(label, timer.label, timer.language):
        return True
    names = [timer.label, *timer.label.split()] if timer.label else []
    return any(sound_of(label, timer.language) == sound_of(name, timer.language) for name in names)


def is_described(timer: Timer, when: When, due: datetime, today: date) -> bool:
    """Whether words such as "7 AM" or "tomorrow" fit one that rings next at `due`."""
    if when.seconds:
        return when.seconds == timer.seconds
    rule = timer.rule
    if rule and timer.next and timer.snoozed:
        due = timer.next
    since = timedelta(hours=due.hour, minutes=due.minute)
    if when.clock and since not in [each % timedelta(days=1) for each in times_of(when)]:
        return False
    if when.part and not when.clock and (when.part == "morning") != (due.hour < 12):
        return False
    if when.given & (BOUNDS - {"month", "starts"}):
        return False
    period, days = period_of(when, today), days_of(when, today)
    if when.repeat and not period:
        return bool(rule and (rule.unit, rule.weekdays) == (when.repeat.unit, when.repeat.weekdays))
    if period:
        days = [period[0] + timedelta(days=at) for at in range((period[1] - period[0]).days + 1)]
        days = [day for day in days if not when.repeat or day.weekday() in when.repeat.weekdays]
    if not days and when.given & DAY_FIELDS:
        return False
    starts = (datetime.combine(day, datetime.min.time()) - timedelta(seconds=1) for day in days)
    dues = [rule.after(start) for start in starts] if rule and rule.unit else [due]
    return not days or any(each and each.date() in days for each in dues)
