"""Alarms and reminders: setting, listing, moving and cancelling them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.alarms import moving
from sonia_tui.tools.abilities.alarms.reader import AlarmReader
from sonia_tui.tools.abilities.alarms.requests import (
    follow_ups,
    late_label,
    mentions,
    one_more,
    other_requests,
    requests_to_set,
    setting_table,
)
from sonia_tui.tools.abilities.alarms.wording import described, due_of, due_words, set_words
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolCall, ToolResult, Trait, Turn
from sonia_tui.tools.defining import (
    FLAG,
    LABEL,
    NAMES,
    both_ends,
    brief,
    done,
    failed,
    listed,
    marked,
    read_tool,
    tool,
)
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.reading.pieces import pieces_of, whens_of
from sonia_tui.tools.reading.said import read
from sonia_tui.tools.reading.saying import near_date
from sonia_tui.tools.reading.sentences import names_in
from sonia_tui.tools.reading.when import Clock, When
from sonia_tui.tools.schedule.changing import changing, next_ring
from sonia_tui.tools.schedule.entries import Kind, Timer
from sonia_tui.tools.schedule.picking import Picker, is_described
from sonia_tui.tools.schedule.planning import Leaning, NoTime, planned
from sonia_tui.tools.schedule.repeating import Unplanned
from sonia_tui.tools.schedule.ringing import cancel_or_silence, to_cancel
from sonia_tui.tools.schedule.rules import Rule
from sonia_tui.tools.schedule.wording import name_of

SPOKEN = 5
MOST_AT_ONCE = 20
LONGEST_WORDS = 45  # the time of matching grows with the square of this
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?")
_THEIR_REMINDERS = "create_reminder"  # of the user's own MCP server


class Alarms(ToolProvider):
    tier = Tier.EVERYDAY
    priority = 2
    returns_own_words = True
    reader_class = AlarmReader

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._scheduler = self.context.scheduler
        self._picker = Picker(self._due_then)

    def tools(self) -> list[Tool]:
        when = {**LABEL, "description": "the user's words, such as 'every weekday at 7'"}
        which = {**LABEL, "description": "its label or time, 'first' or 'last'"}
        about: dict[str, Any] = {"label": which, "kind": {"enum": ["alarm", "reminder"]}}
        seconds = {"type": "integer", "minimum": -limits.TIMER_SECONDS}
        seconds["maximum"] = limits.TIMER_SECONDS
        set_alarm, set_reminder = (partial(self._prepare, kind) for kind in ("alarm", "reminder"))
        setting: dict[str, Any] = {"when": when, "label": LABEL}
        remind = tool("set_reminder", "Set a spoken reminder.", set_reminder, **setting)
        alarm = tool("set_alarm", "Set an alarm.", set_alarm, **setting)
        change = tool(
            "change_alarm", "Move or rename an alarm or reminder.",
            changing(self._scheduler, self._change), when=LABEL, new_label=LABEL, seconds=seconds,
            **about,
        )  # fmt: skip
        cancel = tool(
            "cancel_alarm", "Cancel an alarm or reminder, or all but those to keep.",
            changing(self._scheduler, self._cancel), all=FLAG, keep=NAMES, **about,
        )  # fmt: skip
        remind = replace(remind, offered=not self._has_their_server(), traits=Trait.FREE_TEXT)
        return [
            *(replace(each, referents={"same_time": "when"}) for each in (alarm, remind)),
            read_tool("list_alarms", "List alarms and reminders.", self._list, **about),
            change,
            marked(cancel, Trait.ENDS_A_RING),
        ]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        question, follows = self.context.topic.question_of(self), self.context.topic.is_about(self)
        if question and (answer := self._answered(question, words, language)):
            return answer
        is_short = len(words.split()) <= LONGEST_WORDS
        if not is_short or not (follows or mentions(words, language, "needed")):
            return []
        calls = other_requests(words, language, self.context.today, follows)
        calls = calls or requests_to_set(words, language, self.context.today)
        return [] if calls and self._is_for_their_server(calls[0], language) else calls

    def follow_up(self, words: str, language: Language, earlier: ToolCall) -> Sequence[ToolCall]:
        if len(words.split()) > LONGEST_WORDS:
            return []
        today = self.context.today
        calls = follow_ups(words, language, today)
        if calls and "more_days" in calls[0].arguments:
            calls = self._with_more_days(calls[0], language)
        calls = calls or one_more(words, language, today, earlier)
        return [] if calls and self._is_for_their_server(calls[0], language) else calls

    def kind(self, call: ToolCall) -> str:
        return "reminder" if call.name == "set_reminder" else call.arguments.get("kind", "alarm")

    def keeps(self, call: ToolCall, language: Language) -> bool:
        return not self._is_for_their_server(call, language)

    def forget(self) -> None:
        self._picker.forget()

    def _is_for_their_server(self, call: ToolCall, language: Language) -> bool:
        """One who has set up a server for reminders wants them there, but for "in 10 minutes"."""
        is_reminder = call.name == "set_reminder" or call.arguments.get("kind") == "reminder"
        if not is_reminder or not self._has_their_server():
            return False
        whens = whens_of(call.arguments.get("when", ""), language, self.context.today)
        return not any(when.seconds for when in whens)

    def _with_more_days(self, call: ToolCall, language: Language) -> list[ToolCall]:
        """For "and Fridays too", if the alarm last spoken of rings every week."""
        with self._scheduler.lock:
            rules = [timer.rule for timer in self._picked("it", {})]
        if len(rules) != 1 or not rules[0] or (rules[0].unit, rules[0].step) != ("week", 1):
            return []
        days = sorted({*rules[0].weekdays, *call.arguments["more_days"]})
        names = language_data(language, "dates")["words"]["weekday"]
        said = [next(name for name, number in names.items() if number == day) for day in days]
        every = " ".join([setting_table(language)["words"]["every"], *said])
        return [ToolCall(call.name, {"label": "it", "when": every})]

    def _has_their_server(self) -> bool:
        return _THEIR_REMINDERS in (each.spec.name for each in self.context.providers.added_tools())

    def _answered(self, question: ToolCall, words: str, language: Language) -> list[ToolCall]:
        arguments, said = dict(question.arguments), read(words, language)
        wanted = arguments.pop("wanted")
        if not said or not said.plain:
            return []
        text = said.text[said.plain[0].start : said.plain[-1].end]
        if wanted == "when" and whens_of(text, language, self.context.today):
            both = f"{arguments.get('when', '')} {text}".strip()
            fits = len(whens_of(both, language, self.context.today)) == 1
            return [ToolCall(question.name, {**arguments, "when": both if fits else text})]
        if wanted == "label" and (label := late_label(words, language, self.context.today)):
            return [ToolCall(question.name, {**arguments, "new_label": label})]
        if wanted == "which":
            names = names_in(words, language)
            with self._scheduler.lock:
                found = [name for name in names if self._picked(name, arguments)]
            return [ToolCall(question.name, {**arguments, "label": name}) for name in found[:1]]
        return []

    def _prepare(self, kind: Kind, arguments: Arguments, turn: Turn) -> Action:
        words = " ".join([turn.words, *turn.earlier_words[-1:]])
        wakes = kind == "alarm" and mentions(words, turn.language, "waking")
        leaning = Leaning(wakes, is_reminder=kind == "reminder")
        return changing(self._scheduler, partial(self._set, kind, leaning))(arguments, turn)

    def _set(
        self, kind: Kind, leaning: Leaning, arguments: Arguments, language: Language
    ) -> ToolResult:
        scheduler, call = self._scheduler, ToolCall(f"set_{kind}", arguments)
        label, now = " ".join(arguments.get("label", "").split()), scheduler.clocks.wall()
        if not (whens := self._whens(arguments.get("when", ""), language)):
            return self._ask_when(call, language)
        try:
            today = self.context.today
            each = (moving.length_of(when, today) or planned(when, now, leaning) for when in whens)
            plans = list(dict.fromkeys(each))
        except (NoTime, Unplanned) as reason:
            return self._refuse(call, reason, language)
        if len(plans) > MOST_AT_ONCE or len(self._entries({})) + len(plans) > limits.ALARMS:
            words = tr_in(language, "alarms.too_many", count=limits.ALARMS, once=MOST_AT_ONCE)
            return failed(words, final=True)
        added = [
            scheduler.add_rule(plan, label, language, kind)
            if isinstance(plan, Rule)
            else scheduler.add(plan, label, language, kind)
            for plan in plans
        ]
        self._picker.read_out(added if len(added) > 1 else [])  # one alone is no "first"
        self._picker.touched(added)
        words = set_words(scheduler, added, language)
        if kind == "reminder" and not label and len(added) == 1:
            naming = ToolCall("change_alarm", {"label": added[0].id, "wanted": "label"})
            self.context.topic.turn_to(self, naming)
        if not self.context.settings.chat_persist:
            words += f" {tr_in(language, 'toolbox.until_you_quit')}"
        return done(words)

    def _list(self, arguments: Arguments, language: Language) -> ToolResult:
        kind, label = arguments.get("kind", "entry"), arguments.get("label", "")
        with self._scheduler.lock:
            found = self._picked(label, arguments)
            if not found:
                key = "alarms.none_such" if self._entries(arguments) else f"alarms.no_{kind}"
                return done(tr_in(language, key))
            found.sort(key=self._scheduler.left)
            self._picker.read_out(found[:SPOKEN])
            lines = [described(self._scheduler, timer, language) for timer in found]
        amount = "one" if len(found) == 1 else "many"
        count = tr_in(language, f"alarms.{amount}_{kind}", count=len(found))
        if len(found) > SPOKEN:
            count += f" {tr_in(language, 'alarms.the_next', count=SPOKEN)}"
        if len(found) == 1 and found[0].rule and found[0].rule.unit in ("day", "week"):
            lines.append(next_ring(self._scheduler, found[0], language))
        text = both_ends(" ".join([count, *lines]), language)
        return ToolResult(True, text, " ".join([count, *lines[:SPOKEN]]))

    def _cancel(self, arguments: Arguments, language: Language) -> ToolResult:
        scheduler, label = self._scheduler, arguments.get("label", "")
        picked = self._picker.pick(label, self._entries(arguments))
        meant = to_cancel(scheduler, self._picker, picked, arguments, language)
        if isinstance(meant, ToolResult):
            return meant
        found, is_group = meant
        if not found or (len(found) > 1 and not is_group):
            return self._not_one(found, ToolCall("cancel_alarm", arguments), language)
        self._picker.touched(found)
        if any(self._picker.only_resembles(label, timer) for timer in found):
            again = {**arguments, "label": "it", "all": len(found) > 1}
            self.context.topic.propose(self, ToolCall("cancel_alarm", again))
            names = listed([name_of(timer, language) for timer in found[:SPOKEN]], language)
            return failed(tr_in(language, "asking.resembles", said=label, name=names))
        days = self._days_named(label, language)
        repeating = [timer for timer in found if timer.repeats and days]
        words = [self._skip(timer, days, language) for timer in repeating][:SPOKEN]
        if ending := [timer for timer in found if timer not in repeating]:
            words.insert(0, self._end(ending, is_group, language))
        return done(" ".join(words))

    def _end(self, timers: Sequence[Timer], is_group: bool, language: Language) -> str:
        if not is_group:
            return cancel_or_silence(self._scheduler, timers[0], language)
        names = [name_of(timer, language) for timer in timers]
        for timer in timers:
            self._scheduler.cancel(timer)
        if len(timers) > SPOKEN:
            return tr_in(language, "alarms.cancelled_many", count=len(timers))
        return tr_in(language, "schedule.cancelled", timer=listed(names, language))

    def _days_named(self, label: str, language: Language) -> list[date]:
        return moving.days_named(self._whens(label, language), self.context.today)

    def _skip(self, timer: Timer, days: Sequence[date], language: Language) -> str:
        """Cancelling "tomorrow's alarm" must not cost every other day's."""
        name, today = name_of(timer, language), self.context.today
        if timer.rule and timer.rule.unit == "second":
            return tr_in(language, "alarms.cannot_skip", name=name)
        skipped = moving.leave_out(self._scheduler, timer, days)
        dates = listed([near_date(day, today, language) for day in skipped or days], language)
        words = tr_in(language, "alarms.skipped", name=name, days=dates)
        is_over = timer.id not in self._scheduler.timers
        return words if is_over else f"{words} {next_ring(self._scheduler, timer, language)}"

    def _change(self, arguments: Arguments, language: Language) -> ToolResult:
        scheduler, call = self._scheduler, ToolCall("change_alarm", arguments)
        whens, label = self._whens(arguments.get("when", ""), language), arguments.get("label", "")
        found = [timer for timer in self._picked(label, arguments) if timer.kind != "timer"]
        if len(found) != 1:
            return self._not_one(found, call, language)
        [timer], to = found, whens[0] if len(whens) == 1 else int(arguments.get("seconds", 0))
        new_label = " ".join(arguments.get("new_label", "").split())
        if not to and (not new_label or arguments.get("when")):
            return self._ask_when(call, language)
        # "Monday's alarm" is one ring of a weekday alarm, and all of one that is for Mondays.
        rule = timer.rule
        rings_more = rule and rule.unit in ("day", "week") and len(rule.weekdays) != 1
        days = self._days_named(label, language) if to and rings_more else []
        try:
            if days:
                timer = moving.move_once(scheduler, timer, days, to)
            elif to:
                moving.move(scheduler, timer, to)
        except (NoTime, Unplanned) as reason:
            return self._refuse(call, reason, language)
        self._picker.touched([timer])
        if new_label:
            scheduler.rename(timer, new_label)
            return done(set_words(scheduler, [timer], language))
        key = "alarms.moved_once" if days else "alarms.moved"
        return done(tr_in(language, key, when=due_words(scheduler, timer, language)))

    def _picked(self, label: str, arguments: Arguments) -> list[Timer]:
        return self._picker.pick(label, self._entries(arguments))[0]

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
        return whens_of(text, language, self.context.today)

    def _due_then(self, label: str, timers: Sequence[Timer]) -> list[Timer]:
        today = self.context.today
        whens = whens_of(label, timers[0].language if timers else DEFAULT_LANGUAGE, today)
        dues = ((timer, due_of(self._scheduler, timer)) for timer in timers)
        return [t for t, due in dues if any(is_described(t, when, due, today) for when in whens)]

    def _not_one(self, found: list[Timer], call: ToolCall, language: Language) -> ToolResult:
        timers = sorted(found or self._entries(call.arguments), key=self._scheduler.left)[:SPOKEN]
        if not timers:
            return failed(tr_in(language, f"alarms.no_{call.arguments.get('kind', 'entry')}"))
        self._picker.read_out(timers)
        names = "; ".join(described(self._scheduler, each, language).rstrip(".") for each in timers)
        key = "timers.which" if found else "timers.unknown"
        return self._ask(call, "which", tr_in(language, key, timers=names))

    def _ask_when(self, call: ToolCall, language: Language) -> ToolResult:
        text, key = call.arguments.get("when", ""), "alarms.when"
        pieces, unread = pieces_of(text, language, self.context.today)
        if text:
            key = "alarms.unread_words" if pieces and unread else "alarms.unread_time"
        question = tr_in(language, key, words=brief(" ".join(unread), 60))
        return self._ask(_without_time(call), "when", question)

    def _refuse(self, call: ToolCall, reason: NoTime | Unplanned, language: Language) -> ToolResult:
        """Another time may still be given."""
        if isinstance(reason, NoTime):
            return self._ask(call, "when", tr_in(language, "alarms.what_time"))
        words = tr_in(language, reason.args[0], years=limits.ALARM_YEARS)
        return self._ask(_without_time(call), "when", words)

    def _ask(self, call: ToolCall, wanted: str, question: str) -> ToolResult:
        self.context.topic.turn_to(self, call.having(wanted=wanted))
        return failed(question)


def _without_time(call: ToolCall) -> ToolCall:
    return replace(call, arguments={k: v for k, v in call.arguments.items() if k != "when"})
