"""Requests about timers, in any wording."""

from collections.abc import Sequence
from dataclasses import replace

from sonia_tui.config.languages import Language, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.reader import Reader, Reading, is_bare, reading
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.ellipsis import ellipsis_in
from sonia_tui.tools.reading.said import Phrase
from sonia_tui.tools.reading.saying import spoken_duration
from sonia_tui.tools.reading.wording import Wording

_CHANGES = {
    "pause_timer": "pause", "resume_timer": "resume", "extend_timer": "add",
    "shorten_timer": "subtract",
}  # fmt: skip
_WITHOUT_AMOUNT = ("cancel", "pause", "resume", "restart", "ask", "new")
_LONGEST_LABEL = 60
_MOST_BARE_MINUTES = 180


class TimerReader(Reader):
    def read(self, intent: str, words: Wording) -> Reading:
        if words.has("stopwatch") and not words.lengths:
            return Reading(reading("get_stopwatch").calls, unread="stopwatch.how")
        if intent == "set_timer" and words.has("more_time") and self.context.scheduler.timers:
            return replace(self.read("extend_timer", words), is_doubtful=True)
        if intent == "set_timer":
            return self._set(words)
        if not words.has("timer") and not self.context.scheduler.timers and intent != "list_timers":
            return Reading(())  # "hold on a second"
        if intent == "list_timers":
            return reading(intent, label=_label(words))
        if intent == "cancel_timer" and words.has("exception"):
            return Reading(reading(intent).calls, unread="asking.all_but")
        if intent == "cancel_timer":
            if words.has("all") and not words.runs():
                return reading(intent, all=True)
            return reading(intent, label=_meant(words, words.lengths))
        change, lengths = _CHANGES[intent], words.lengths
        if change in ("pause", "resume"):
            return reading("change_timer", change=change, label=_meant(words, lengths))
        amount = next((p.tokens[0].seconds for p in words.phrases("amount")), None)
        seconds = amount or next(iter(lengths), None)
        label = _meant(words, [each for each in lengths if each != seconds])
        missing = "" if seconds else "amount"
        return reading("change_timer", missing, change=change, seconds=seconds, label=label)

    def asked_about(self, intent: str) -> str:
        return "list_timers"

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        if call.name not in ("set_timer", "change_timer"):
            return None
        change = call.arguments.get("change")
        takes_length = call.name == "set_timer" or change not in (None, "pause", "resume")
        seconds = _length(words, before) if takes_length and is_bare(words, most=2) else None
        if not seconds:
            return None
        label = _label(words) if call.name == "set_timer" else None
        named = {"label": label} if label else {}
        found = reading(call.name, **{**call.arguments, **named, "seconds": seconds})
        return found if words.lengths else found.using([words.numbers()[-1][1]])

    def stored_names(self, language: Language) -> Sequence[str]:
        return [t.label for t in self.context.scheduler.timers.values() if t.kind == "timer"]

    def going_on(self, words: Wording, earlier: ToolCall, is_latest: bool) -> Reading | None:
        # After "add 30 seconds", "another thirty" is seconds too.
        is_in_seconds = is_latest and 0 < earlier.arguments.get("seconds", 0) < 60
        amounts = _amounts(words, 1 if is_in_seconds else 60)
        old = words.wholes("superseded")
        amounts = [(n, p) for n, p in amounts if not any(p.span.start in o.span for o in old)]
        by_length = next(words.phrases("named_by_length"), None)  # "the five minute one"
        amounts = [(n, p) for n, p in amounts if p != by_length]
        old += filter(None, [by_length])
        verbs = ("add", "subtract", "new", "change") if amounts else _WITHOUT_AMOUNT
        parts = ellipsis_in(words, verbs, [*(phrase for _, phrase in amounts), *old])
        has_a_clock = any(p.when.clock and not p.is_weak for p in words.times(self.context.today))
        if not parts or len(amounts) > 1 or has_a_clock or words.has("other_things"):
            return None
        seconds, name = amounts[0][0] if amounts else None, parts.name
        timers = self.stored_names(words.language)
        if name and not self.is_stored(name.text, words.language):
            is_naming = any(name.span.start in p.span for p in words.phrases("naming"))
            named = (slots.label(name) if is_naming else None) or {}
            is_new = named and parts.verb in ("", "new") and (seconds or words.has("then_new"))
            found = reading("set_timer", "" if seconds else "seconds", seconds=seconds, **named)
            return found.using(parts.used) if is_new and (is_latest or words.has("timer")) else None
        label = parts.which(is_latest or words.has("timer"))
        if by_length:
            label = spoken_duration(by_length.tokens[0].seconds or 0, words.language)
        verb = parts.verb or "change" * words.has("superseded")
        if not verb and not seconds and is_latest and earlier.name == "list_timers":
            verb = "ask"  # "and the soup?"
        is_named = name or by_length or parts.place or parts.is_pointing or words.has("timer")
        if not label or not timers or not (seconds or is_named) or verb in ("", "new"):
            return None
        if verb in ("ask", "cancel"):
            found = reading("list_timers" if verb == "ask" else "cancel_timer", label=label)
        else:
            change = "restart" if verb == "change" else verb
            found = reading("change_timer", change=change, seconds=seconds, label=label)
        return found.using(parts.used)

    def redo(self, done: ToolCall, amended: ToolCall) -> Sequence[ToolCall]:
        change, seconds = done.arguments.get("change", "restart"), amended.arguments["seconds"]
        if change != "restart":
            seconds -= done.arguments["seconds"]
            change = "add" if (seconds > 0) == (change == "add") else "subtract"
        arguments = {"change": change, "seconds": abs(seconds), "label": "it"}
        return [ToolCall("change_timer", arguments)] if seconds else []

    def described(self, call: ToolCall, language: Language) -> str:
        change, label = call.arguments.get("change"), call.arguments.get("label")
        if not change and call.name != "set_timer":
            return super().described(call, language)
        length = spoken_duration(call.arguments.get("seconds", 0), language)
        action = tr_in(language, f"timers.asking.{change or 'set'}_timer", length=length)
        return f"{action} ({label})" if label else action

    def _set(self, words: Wording) -> Reading:
        lengths = words.lengths
        if len(lengths) > 1 and words.has("several"):
            labels = {p.span.start: p for p in words.phrases("own_label")}
            places = [at for at, token in enumerate(words.said.tokens) if token.seconds]
            calls = []
            for at, stop in zip(places, [*places[1:], len(words.words)], strict=True):
                named = (slots.label(p) for start, p in labels.items() if at < start < stop)
                seconds = {"seconds": words.said.tokens[at].seconds}
                calls.append(ToolCall("set_timer", seconds | (next(named, None) or {})))
            return Reading(calls)
        if lengths:
            found = reading("set_timer", seconds=lengths[-1], label=_label(words))
            return Reading(found.calls, is_doubtful=len(set(lengths)) > 1)
        # "For 1:30" may be a length or a time of day, and "for 1:30 pm" only the latter.
        times = [each for each in words.times(self.context.today) if not each.is_weak]
        if any(p.when.clock for p in times) and (len(times) > 1 or words.has("time_of_day")):
            when = " ".join(words.said.text[each.start : each.end] for each in times)
            return reading("set_alarm", when=when[: slots.TASK_CHARACTERS])
        if len(numbers := words.numbers()) == 1 and not times and numbers[0][0] > 1:
            found = reading("set_timer", seconds=round(numbers[0][0] * 60), label=_label(words))
            return replace(found.using([numbers[0][1]]), is_doubtful=True)
        return reading("set_timer", "seconds", label=_label(words))


def _amounts(words: Wording, unit: int) -> list[tuple[int, Phrase]]:
    """In seconds. A bare number counts `unit`, unless it is a pronoun or a place."""
    tokens, pronouns = words.said.tokens, [p.span.stop for p in words.wholes("pronoun")]
    found = [(t.seconds, words.between(at, at + 1)) for at, t in enumerate(tokens)]
    bare = [(n, p) for n, p in words.numbers() if p.span.stop not in pronouns]
    found += [(round(n * unit), p) for n, p in bare if n <= _MOST_BARE_MINUTES]
    return [(seconds, phrase) for seconds, phrase in found if seconds]


def _label(words: Wording) -> str | None:
    cores = filter(None, map(words.core, words.phrases("label")))
    return next((found["label"] for found in map(slots.label, cores) if found), None)


def _meant(words: Wording, lengths: Sequence[int]) -> str | None:
    """Any word that is left over may be a name, and then no other timer must be touched."""
    if label := _label(words):
        return label
    if lengths:
        return spoken_duration(lengths[0], words.language)
    return next((run.text[:_LONGEST_LABEL] for run in words.runs()), None)


def _length(words: Wording, before: Wording) -> int | None:
    """A bare number has the unit that was last said, or else is minutes."""
    if words.lengths:
        return words.lengths[-1]
    units = language_data(before.language, "numbers")["durations"]["U"]
    said = [units[t.word] for t in before.said.plain if t.word in units and len(t.word) > 1]
    numbers = words.numbers()
    return round(numbers[-1][0] * (said[-1] if said else 60)) if numbers else None
