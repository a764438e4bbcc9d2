"""The timer tools: what is asked of a timer, and what is said back."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from sonia_tui.config import limits
from sonia_tui.config.strings import LANGUAGES, Language, tr_in
from sonia_tui.tools import _topic
from sonia_tui.tools._abilities.rings import cancel_or_silence, ringing_first
from sonia_tui.tools._house import first_call, house_of, names_in
from sonia_tui.tools.builtin.clock import spoken_duration
from sonia_tui.tools.builtin.countdowns import Countdowns, Timer
from sonia_tui.tools.builtin.defining import LABEL, acting, done, failed, listed, reading, tool
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.provider import ProviderContext, ToolProvider
from sonia_tui.tools.schedule.picking import Picker, places

PLACES = places()
SPOKEN_TIMERS = 5
WHICH_ONE_SECONDS = _topic.SECONDS  # how long "Which one?" can be answered with just a name


class Timers(ToolProvider):
    """Its tools also reach an alarm or reminder that was set for after a while."""

    _rank = 1
    _ability, _kind = "timers", "timer"

    def __init__(self, countdowns: Countdowns) -> None:
        self._countdowns = countdowns
        self._topic = _topic.Topic()
        self._picker = Picker(lambda label, timers: [t for t in timers if label in _lengths(t)])

    @classmethod
    def open(cls, context: ProviderContext) -> Self:
        timers = cls(house_of(context).scheduler)
        timers._topic = house_of(context).topic
        return timers

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        calls = first_call("timers", words, language, self._topic.is_about(self))
        if calls and calls[0].name != "which_timer":
            return calls
        if calls:
            return list(filter(None, [self.resolved(calls[0].arguments["label"])]))
        if not self._topic.question_of(self):
            return []
        names = names_in(words, language)
        with self._countdowns.lock:
            known = [n for n in names if self._picker.pick(n, self._timers())[0]]
        return list(filter(None, map(self.resolved, known[:1])))

    def summary(self, language: Language) -> str:
        return tr_in(language, "timers.summary")

    def forget(self) -> None:
        self._picker.forget()

    def tools(self) -> list[Tool]:
        seconds = {"type": "integer"}
        which = {**LABEL, "description": "label, length ('5 minutes'), 'first', 'last' or 'both'"}
        likely = {"set_timer": _words_for_set, "cancel_timer": self._words_for_cancel}
        tools = [
            tool(
                "set_timer",
                "Start a timer that rings after this many seconds.",
                acting(self._set, writes=True),
                ["seconds"],
                seconds=seconds,
                label=LABEL,
            ),
            reading(
                tool("list_timers", "The time left on timers.", acting(self._list), label=which)
            ),
            tool(
                "cancel_timer",
                "Cancel one timer, or all.",
                acting(self._cancel, writes=True),
                label=which,
                all={"type": "boolean"},
            ),
            tool(
                "change_timer",
                "Pause, resume or restart a timer, or add or subtract seconds.",
                acting(self._change, writes=True),
                ["change"],
                change={"enum": ["pause", "resume", "add", "subtract", "restart"]},
                seconds={**seconds, "minimum": 1},
                label=which,
            ),
        ]
        return [replace(each, foretell=likely.get(each.spec.name)) for each in tools]

    def cancel(self, id: str) -> str | None:
        """What to tell the user, in the language that set the timer. None if there is none."""
        with self._countdowns.lock:
            if not (timer := self._countdowns.timers.get(id)):
                return None
            return cancel_or_silence(self._countdowns, timer, timer.language)

    def resolved(self, label: str) -> ToolCall | None:
        """The call that "Which one?" was just asked about, now with its timer's name."""
        call = self._topic.question_of(self)
        return ToolCall(call.name, {**call.arguments, "label": label}) if call else None

    def _set(self, arguments: Arguments, language: Language) -> ToolResult:
        seconds, label = int(arguments["seconds"]), " ".join(arguments.get("label", "").split())
        if not 1 <= seconds <= limits.TIMER_SECONDS:
            return _out_of_range(language)
        with self._countdowns.lock:
            if sum(timer.kind == "timer" for timer in self._timers()) >= limits.TIMERS:
                return failed(tr_in(language, "timers.too_many", count=limits.TIMERS), final=True)
            self._picker.touched([self._countdowns.add(seconds, label, language)])
        words = _words_for_set({"seconds": seconds, "label": label}, language)
        return done(self._countdowns.saved(words, language))

    def _list(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._countdowns.lock:
            timers, _ = self._picker.pick(arguments.get("label", ""), self._timers())
            if not self._timers():
                return done(tr_in(language, "timers.none"))
            if not timers:
                return self._not_one(timers, ToolCall("list_timers", arguments), language)
            timers.sort(key=self._countdowns.left)
            lines = [self._status(timer, language) for timer in timers]
            if len(lines) == 1:
                self._picker.touched(timers)
                return done(lines[0])
            self._picker.read_out(timers[:SPOKEN_TIMERS])
        count = tr_in(language, "timers.count", count=len(lines))
        return ToolResult(
            True, " ".join([count, *lines]), " ".join([count, *lines[:SPOKEN_TIMERS]])
        )

    def _cancel(self, arguments: Arguments, language: Language) -> ToolResult:
        label, scheduler = arguments.get("label", ""), self._countdowns
        with scheduler.lock:
            timers, is_group = self._meant(label)
            if not (is_group := is_group or bool(arguments.get("all"))):
                if isinstance(
                    meant := ringing_first(scheduler, timers, label, language), ToolResult
                ):
                    return meant
                timers = meant
            if not timers or (len(timers) > 1 and not is_group):
                return self._not_one(timers, ToolCall("cancel_timer", arguments), language)
            self._picker.touched(timers)
            words = [cancel_or_silence(scheduler, timer, language) for timer in timers]
        many = tr_in(language, "timers.cancelled_many", count=len(timers))
        return done(scheduler.saved(many if len(timers) > 1 else words[0], language))

    def _words_for_cancel(self, _: Arguments, language: Language) -> str:
        with self._countdowns.lock:
            names = [timer.name(language) for timer in self._timers()]
        return tr_in(language, "timers.cancelled", timer=names[0]) if len(names) == 1 else ""

    def _change(self, arguments: Arguments, language: Language) -> ToolResult:
        change, label, scheduler = arguments["change"], arguments.get("label", ""), self._countdowns
        sign = {"add": 1, "subtract": -1}.get(change, 0)
        if sign and "seconds" not in arguments:
            return failed(tr_in(language, "timers.by_how_much"))
        with scheduler.lock:
            timers, is_group = self._meant(label)
            if sign > 0 and not is_group:
                timers = [each for each in scheduler.ringing() if each in timers][:1] or timers
            elif change in ("pause", "resume"):
                fitting = [t for t in timers if (t.paused_with is None) == (change == "pause")]
                timers = fitting or timers
            if not timers or (len(timers) > 1 and not is_group):
                return self._not_one(timers, ToolCall("change_timer", arguments), language)
            added = sign * int(arguments.get("seconds", 0))
            lefts = [math.ceil(max(scheduler.left(timer), 0)) + added for timer in timers]
            if change == "restart":
                lefts = [int(arguments.get("seconds", timer.seconds)) for timer in timers]
            if not all(1 <= left <= limits.TIMER_SECONDS for left in lefts):
                return _out_of_range(language)
            for timer, left in zip(timers, lefts, strict=True):
                paused = timer.paused_with is not None if sign else change == "pause"
                if change == "restart":
                    timer.seconds = left
                scheduler.wind(timer, left, paused)
            self._picker.touched(timers)
            status = " ".join(self._status(timer, language) for timer in timers[:SPOKEN_TIMERS])
        return done(scheduler.saved(tr_in(language, "timers.changed", status=status), language))

    def _timers(self) -> list[Timer]:
        return [timer for timer in self._countdowns.timers.values() if timer.rule is None]

    def _meant(self, label: str) -> tuple[list[Timer], bool]:
        """With no name, a reminder is meant only if there is no timer."""
        timers = self._timers()
        true_timers = [timer for timer in timers if timer.kind == "timer"]
        return self._picker.pick(label, timers if label else true_timers or timers)

    def _not_one(self, candidates: list[Timer], call: ToolCall, language: Language) -> ToolResult:
        timers = (candidates or self._timers())[:SPOKEN_TIMERS]
        if not timers:
            return failed(tr_in(language, "timers.none"))
        self._topic.turn_to(self, call)
        self._picker.read_out(timers)
        names = [timer.name(language) for timer in timers]
        for at, timer in enumerate(timers):  # two tea timers differ only in their time
            if sum(each.name(language) == timer.name(language) for each in timers) > 1:
                left = spoken_duration(max(math.ceil(self._countdowns.left(timer)), 0), language)
                names[at] = tr_in(language, "timers.with_left", timer=names[at], left=left)
        if candidates:
            return failed(tr_in(language, "timers.which", timers=listed(names, language)))
        return failed(tr_in(language, "timers.unknown", timers=listed(names, language)))

    def _status(self, timer: Timer, language: Language) -> str:
        seconds, name = math.ceil(self._countdowns.left(timer)), timer.name(language)
        if seconds <= 0:
            return tr_in(language, "timers.ring", timer=name)
        left = spoken_duration(seconds if seconds < 3600 else round(seconds / 60) * 60, language)
        if timer.paused_with is None:
            return tr_in(language, "timers.left", left=left, timer=name)
        return tr_in(language, "timers.left_paused", left=left, timer=name)


def _words_for_set(arguments: Arguments, language: Language) -> str:
    length = spoken_duration(arguments["seconds"], language)
    if label := arguments.get("label"):
        return tr_in(language, "timers.set_label", length=length, label=label)
    return tr_in(language, "timers.set", length=length)


def _lengths(timer: Timer) -> list[str]:
    return [spoken_duration(timer.seconds, language) for language in LANGUAGES]


def _out_of_range(language: Language) -> ToolResult:
    longest = spoken_duration(limits.TIMER_SECONDS, language)
    return failed(tr_in(language, "timers.out_of_range", longest=longest))
