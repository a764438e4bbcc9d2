"""The timer tools: what is asked of a timer, and what is said back."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sonia_tui.config import limits
from sonia_tui.config.languages import LANGUAGES, Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.timers import lengths
from sonia_tui.tools.abilities.timers.reader import TimerReader
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult, Trait
from sonia_tui.tools.defining import (
    FLAG,
    LABEL,
    NAMES,
    done,
    failed,
    listed,
    marked,
    read_tool,
    tool,
)
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.names import is_part_of
from sonia_tui.tools.reading.said import Phrase, after_opening
from sonia_tui.tools.reading.saying import spoken_duration
from sonia_tui.tools.reading.sentences import calls_in, first_call, follow_up_in, kept, names_in
from sonia_tui.tools.reading.wording import patterns_of
from sonia_tui.tools.schedule.changing import changing
from sonia_tui.tools.schedule.entries import Timer
from sonia_tui.tools.schedule.picking import Picker
from sonia_tui.tools.schedule.ringing import cancel_or_silence, to_cancel
from sonia_tui.tools.schedule.wording import name_of, step_words
from sonia_tui.tools.understanding.talk.patterns import content_words
from sonia_tui.tools.words import words_of

SPOKEN_TIMERS = 5


class Timers(ToolProvider):
    """Its tools also reach an alarm or reminder that was set for after a while."""

    tier = Tier.ESSENTIAL
    priority = 1
    request_kind = "timer"
    returns_own_words = True
    reader_class = TimerReader

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._scheduler, self._topic = context.scheduler, context.topic
        self._picker = Picker(lambda label, timers: [t for t in timers if label in _lengths(t)])

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        follows = self._topic.is_about(self)
        calls = first_call("timers", words, language, follows, **self._wildcards())
        if calls and calls[0].name == "set_timer" and self._scheduler.timers:
            # "Make the timer 7 minutes" is about the one that runs.
            others = calls_in("timers", words, language, **self._wildcards())
            calls = [call for call in others if call.name == "change_timer"][:1] or calls
        if calls and calls[0].name == "pomodoro":
            return [lengths.pomodoro(calls[0].arguments.get("rounds", 1), language)]
        if calls and calls[0].name != "which_timer":
            return calls
        question = self._topic.question_of(self)  # the call that "Which one?" was asked about
        if calls:
            return [question.having(label=calls[0].arguments["label"])] if question else []
        if not question:
            return lengths.several_in(words, language)
        names = names_in(words, language)
        with self._scheduler.lock:
            known = [name for name in names if self._picker.pick(name, self._timers())[0]]
        return [question.having(label=name) for name in known[:1]]

    def follow_up(self, words: str, language: Language, earlier: ToolCall) -> Sequence[ToolCall]:
        for call in follow_up_in("timers", words, language, **self._wildcards()):
            given = dict(call.arguments)
            is_more = earlier.arguments and after_opening(words, language, "more") is not None
            if given.pop("needs_and", False) and not is_more:
                return []
            if given.pop("needs_latest", False) and not earlier.arguments:
                return []
            if call.name == "set_timer" and "seconds" not in given:  # "the same again"
                if earlier.name != "set_timer" or not earlier.arguments:
                    return []
                given["seconds"] = earlier.arguments["seconds"]
            return [ToolCall(call.name, given)]
        return []

    def last_resort(self, words: str, language: Language) -> Sequence[ToolCall]:
        """As in "how long on the pasta", while a timer has that name."""
        [asking], [timing] = (patterns_of(self.name, language, x) for x in ("time_left", "timing"))
        if not asking.search(" ".join(words_of(words))):
            return []
        named = Counter(word for word in content_words(words, language) if not timing.search(word))
        with self._scheduler.lock:
            labels = [timer.label for timer in self._timers()]
        fitting = [label for label in labels if named and named <= Counter(words_of(label))]
        return [ToolCall("list_timers", {"label": label}) for label in fitting[:1]]

    def forget(self) -> None:
        self._picker.forget()

    def tools(self) -> list[Tool]:
        seconds, scheduler = {"type": "integer"}, self._scheduler
        which = {**LABEL, "description": "label, length ('5 minutes'), 'first', 'last' or 'both'"}
        likely = {"set_timer": _words_for_set, "cancel_timer": self._words_for_cancel}
        start = tool(
            "set_timer", "Start a timer that rings after this many seconds.",
            changing(scheduler, lambda step, language: self._set([step], language)), ["seconds"],
            seconds=seconds, label=LABEL,
        )  # fmt: skip
        sequence = tool(
            lengths.SEQUENCE, "Start timers that run one after another.",
            changing(scheduler, lambda given, language: self._set(given["steps"], language)),
            ["steps"], steps={"type": "array", "items": start.spec.parameters, "minItems": 1},
        )  # fmt: skip
        show = read_tool("list_timers", "The time left on timers.", self._list, label=which)
        cancel = tool(
            "cancel_timer", "Cancel one timer, or all but those to keep.",
            changing(scheduler, self._cancel), label=which, all=FLAG, keep=NAMES,
        )  # fmt: skip
        change = tool(
            "change_timer", "Pause, resume or restart a timer, or add or subtract seconds.",
            changing(scheduler, self._change), ["change"],
            change={"enum": ["pause", "resume", "add", "subtract", "restart"]},
            seconds={**seconds, "minimum": 1}, label=which,
        )  # fmt: skip
        rename = tool(
            "change_timer_label", "Rename a timer.", changing(scheduler, self._rename),
            ["new_label"], label=which, new_label=LABEL,
        )  # fmt: skip
        tools = [start, show, marked(cancel, Trait.ENDS_A_RING), change]
        tools += [replace(t, offered=False) for t in (marked(sequence, Trait.UNSPLIT), rename)]
        return [replace(each, foretell=likely.get(each.spec.name)) for each in tools]

    def cancel(self, id: str) -> str | None:
        """What to tell the user, in the language that set the timer. None if there is none."""
        with self._scheduler.lock:
            if not (timer := self._scheduler.timers.get(id)):
                return None
            return cancel_or_silence(self._scheduler, timer, timer.language)

    def _wildcards(self) -> dict[str, slots.Reader]:
        def running(phrase: Phrase) -> slots.Filled:
            named = slots.label(phrase) or {}
            with self._scheduler.lock:
                labels = [timer.label for timer in self._timers() if timer.kind == "timer"]
            fits = named and any(is_part_of(named["label"], x, phrase.language) for x in labels)
            return named if fits else None

        def new_label(phrase: Phrase) -> slots.Filled:
            return {"new_label": named["label"]} if (named := slots.label(phrase)) else None

        own = (lengths.minutes, lengths.named_length, lengths.rounds, kept, running, new_label)
        return {reader.__name__: reader for reader in own}

    def _set(self, steps: Sequence[Arguments], language: Language) -> ToolResult:
        (seconds, label), *later = chain = [
            (int(step["seconds"]), " ".join(step.get("label", "").split())) for step in steps
        ]
        if not all(1 <= length <= limits.TIMER_SECONDS for length, _ in chain):
            return _out_of_range(language)
        if sum(timer.kind == "timer" for timer in self._timers()) >= limits.TIMERS:
            return failed(tr_in(language, "timers.too_many", count=limits.TIMERS), final=True)
        timer = self._scheduler.add(seconds, label, language)
        timer.then = tuple(later)
        self._picker.touched([timer])
        words = _words_for_set({"seconds": seconds, "label": label}, language)
        if later:
            following = listed([step_words(*step, language) for step in later], language)
            words += f" {tr_in(language, 'timers.then', steps=following)}"
        return done(words)

    def _list(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._scheduler.lock:
            timers, _ = self._picker.pick(arguments.get("label", ""), self._timers())
            if not self._timers():
                return done(tr_in(language, "timers.none"))
            if not timers:
                return self._not_one(timers, ToolCall("list_timers", arguments), language)
            timers.sort(key=self._scheduler.left)
            lines = [self._status(timer, language) for timer in timers]
            if len(lines) == 1:
                self._picker.touched(timers)
                return done(lines[0])
            self._picker.read_out(timers[:SPOKEN_TIMERS])
        count = tr_in(language, "timers.count", count=len(lines))
        spoken = " ".join([count, *lines[:SPOKEN_TIMERS]])
        return ToolResult(True, " ".join([count, *lines]), spoken)

    def _cancel(self, arguments: Arguments, language: Language) -> ToolResult:
        label, scheduler = arguments.get("label", ""), self._scheduler
        meant = to_cancel(scheduler, self._picker, self._meant(label), arguments, language)
        if isinstance(meant, ToolResult):
            return meant
        timers, is_group = meant
        if not timers or (len(timers) > 1 and not is_group):
            return self._not_one(timers, ToolCall("cancel_timer", arguments), language)
        self._picker.touched(timers)
        if any(self._picker.only_resembles(label, timer) for timer in timers):
            self._topic.propose(self, ToolCall("cancel_timer", {"label": "it", "all": True}))
            names = listed([name_of(timer, language) for timer in timers], language)
            return failed(tr_in(language, "asking.resembles", said=label, name=names))
        words = [cancel_or_silence(scheduler, timer, language) for timer in timers]
        many = tr_in(language, "timers.cancelled_many", count=len(timers))
        return done(many if len(timers) > 1 else words[0])

    def _words_for_cancel(self, _: Arguments, language: Language) -> str:
        with self._scheduler.lock:
            names = [name_of(timer, language) for timer in self._timers()]
        return tr_in(language, "schedule.cancelled", timer=names[0]) if len(names) == 1 else ""

    def _change(self, arguments: Arguments, language: Language) -> ToolResult:
        change, label, scheduler = arguments["change"], arguments.get("label", ""), self._scheduler
        sign = {"add": 1, "subtract": -1}.get(change, 0)
        if sign and "seconds" not in arguments:
            return failed(tr_in(language, "timers.by_how_much"))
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
        return self._changed(timers, language)

    def _rename(self, arguments: Arguments, language: Language) -> ToolResult:
        timers, _ = self._meant(arguments.get("label", ""))
        if len(timers) != 1:
            return self._not_one(timers, ToolCall("change_timer_label", arguments), language)
        self._scheduler.rename(timers[0], " ".join(arguments["new_label"].split()))
        return self._changed(timers, language)

    def _changed(self, timers: Sequence[Timer], language: Language) -> ToolResult:
        self._picker.touched(timers)
        status = " ".join(self._status(timer, language) for timer in timers[:SPOKEN_TIMERS])
        return done(tr_in(language, "timers.changed", status=status))

    def _timers(self) -> list[Timer]:
        return [timer for timer in self._scheduler.timers.values() if timer.rule is None]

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
        names = [name_of(timer, language) for timer in timers]
        for at, timer in enumerate(timers):  # two tea timers differ only in their time
            if sum(name_of(each, language) == name_of(timer, language) for each in timers) > 1:
                left = spoken_duration(max(math.ceil(self._scheduler.left(timer)), 0), language)
                names[at] = tr_in(language, "timers.with_left", timer=names[at], left=left)
        key = "timers.which" if candidates else "timers.unknown"
        return failed(tr_in(language, key, timers=listed(names, language)))

    def _status(self, timer: Timer, language: Language) -> str:
        seconds, name = math.ceil(self._scheduler.left(timer)), name_of(timer, language)
        if seconds <= 0:
            return tr_in(language, "schedule.timer_ring", timer=name)
        left = spoken_duration(seconds if seconds < 3600 else round(seconds / 60) * 60, language)
        key = "timers.left" if timer.paused_with is None else "timers.left_paused"
        return tr_in(language, key, left=left, timer=name)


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
