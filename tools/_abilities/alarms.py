"""Alarms and reminders: setting, listing, moving and cancelling them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools._abilities.alarm_requests import (
    late_label,
    mentions,
    other_requests,
    requests_to_set,
)
from sonia_tui.tools._abilities.rings import cancel_or_silence, next_ring, ringing_first
from sonia_tui.tools._house import Ability, names_in
from sonia_tui.tools.builtin.clock import spoken_duration
from sonia_tui.tools.builtin.defining import (
    LABEL,
    acting,
    both_ends,
    done,
    failed,
    listed,
    reading,
    tool,
)
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolCall, ToolResult, Turn
from sonia_tui.tools.provider import ProviderContext
from sonia_tui.tools.reading.moments import days_of, whens_of
from sonia_tui.tools.reading.said import read
from sonia_tui.tools.reading.saying import day_and_time
from sonia_tui.tools.reading.when import Clock, When
from sonia_tui.tools.schedule.entries import Kind, Timer, local_time
from sonia_tui.tools.schedule.picking import Picker, is_described
from sonia_tui.tools.schedule.planning import Leaning, NoTime, Unplanned, moved, planned, shifted
from sonia_tui.tools.schedule.rules import Rule
from sonia_tui.tools.schedule.wording import repeat_words

SPOKEN = 5
MOST_AT_ONCE = 20
LONGEST_WORDS = 45  # the time of matching grows with the square of this
_LONGEST_SECONDS = limits.ALARM_YEARS * 365 * 86_400
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?")
_THEIR_REMINDERS = "create_reminder"  # of the user's own MCP server


class Alarms(Ability):
    name = "alarms"
    _rank = 98

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._scheduler = self.house.scheduler
        self._picker = Picker(self._due_then)

    def tools(self) -> list[Tool]:
        when = {**LABEL, "description": "the user's words, such as 'every weekday at 7'"}
        which = {**LABEL, "description": "its label or time, 'first' or 'last'"}
        about: dict[str, Any] = {"label": which, "kind": {"enum": ["alarm", "reminder"]}}
        seconds = {"type": "integer", "minimum": -limits.TIMER_SECONDS}
        seconds["maximum"] = limits.TIMER_SECONDS
        set_alarm, set_reminder = (
            partial(self._prepare, "alarm"),
            partial(self._prepare, "reminder"),
        )
        remind = tool(
            "set_reminder", "Set a spoken reminder.", set_reminder, when=when, label=LABEL
        )
        change, cancel = acting(self._change, writes=True), acting(self._cancel, writes=True)
        return [
            tool("set_alarm", "Set an alarm.", set_alarm, when=when, label=LABEL),
            replace(remind, offered=not self._has_their_server()),
            reading(tool("list_alarms", "List alarms and reminders.", acting(self._list), **about)),
            tool(
                "change_alarm",
                "Move or rename an alarm or reminder.",
                change,
                when=LABEL,
                new_label=LABEL,
                seconds=seconds,
                **about,
            ),
            tool(
                "cancel_alarm",
                "Cancel an alarm or reminder.",
                cancel,
                all={"type": "boolean"},
                **about,
            ),
        ]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        question, follows = self.house.topic.question_of(self), self.house.topic.is_about(self)
        if question and (answer := self._answered(question, words, language)):
            return answer
        if len(words.split()) > LONGEST_WORDS or not (
            follows or mentions(words, language, "needed")
        ):
            return []
        calls = other_requests(words, language, self._today(), follows)
        calls = calls or requests_to_set(words, language, self._today())
        return [] if calls and self._is_for_their_server(calls[0], language) else calls

    def kind(self, call: ToolCall) -> str:
        return "reminder" if call.name == "set_reminder" else call.arguments.get("kind", "alarm")

    def _serves(self, call: ToolCall, language: Language) -> bool:
        return not self._is_for_their_server(call, language)

    def forget(self) -> None:
        self._picker.forget()

    def _is_for_their_server(self, call: ToolCall, language: Language) -> bool:
        """One who has set up a server for reminders wants them there, but for "in 10 minutes"."""
        is_reminder = call.name == "set_reminder" or call.arguments.get("kind") == "reminder"
        if not is_reminder or not self._has_their_server():
            return False
        whens = whens_of(call.arguments.get("when", ""), language, self._today())
        return not any(when.seconds for when in whens)

    def _has_their_server(self) -> bool:
        return any(tool.spec.name == _THEIR_REMINDERS for tool in self.house.providers.theirs())

    def _answered(self, question: ToolCall, words: str, language: Language) -> list[ToolCall]:
        arguments, said = dict(question.arguments), read(words, language)
        wanted = arguments.pop("wanted")
        if not said or not said.plain:
            return []
        text = said.text[said.plain[0].start : said.plain[-1].end]
        if wanted == "when" and whens_of(text, language, self._today()):
            both = f"{arguments.get('when', '')} {text}".strip()
            fits = len(whens_of(both, language, self._today())) == 1
            return [ToolCall(question.name, {**arguments, "when": both if fits else text})]
        if wanted == "label" and (label := late_label(words, language, self._today())):
            return [ToolCall(question.name, {**arguments, "new_label": label})]
        if wanted == "which":
            names = names_in(words, language)
            with self._scheduler.lock:
                entries = self._entries(arguments)
                found = [name for name in names if self._picker.pick(name, entries)[0]]
            return [ToolCall(question.name, {**arguments, "label": name}) for name in found[:1]]
        return []

    def _prepare(self, kind: Kind, arguments: Arguments, turn: Turn) -> Action:
        words = " ".join([turn.words, *turn.earlier_words[-1:]])
        wakes = kind == "alarm" and mentions(words, turn.language, "waking")
        leaning = Leaning(wakes, is_errand=kind == "reminder")
        return Action(lambda: self._set(kind, arguments, leaning, turn.language), writes=True)

    def _set(
        self, kind: Kind, arguments: Arguments, leaning: Leaning, language: Language
    ) -> ToolResult:
        scheduler, call = self._scheduler, ToolCall(f"set_{kind}", arguments)
        label, now = " ".join(arguments.get("label", "").split()), scheduler.clocks.wall()
        if not (whens := self._whens(arguments.get("when", ""), language)):
            return self._ask_when(call, language)
        try:
            plans = list(dict.fromkeys(_length(w) or planned(w, now, leaning) for w in whens))
        except NoTime:
            return self._ask(call, "when", tr_in(language, "alarms.what_time"))
        except Unplanned as reason:
            return failed(tr_in(language, reason.args[0], years=limits.ALARM_YEARS))
        with scheduler.lock:
            if len(plans) > MOST_AT_ONCE or len(self._entries({})) + len(plans) > limits.ALARMS:
                words = tr_in(language, "alarms.too_many", count=limits.ALARMS, once=MOST_AT_ONCE)
                return failed(words, final=True)
            added = [
                scheduler.add_rule(plan, label, language, kind)
                if isinstance(plan, Rule)
                else scheduler.add(plan, label, language, kind)
                for plan in plans
            ]
            self._picker.read_out(added)
            self._picker.touched(added)
            words = self._set_words(added, language)
        if kind == "reminder" and not label and len(added) == 1:
            self.house.topic.turn_to(
                self, ToolCall("change_alarm", {"label": added[0].id, "wanted": "label"})
            )
        if not self.context.settings.chat_persist:
            words += f" {tr_in(language, 'toolbox.until_you_quit')}"
        return done(scheduler.saved(words, language))

    def _list(self, arguments: Arguments, language: Language) -> ToolResult:
        kind, label = arguments.get("kind", "entry"), arguments.get("label", "")
        with self._scheduler.lock:
            found = self._picker.pick(label, self._entries(arguments))[0]
            if not found:
                key = "alarms.none_such" if self._entries(arguments) else f"alarms.no_{kind}"
                return done(tr_in(language, key))
            found.sort(key=self._scheduler.left)
            self._picker.read_out(found[:SPOKEN])
            lines = [self._described(timer, language) for timer in found]
        amount = "one" if len(found) == 1 else "many"
        count = tr_in(language, f"alarms.{amount}_{kind}", count=len(found))
        if len(found) > SPOKEN:
            count += f" {tr_in(language, 'alarms.the_next', count=SPOKEN)}"
        text = both_ends(" ".join([count, *lines]), language)
        return ToolResult(True, text, " ".join([count, *lines[:SPOKEN]]))

    def _cancel(self, arguments: Arguments, language: Language) -> ToolResult:
        scheduler, label = self._scheduler, arguments.get("label", "")
        with scheduler.lock:
            found, is_group = self._picker.pick(label, self._entries(arguments))
            if not (is_group := is_group or bool(arguments.get("all"))):
                if isinstance(
                    meant := ringing_first(scheduler, found, label, language), ToolResult
                ):
                    return meant
                found = meant
            if not found or (len(found) > 1 and not is_group):
                return self._not_one(found, ToolCall("cancel_alarm", arguments), language)
            self._picker.touched(found)
            whens = [when for when in self._whens(label, language) if not when.repeat]
            days = {day for when in whens for day in days_of(when, self._today())}
            repeating = [timer for timer in found if timer.repeats and days]
            words = [self._skip(timer, days, language) for timer in repeating][:SPOKEN]
            if ending := [timer for timer in found if timer not in repeating]:
                words.insert(0, self._end(ending, is_group, language))
        return done(scheduler.saved(" ".join(words), language))

    def _end(self, timers: Sequence[Timer], is_group: bool, language: Language) -> str:
        if not is_group:
            return cancel_or_silence(self._scheduler, timers[0], language)
        names = [timer.name(language) for timer in timers]
        for timer in timers:
            self._scheduler.cancel(timer)
        if len(timers) > SPOKEN:
            return tr_in(language, "alarms.cancelled_many", count=len(timers))
        return tr_in(language, "timers.cancelled", timer=listed(names, language))

    def _skip(self, timer: Timer, days: set[date], language: Language) -> str:
        """Cancelling "tomorrow's alarm" must not cost every other day's."""
        name = timer.name(language)
        if self._due(timer).date() not in days:
            return tr_in(language, "alarms.only_the_next", name=name)
        self._scheduler.advance(timer)
        following = next_ring(self._scheduler, timer, language)
        return f"{tr_in(language, 'alarms.skipped', name=name)} {following}"

    def _change(self, arguments: Arguments, language: Language) -> ToolResult:
        scheduler, call = self._scheduler, ToolCall("change_alarm", arguments)
        whens = self._whens(arguments.get("when", ""), language)
        with scheduler.lock:
            found, _ = self._picker.pick(arguments.get("label", ""), self._entries(arguments))
            found = [timer for timer in found if timer.kind != "timer"]
            if len(found) != 1:
                return self._not_one(found, call, language)
            to = whens[0] if len(whens) == 1 else int(arguments.get("seconds", 0))
            label = " ".join(arguments.get("new_label", "").split())
            if not to and (not label or arguments.get("when")):
                return self._ask_when(call, language)
            try:
                if to:
                    self._move(found[0], to)
            except NoTime:
                return self._ask(call, "when", tr_in(language, "alarms.what_time"))
            except Unplanned as reason:
                return failed(tr_in(language, reason.args[0], years=limits.ALARM_YEARS))
            self._picker.touched(found)
            words = tr_in(language, "alarms.moved", when=self._due_words(found[0], language))
            if label:
                scheduler.rename(found[0], label)
                words = self._set_words(found, language)
        return done(scheduler.saved(words, language))

    def _move(self, timer: Timer, to: When | int) -> None:
        scheduler, now = self._scheduler, self._scheduler.clocks.wall()
        rule = timer.rule or Rule(datetime.min)
        due = timer.next or rule.local(round(scheduler.due_at(timer)))
        if isinstance(to, int):
            rule = shifted(rule, due, timedelta(seconds=to))
            if not rule.unit and rule.timestamp(rule.first, now) <= now:
                raise Unplanned("alarms.past")
        elif length := _length(to):
            rule = Rule(Rule(datetime.min).local(round(now + length)))
        else:
            rule = moved(to, rule, due, now)
        scheduler.move(timer, rule)

    def _entries(self, arguments: Arguments) -> list[Timer]:
        """People say "alarm" for a timer too, when it rings or is all that they have."""
        entries = list(self._scheduler.timers.values())
        ours = [timer for timer in entries if timer.kind != "timer"]
        of_kind = [timer for timer in ours if timer.kind == arguments.get("kind", timer.kind)]
        if of_kind or arguments.get("all") or "kind" not in arguments:
            return of_kind
        return [t for t in entries if t.ring or (t.kind, arguments["kind"]) == ("timer", "alarm")]

    def _whens(self, text: str, language: Language) -> list[When]:
        if _ISO.fullmatch(text.strip()):
            with suppress(ValueError, OverflowError):
                given = datetime.fromisoformat(text.strip())
                at = given.astimezone() if given.tzinfo else given
                return [When(Clock(at.hour, at.minute, is_literal=True), days=(at.date(),))]
        return whens_of(text, language, self._today())

    def _due_then(self, label: str, timers: Sequence[Timer]) -> list[Timer]:
        whens = whens_of(label, timers[0].language if timers else DEFAULT_LANGUAGE, self._today())
        return [
            timer
            for timer in timers
            if any(is_described(timer, when, self._due(timer), self._today()) for when in whens)
        ]

    def _due(self, timer: Timer) -> datetime:
        return datetime.fromtimestamp(round(self._scheduler.due_at(timer)))

    def _not_one(self, found: list[Timer], call: ToolCall, language: Language) -> ToolResult:
        timers = sorted(found or self._entries(call.arguments), key=self._scheduler.left)[:SPOKEN]
        if not timers:
            return failed(tr_in(language, f"alarms.no_{call.arguments.get('kind', 'entry')}"))
        self._picker.read_out(timers)
        names = "; ".join(self._described(timer, language).rstrip(".") for timer in timers)
        key = "timers.which" if found else "timers.unknown"
        return self._ask(call, "which", tr_in(language, key, timers=names))

    def _ask_when(self, call: ToolCall, language: Language) -> ToolResult:
        key = "alarms.unread_time" if call.arguments.get("when") else "alarms.when"
        known = {name: value for name, value in call.arguments.items() if name != "when"}
        return self._ask(replace(call, arguments=known), "when", tr_in(language, key))

    def _ask(self, call: ToolCall, wanted: str, question: str) -> ToolResult:
        self.house.topic.turn_to(
            self, replace(call, arguments={**call.arguments, "wanted": wanted})
        )
        return failed(question)

    def _set_words(self, timers: Sequence[Timer], language: Language) -> str:
        times = listed([self._due_words(timer, language) for timer in timers], language)
        words = tr_in(language, f"alarms.{timers[0].kind}_set", when=times)
        return f"{words}: {timers[0].label}." if timers[0].label else f"{words}."

    def _described(self, timer: Timer, language: Language) -> str:
        what = timer.label or tr_in(language, f"plain.{timer.kind}")
        return f"{what[0].upper()}{what[1:]}, {self._due_words(timer, language)}."

    def _due_words(self, timer: Timer, language: Language) -> str:
        scheduler, rule = self._scheduler, timer.rule
        moment = day_and_time(self._due(timer), local_time(scheduler.clocks), language)
        if rule and rule.unit and not timer.snoozed:
            is_plain = rule.step == 1 and rule.unit in ("day", "week") and not rule.zone
            first = "" if is_plain else tr_in(language, "alarms.starting", when=moment)
            return repeat_words(rule, language) + first
        if rule or timer.paused_with is not None:
            return moment
        left = max(round(scheduler.left(timer)), 0)
        words = tr_in(language, "alarms.after", length=spoken_duration(left, language))
        return words if left < 3600 else f"{words}, {moment}"

    def _today(self) -> date:
        return local_time(self._scheduler.clocks).date()


def _length(when: When) -> int | None:
    if when.seconds is None or when.repeat:
        return None
    if not 1 <= when.seconds <= _LONGEST_SECONDS:
        raise Unplanned("alarms.too_far" if when.seconds else "alarms.past")
    return when.seconds
