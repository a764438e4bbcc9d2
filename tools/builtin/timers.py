"""The timer tools: what is asked of a timer, and what is said back."""

import math
import time
from dataclasses import replace

from sonia_tui.config import limits
from sonia_tui.config.strings import LANGUAGES, Language, tr_in
from sonia_tui.tools.builtin.clock import spoken_duration
from sonia_tui.tools.builtin.countdowns import Countdowns, Timer
from sonia_tui.tools.builtin.defining import LABEL, acting, done, failed, listed, named, tool
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.words import folded

PLACES = {
    "first": 0, "second": 1, "third": 2, "last": -1, "latest": -1,
    "primo": 0, "secondo": 1, "terzo": 2, "ultimo": -1,
}  # fmt: skip
SPOKEN_TIMERS = 5
WHICH_ONE_SECONDS = 30  # how long "Which one?" can be answered with just a name


class Timers:
    def __init__(self, countdowns: Countdowns) -> None:
        self._countdowns = countdowns
        self._unresolved: tuple[ToolCall, float] | None = None

    def tools(self) -> list[Tool]:
        seconds = {"type": "integer"}
        which = {**LABEL, "description": "its label, or its length, such as '5 minutes'"}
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
            tool("list_timers", "The time left on timers.", acting(self._list), label=which),
            tool(
                "cancel_timer",
                "Cancel one timer, or all.",
                acting(self._cancel, writes=True),
                label=which,
                all={"type": "boolean"},
            ),
            tool(
                "change_timer",
                "Pause or resume a timer, or add or subtract seconds.",
                acting(self._change, writes=True),
                ["change"],
                change={"enum": ["pause", "resume", "add", "subtract"]},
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
            self._countdowns.cancel(timer)
        return tr_in(timer.language, "timers.cancelled", timer=timer.name(timer.language))

    def resolved(self, label: str) -> ToolCall | None:
        """The call that "Which one?" was just asked about, now with its timer's name."""
        if not self._unresolved or time.monotonic() > self._unresolved[1] + WHICH_ONE_SECONDS:
            return None
        call = self._unresolved[0]
        return ToolCall(call.name, {**call.arguments, "label": label})

    def _set(self, arguments: Arguments, language: Language) -> ToolResult:
        seconds, label = int(arguments["seconds"]), " ".join(arguments.get("label", "").split())
        if not 1 <= seconds <= limits.TIMER_SECONDS:
            return _out_of_range(language)
        with self._countdowns.lock:
            if len(self._countdowns.timers) >= limits.TIMERS:
                return failed(tr_in(language, "timers.too_many", count=limits.TIMERS), final=True)
            self._countdowns.add(seconds, label, language)
        return done(_words_for_set({"seconds": seconds, "label": label}, language))

    def _list(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._countdowns.lock:
            timers = self._called(arguments.get("label", ""))
            if not self._countdowns.timers:
                return done(tr_in(language, "timers.none"))
            if not timers:
                return self._not_one(timers, ToolCall("list_timers", arguments), language)
            lines = [self._status(t, language) for t in sorted(timers, key=self._countdowns.left)]
        if len(lines) == 1:
            return done(lines[0])
        count = tr_in(language, "timers.count", count=len(lines))
        return ToolResult(
            True, " ".join([count, *lines]), " ".join([count, *lines[:SPOKEN_TIMERS]])
        )

    def _cancel(self, arguments: Arguments, language: Language) -> ToolResult:
        label = arguments.get("label", "")
        with self._countdowns.lock:
            timers = self._called(label)
            if not arguments.get("all"):
                timers = [timer for timer in timers if timer.ring][:1] or timers
            if not timers or (len(timers) > 1 and not arguments.get("all")):
                return self._not_one(timers, ToolCall("cancel_timer", arguments), language)
            for timer in timers:
                self._countdowns.cancel(timer)
        if len(timers) > 1:
            return done(tr_in(language, "timers.cancelled_many", count=len(timers)))
        return done(tr_in(language, "timers.cancelled", timer=timers[0].name(language)))

    def _words_for_cancel(self, _: Arguments, language: Language) -> str:
        with self._countdowns.lock:
            names = [timer.name(language) for timer in self._countdowns.timers.values()]
        return tr_in(language, "timers.cancelled", timer=names[0]) if len(names) == 1 else ""

    def _change(self, arguments: Arguments, language: Language) -> ToolResult:
        change = arguments["change"]
        sign = {"add": 1, "subtract": -1}.get(change, 0)
        if sign and "seconds" not in arguments:
            return failed(tr_in(language, "timers.by_how_much"))
        with self._countdowns.lock:
            timers = self._called(arguments.get("label", ""))
            if not sign:
                fitting = [t for t in timers if (t.paused_with is None) == (change == "pause")]
                timers = fitting or timers
            if len(timers) != 1:
                return self._not_one(timers, ToolCall("change_timer", arguments), language)
            [timer] = timers
            left = math.ceil(max(self._countdowns.left(timer), 0))
            left += sign * int(arguments.get("seconds", 0))
            if not 1 <= left <= limits.TIMER_SECONDS:
                return _out_of_range(language)
            paused = timer.paused_with is not None if sign else change == "pause"
            self._countdowns.wind(timer, left, paused)
            return done(tr_in(language, "timers.changed", status=self._status(timer, language)))

    def _called(self, label: str) -> list[Timer]:
        timers, self._unresolved = list(self._countdowns.timers.values()), None
        if not label.strip():
            return timers
        if (place := PLACES.get(folded(label))) is not None:
            return [t for t in timers if folded(t.label) == folded(label)] or timers[place:][:1]
        by_length = [timer for timer in timers if label in _lengths(timer)]
        return by_length or named(label, timers, lambda timer: timer.label)

    def _not_one(self, candidates: list[Timer], call: ToolCall, language: Language) -> ToolResult:
        timers = candidates or list(self._countdowns.timers.values())
        if not timers:
            return failed(tr_in(language, "timers.none"))
        self._unresolved = call, time.monotonic()
        names = listed([timer.name(language) for timer in timers[:SPOKEN_TIMERS]], language)
        if candidates:
            return failed(tr_in(language, "timers.which", timers=names))
        return failed(tr_in(language, "timers.unknown", timers=names))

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
