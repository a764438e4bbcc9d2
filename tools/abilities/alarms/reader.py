"""Requests about alarms and reminders, in any wording."""

from collections.abc import Sequence
from dataclasses import replace

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.alarms.requests import (
    label_between,
    own_words,
    setting_table,
    sure_pieces,
    times_used,
)
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.reader import Reader, Reading, reading
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.ellipsis import IT, ellipsis_in, phrase_between, places_in
from sonia_tui.tools.reading.pieces import grouped, pieces_of, whens_of
from sonia_tui.tools.reading.saying import spoken_duration
from sonia_tui.tools.reading.when import ONE_DAY_FIELDS, Piece, When
from sonia_tui.tools.reading.wording import Wording

_LONGEST = slots.TASK_CHARACTERS
_WITH_A_LENGTH = ("later", "earlier", "change")
_WITHOUT_A_LENGTH = ("cancel", "new", "ask", "skip", "change")
_OF_REMINDERS = {
    "cancel_alarm": "cancel_reminder", "change_alarm": "change_reminder",
    "list_alarms": "list_reminders",
}  # fmt: skip


class AlarmReader(Reader):
    def read(self, intent: str, words: Wording) -> Reading:
        verb, _, kind = intent.removesuffix("s").partition("_")
        if verb == "set":
            return self._set(intent, words)
        times = self._times(words)
        rest = words.without_times(times)
        cores = filter(None, map(rest.core, rest.phrases("subject")))
        subject = next((core.text for core in cores), None)
        if verb == "list":
            label = subject or _text(words, times)
            return reading("list_alarms", kind=kind, label=label and label[:_LONGEST])
        # Any word that is left over may be a name, and then no other must be touched.
        name = subject or next((run.text for run in rest.runs()), None)
        if verb == "cancel" and words.has("exception"):
            return Reading(reading("cancel_alarm", kind=kind).calls, unread="asking.all_but")
        if verb == "cancel":
            label = (subject or _text(words, times) or name or "")[:_LONGEST]
            every = words.has("all") or None
            return reading("cancel_alarm", kind=kind, label=label or None, all=every)
        return self._change(kind, words, times, name and name[:_LONGEST])

    def asked_about(self, intent: str) -> str:
        return "list_reminders" if "reminder" in intent else "list_alarms"

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        arguments = dict(call.arguments)
        wanted = arguments.pop("wanted", "when")
        if wanted != "when" or call.name not in ("set_alarm", "set_reminder", "change_alarm"):
            return None
        if call.name == "set_reminder" and "label" not in arguments and words.has("late_task"):
            task = self._set(call.name, words, "late_task").calls[0].arguments
            return self._timed(call.name, {**arguments, **task})
        times = self._times(words)
        if not times or words.has("question") or len(words.without_times(times).runs()) > 1:
            return None
        when = self._merged(arguments.get("when", ""), words, times)
        return reading(call.name, **{**arguments, "when": when})

    def stored_names(self, language: Language) -> Sequence[str]:
        return [t.label for t in self.context.scheduler.timers.values() if t.kind != "timer"]

    def going_on(self, words: Wording, earlier: ToolCall, is_latest: bool) -> Reading | None:
        if is_latest and (found := self._other_half(words, earlier)):
            return found
        pronouns = [whole.stretch[1] for whole in words.wholes("pronoun")]
        pronouns += [place.stretch[1] for place in places_in(words) if pronouns]
        times = [each for each in self._times(words) if each.end not in pronouns]
        values = [phrase_between(words, each.start, each.end) for each in times]
        values += [phrase_between(words, t.start, t.end) for t in words.said.tokens if t.seconds]
        is_shifted = words.has("then_later") or words.has("then_earlier")
        is_a_length = is_shifted and len(words.lengths) == 1
        parts = ellipsis_in(words, _WITH_A_LENGTH if is_a_length else _WITHOUT_A_LENGTH, values)
        if not parts or words.has("other_things"):
            return None
        if parts.name and not self.is_stored(parts.name.text, words.language):
            return None
        label, when = parts.which(is_latest), _text(words, times)
        is_named = parts.name or parts.place
        is_new, kind = parts.verb == "new" and not is_named, earlier.arguments.get("kind")
        if parts.verb == "change" and not is_named and not parts.is_pointing:
            old, new = _old_and_new(words, times)  # "change Monday's to 7:30"
            label, when = _text(words, old) or label, _text(words, new)
        if is_a_length and words.has("another_one") and not is_named:
            found = self._counted_from(earlier, words.lengths[0] * _way(parts.verb), words.language)
            return found and found.using([words.whole])
        if is_a_length and label and len(times) < 2 and parts.verb != "change":
            seconds = words.lengths[0] * _way(parts.verb)
            found = reading("change_alarm", label=label, seconds=seconds)
        elif parts.verb == "change" and label and when and self._whens(when, words.language):
            found = reading("change_alarm", label=label, when=when)
        elif is_new and when and earlier.name.startswith("set_"):
            merged = self._merged(earlier.arguments.get("when", ""), words, times)
            found = reading(earlier.name, **{**earlier.arguments, "when": merged})
        elif is_new and when and earlier.name == "cancel_alarm" and kind != "reminder":
            found = reading("set_alarm", when=when)
        elif parts.verb == "skip" and when and label:
            skipped = f"{setting_table(words.language)['words']['except']} {when}"
            found = reading("change_alarm", label=label, when=skipped)
        elif parts.verb == "cancel" and when and not is_named:
            found = reading("cancel_alarm", label=when)
        elif parts.verb == "cancel" and label and not when and (is_named or parts.is_pointing):
            found = reading("cancel_alarm", label=label)
        elif parts.verb == "ask" and label and not when and (parts.name or parts.is_pointing):
            found = reading("list_alarms", label=label)
        else:
            return None
        return found.using(parts.used)

    def redo(self, done: ToolCall, amended: ToolCall) -> Sequence[ToolCall]:
        if amended.arguments.get("when") == done.arguments.get("when"):
            return ()
        return [ToolCall("change_alarm", {"label": "it", "when": amended.arguments["when"]})]

    def described(self, call: ToolCall, language: Language) -> str:
        if call.arguments.get("kind") == "reminder":
            call = replace(call, name=_OF_REMINDERS.get(call.name, call.name))
        if seconds := call.arguments.get("seconds"):
            length = spoken_duration(abs(seconds), language)
            key = "alarms.asking.later" if seconds > 0 else "alarms.asking.earlier"
            call = call.having(when=tr_in(language, key, length=length))
        return super().described(call, language)

    def _counted_from(self, earlier: ToolCall, seconds: int, language: Language) -> Reading | None:
        """For "and another ten minutes after that"."""
        if not earlier.name.startswith("set_") or "when" not in earlier.arguments:
            return None
        words = setting_table(language)["words"]
        way = words["after" if seconds > 0 else "before"]
        when = f"{spoken_duration(abs(seconds), language)} {way} {earlier.arguments['when']}"
        return Reading([earlier.having(when=when)]) if self._whens(when, language) else None

    def _other_half(self, words: Wording, earlier: ToolCall) -> Reading | None:
        """For a bare "pm"."""
        whens = self._whens(earlier.arguments.get("when", ""), words.language)
        clock = whens[0].clock if len(whens) == 1 else None
        if not clock or words.words not in (["am"], ["pm"]):
            return None
        when = f"{clock.hour % 12 or 12}:{clock.minute:02} {words.words[0]}"
        return reading("change_alarm", label=IT, when=when).using([words.whole])

    def _set(self, name: str, words: Wording, pattern: str = "") -> Reading:
        pattern = pattern or ("task" if name == "set_reminder" else "label")
        times = self._times(words, weak_too=name == "set_alarm")
        rest = words.without_times(times)
        task = next(filter(rest.runs, rest.phrases(pattern)), None)
        if not task:
            return self._timed(name, {"when": _when(name, words, times or self._times(words))})
        start, end = task.tokens[0].start, task.tokens[-1].end
        used = times_used(words.said, times, start) if name == "set_reminder" else times
        is_last = task.span.stop == len(rest.words)
        start, stop = own_words(words.said, start, used)
        label = label_between(words.said, start, stop if is_last else min(end, stop), used) or {}
        return self._timed(name, {"when": _when(name, words, used), **label})

    def _timed(self, name: str, arguments: dict[str, object]) -> Reading:
        return reading(name, "" if arguments.get("when") else "when", **arguments)

    def _change(self, kind: str, words: Wording, times: list[Piece], name: str | None) -> Reading:
        if words.lengths and (words.has("later") or words.has("earlier")):
            seconds = words.lengths[-1] * (-1 if words.has("earlier") else 1)
            label = name or _text(words, [each for each in times if not each.when.seconds])
            return reading("change_alarm", kind=kind, seconds=seconds, label=label)
        old, new = _old_and_new(words, times)
        label = _text(words, old) or name
        return reading("change_alarm", kind=kind, when=_text(words, new), label=label)

    def _whens(self, text: str, language: Language) -> list[When]:
        return whens_of(text, language, self.context.today)

    def _times(self, words: Wording, weak_too: bool = True) -> list[Piece]:
        """A bare number is a time only where no other is said."""
        pieces = words.times(self.context.today)
        sure = sure_pieces(words.said, pieces)
        if not weak_too or any(each.when.clock or each.when.seconds for each in sure):
            return sure
        counts = [p.tokens[-1].end for p in words.phrases("count")]
        weak = [each for each in pieces if each.end not in counts]
        while weak and not weak[-1].when.given:
            weak.pop()
        while weak and not weak[0].when.given:
            weak.pop(0)
        return weak

    def _merged(self, earlier: str, words: Wording, times: Sequence[Piece]) -> str:
        """What was said before stands, but for the parts that are now said again."""
        new, said = grouped(times)[0], _text(words, times) or ""
        if new.seconds:
            return said
        old = pieces_of(earlier, words.language, self.context.today)[0]
        kept = [p for p in old if not p.when.clashes(new) and not p.when.seconds]
        if new.given & ONE_DAY_FIELDS:
            kept = [p for p in kept if not p.when.given & ONE_DAY_FIELDS]
        half = next((p.when.clock.half for p in old if p.when.clock), "")
        if half and new.clock and not (new.clock.half or new.clock.is_literal or new.part):
            said = f"{said} {half}"
        both = " ".join([*(earlier[p.start : p.end] for p in kept), said])
        return both if len(self._whens(both, words.language)) == 1 else said


def _old_and_new(words: Wording, times: Sequence[Piece]) -> tuple[list[Piece], list[Piece]]:
    starts = [phrase.tokens[0].start for phrase in words.phrases("new_time")]
    cut = max((each.start for each in times if each.start in starts), default=0)
    return [p for p in times if p.start < cut], [p for p in times if p.start >= cut]


def _way(verb: str) -> int:
    return 1 if verb == "later" else -1


def _when(intent: str, words: Wording, times: Sequence[Piece]) -> str | None:
    """In "my train is at 9, so wake me at 7", only the time that follows the asking counts."""
    clocks = [each for each in times if each.when.clock]
    if words.has("relative") and not clocks:
        return None
    cue = max((whole.tokens[0].start for whole in words.wholes(intent)), default=0)
    if later := [each for each in clocks if each.start > cue]:
        first = next(at for at, each in enumerate(times) if each is later[0])
        run = [times[first]]
        for piece in times[first + 1 :]:
            if words.said.text[run[-1].end : piece.start].strip(" ,."):
                break
            run.append(piece)
        times = [each for each in times if each in run or not each.when.clock]
    return _text(words, times)


def _text(words: Wording, times: Sequence[Piece]) -> str | None:
    text = " ".join(words.said.text[each.start : each.end] for each in times)
    return text[:_LONGEST] if grouped(times) else None
