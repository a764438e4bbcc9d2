"""Reads requests about alarms and reminders, whose times may stand anywhere in the sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache, reduce
from operator import or_
from typing import Any

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.pieces import grouped, is_inside, pieces_in, pieces_of, whens_of
from sonia_tui.tools.reading.said import (
    Phrase,
    Said,
    Stretch,
    after_opening,
    durations_in,
    grammar_words,
    read,
)
from sonia_tui.tools.reading.sentences import Match, first_call, follow_up_in, kept, matches
from sonia_tui.tools.reading.when import BOUNDS, DAY_FIELDS, ONE_DAY_FIELDS, Piece, When
from sonia_tui.tools.words import folded

_JOINTS_TRIED = 4
_LONGEST_ADDITION = 30  # words
_ANOTHER = r"(?:{})\b\W*"


def setting_table(language: Language) -> dict[str, Any]:
    return dict(language_data(language, "grammar/alarms")["setting"])


def mentions(words: str, language: Language, kind: str) -> bool:
    """Whether a word starts like one in that list of the grammar's."""
    return bool(re.search(rf"\b(?:{'|'.join(_listed(language, kind))})", folded(words[:2_000])))


@lru_cache(maxsize=16)  # a caption is asked about several times
def requests_to_set(words: str, language: Language, today: date) -> list[ToolCall]:
    """Several where each part has its own time: "at 5 to call Anna and at 6 to cook"."""
    if not (said := read(words, language)):
        return []
    if ahead := _ahead_of_an_event(said, today):
        return [ahead]
    carried = setting_table(language)["carried"]
    times = [p for p in pieces_in(said.plain, said.text, language, today) if p.when.given]
    joints = [token for token in said.plain if token.word in _listed(language, "joints")]
    joints = [joint for joint in joints if not is_inside(joint, times)]
    for joint in joints[:_JOINTS_TRIED]:
        first = _one(said.text[: joint.start], language, today)
        if not first or not _is_timed(first, language, today):
            continue
        rest = said.text[joint.end :]
        for text in (rest, f"{carried[first.name]} {rest}"):
            others = requests_to_set(text, language, today)
            if others and all(_is_timed(call, language, today) for call in others):
                calls = [first, *(_on_the_day_of(first, each, language, today) for each in others)]
                if len({(call.name, call.arguments.get("label")) for call in calls}) > 1:
                    return calls
                break
        else:
            continue
        break
    return list(filter(None, [_one(words, language, today)]))


def _ahead_of_an_event(said: Said, today: date) -> ToolCall | None:
    """As in "the dentist is at 3 on Thursday, remind me 45 minutes before"."""
    language, patterns = said.language, _words(said.language)
    if not (found := re.fullmatch(patterns["ahead"], folded(said.text))):
        return None
    event, asked = (said.text[slice(*found.span(name))] for name in ("event", "asked"))
    told = read(event, language)
    times = sure_pieces(told, pieces_in(told.plain, told.text, language, today)) if told else []
    if not told or not times or any(each.when.seconds for each in times):
        return None
    at = " ".join(told.text[each.start : each.end] for each in times)
    call = _one(f"{asked} {patterns['before']} {at}", language, today)
    if not call or "label" in call.arguments or not _is_timed(call, language, today):
        return None
    return ToolCall(call.name, {**call.arguments, "label": slots.trimmed(event)})


def one_more(words: str, language: Language, today: date, earlier: ToolCall) -> list[ToolCall]:
    """For "and Tuesday at 7" or "another at 9 to feed the cat", after one was set."""
    carried = setting_table(language)["carried"]
    rest = after_opening(words, language, "more")
    if another := re.match(_ANOTHER.format(_words(language)["another"]), folded(rest or words)):
        rest = (rest or words)[another.end() :]
    if not rest or earlier.name not in carried or len(rest.split()) > _LONGEST_ADDITION:
        return []
    calls = requests_to_set(f"{carried[earlier.name]} {rest}", language, today)
    label = {"label": earlier.arguments["label"]} if "label" in earlier.arguments else {}
    calls = [replace(call, arguments=label | dict(call.arguments)) for call in calls]
    if not calls or not all(_is_timed(call, language, today) for call in calls):
        return []
    return [_on_the_day_of(earlier, call, language, today) for call in calls]


def late_label(words: str, language: Language, today: date) -> str | None:
    """For "to call Anna", said after a pause that ended "remind me at 5"."""
    start = setting_table(language)["carried"]["set_reminder"]
    said = read(words, language)
    if not said or not said.plain or said.plain[0].word not in _listed(language, "before_labels"):
        return None
    call = _one(f"{start} {words}", language, today)
    return call.arguments.get("label") if call and "when" not in call.arguments else None


@lru_cache(maxsize=16)
def other_requests(words: str, language: Language, today: date, follows: bool) -> list[ToolCall]:
    calls = first_call("alarms", words, language, follows, **_wildcards(language, today))
    return [_signed(call) for call in calls]


def follow_ups(words: str, language: Language, today: date) -> list[ToolCall]:
    calls = follow_up_in("alarms", words, language, **_wildcards(language, today))
    return [_signed(call) for call in calls]


def _wildcards(language: Language, today: date) -> dict[str, slots.Reader]:
    def period(phrase: Phrase) -> slots.Filled:
        text = re.sub(r"['’]s$", "", phrase.text)
        return {"label": text} if whens_of(text, language, today) else None

    def alarm(phrase: Phrase) -> slots.Filled:
        bare = phrase.without("articles")
        return period(bare) or slots.READERS["which"](phrase)

    def subject(phrase: Phrase) -> slots.Filled:
        """A time among its words is more than a name can hold: it may be a second request."""
        times = pieces_of(phrase.text, language, today)[0]
        is_plain = not any(each.when.clock and not each.is_weak for each in times)
        task = slots.READERS["task"](phrase.without("articles")) if is_plain else None
        return alarm(phrase) or task

    def when(phrase: Phrase) -> slots.Filled:
        return {"when": phrase.text} if len(whens_of(phrase.text, language, today)) == 1 else None

    def bound(phrase: Phrase) -> slots.Filled:
        whens = whens_of(phrase.text, language, today)
        return {"when": phrase.text} if whens and whens[0].given <= BOUNDS - {"month"} else None

    def days(phrase: Phrase) -> slots.Filled:
        whens, found = whens_of(phrase.text, language, today), set[int]()
        for when in whens:
            if when.given == {"weekday"} and when.weekday and not when.weekday[1]:
                found.add(when.weekday[0])
            elif when.given == {"repeat"} and when.repeat and when.repeat.unit == "week":
                found.update(when.repeat.weekdays)
            else:
                return None
        return {"more_days": sorted(found)} if found else None

    def new_label(phrase: Phrase) -> slots.Filled:
        """With a time in it, it may be meant to move."""
        times = pieces_of(phrase.text, language, today)[0]
        is_timed = any(each.when.clock or each.start == 0 for each in times if each.when.given)
        task = None if is_timed else slots.READERS["task"](phrase)
        return task and {"new_label": task["label"]}

    readers = (period, alarm, subject, when, bound, days, new_label, kept)
    return {reader.__name__: reader for reader in readers}


def _signed(call: ToolCall) -> ToolCall:
    arguments = dict(call.arguments)
    if arguments.pop("earlier", False):
        arguments["seconds"] *= -1
    return ToolCall(call.name, arguments)


def _listed(language: Language, kind: str) -> tuple[str, ...]:
    return alternatives(_words(language)[kind])


def _words(language: Language) -> dict[str, str]:
    return dict(setting_table(language)["words"])


def _is_timed(call: ToolCall, language: Language, today: date) -> bool:
    whens = whens_of(call.arguments.get("when", ""), language, today)
    return any(when.clock or when.seconds for when in whens)


def _on_the_day_of(first: ToolCall, call: ToolCall, language: Language, today: date) -> ToolCall:
    own, theirs = call.arguments["when"], first.arguments.get("when", "")
    if any(when.given & {*DAY_FIELDS, "seconds"} for when in whens_of(own, language, today)):
        return call
    days = [p for p in pieces_of(theirs, language, today)[0] if p.when.given & DAY_FIELDS]
    when = " ".join([*(theirs[piece.start : piece.end] for piece in days), own])
    return ToolCall(call.name, {**call.arguments, "when": when})


@lru_cache(maxsize=64)
def _one(words: str, language: Language, today: date) -> ToolCall | None:
    """The sentence is matched without its times, which then go to `when` or back to the label."""
    if not (said := read(words, language)):
        return None
    pieces = pieces_in(said.plain, said.text, language, today)
    pieces = [each for each in pieces if not re.match(r"['’]s\b", said.text[each.end :])]
    sure = sure_pieces(said, pieces)
    for taken in (pieces, sure) if sure != pieces else (sure,):
        rest = [token for token in said.plain if not is_inside(token, taken)]
        bare = replace(said, tokens=tuple(durations_in(language).marked(rest)))
        for match in matches("alarms", bare, "setting.tools"):
            if call := _filled(match, said, taken):
                return call
    return None


def _filled(match: Match, said: Said, pieces: Sequence[Piece]) -> ToolCall | None:
    phrase = next(iter(match.phrases.values()), None)
    if phrase and not slots.is_content(phrase):
        return None
    if phrase and "warning" in match.phrases and not _is_a_warning(phrase):
        return None
    start = len(said.text)
    if phrase:
        start = phrase.said.tokens[phrase.span.start - 1].end if phrase.span.start else 0
    is_name = "label" in match.phrases
    used = list(pieces) if is_name else times_used(said, pieces, start)
    arguments: dict[str, object] = {}
    if grouped(used):
        arguments["when"] = " ".join(said.text[piece.start : piece.end] for piece in used)
    elif match.fixed.get("timed"):
        return None
    if phrase and not is_name and own_words(said, start, used) != (start, len(said.text)):
        return None
    if phrase:
        label = slots.label(phrase) if is_name else label_between(said, start, None, used)
        if not label:
            return None
        arguments |= label
    return ToolCall(match.name, arguments)


def _is_a_warning(phrase: Phrase) -> bool:
    line = f"{' '.join(phrase.words)} "
    return any(line.startswith(f"{each} ") for each in _listed(phrase.language, "warnings"))


def sure_pieces(said: Said, pieces: Sequence[Piece]) -> list[Piece]:
    return [piece for run in _runs(pieces, said) for piece in _sure_part(run, said)]


def times_used(said: Said, pieces: Sequence[Piece], label_start: int) -> list[Piece]:
    """Those that say when it is to ring, as opposed to those that are part of its label."""
    used = [piece for piece in pieces if piece.start < label_start]
    runs = list(_runs([each for each in pieces if each not in used], said))
    repeats = any(piece.when.repeat and not piece.is_weak for piece in pieces)
    for run in reversed(runs):
        sure = _sure_part(run, said)
        if sure and _stands_apart(sure, said) and _adds_to(used, sure, said, repeats):
            used += sure
    return sorted(used, key=lambda piece: piece.start)


def own_words(said: Said, start: int, used: Sequence[Piece]) -> Stretch:
    """Where a label from `start` plainly is one. Words beside a time may be more of that time."""
    patterns, language = _words(said.language), said.language
    inside = [t for t in said.plain if t.start >= start and not is_inside(t, used)]
    lead = [t for t in said.plain if inside and t.start < inside[0].start][-1:]
    is_introduced = any(t.word in _listed(language, "before_labels") for t in (*lead, *inside[:1]))
    for piece in (each for each in used if inside and each.start > inside[0].start):
        after = next((token for token in said.plain if token.start >= piece.end), None)
        if after not in inside or not after:
            continue
        if after.word in _listed(language, "before_labels") and not is_introduced:
            return after.end, len(said.text)  # "for Founders' Day at 10 to stretch"
        is_between_times = any(each.start > after.start for each in used)
        if is_between_times or after.word in _listed(language, "after_times"):
            return start, piece.end  # "to stretch at 10 except on holidays"
    if inside and re.fullmatch(patterns["only_an_offset"], " ".join(t.word for t in inside)):
        return start, start
    words = [*lead, *inside]
    found = re.search(patterns["unread_day"], " ".join(token.word for token in words))
    if found and used and not any(each.when.given & {*DAY_FIELDS, "seconds"} for each in used):
        return start, max(start, words[found.string.count(" ", 0, found.start())].start)
    return start, len(said.text)


def label_between(said: Said, start: int, end: int | None, used: Sequence[Piece]) -> slots.Filled:
    text = said.text
    for piece in used:
        text = text[: piece.start] + " " * (piece.end - piece.start) + text[piece.end :]
    label = slots.trimmed(re.sub(r"\s+(?=[,.?!\s])", "", text[start:end])).rstrip("?!,")
    return {"label": label} if 0 < len(label) <= slots.TASK_CHARACTERS else None


def _runs(pieces: Sequence[Piece], said: Said) -> Iterator[list[Piece]]:
    """Pieces with no word between them."""
    run: list[Piece] = []
    for piece in pieces:
        if run and any(run[-1].end <= token.start < piece.start for token in said.plain):
            yield run
            run = []
        run.append(piece)
    if run:
        yield run


def _sure_part(run: Sequence[Piece], said: Said) -> list[Piece]:
    """A bare number counts only after a sure time, and with nothing but times after it."""
    sure = [at for at, piece in enumerate(run) if not piece.is_weak]
    if not sure:
        return []
    ends_it = run[-1].when.given and all(token.start < run[-1].end for token in said.plain)
    return list(run[sure[0] : None if ends_it else sure[-1] + 1])


def _stands_apart(run: Sequence[Piece], said: Said) -> bool:
    """In "cancel the Friday meeting" the Friday is part of a name."""
    before = [token.word for token in said.plain if token.start < run[0].start]
    if before and before[-1] in grammar_words(said.language, "articles"):
        return False
    is_last = all(token.start < run[-1].end for token in said.plain)
    return is_last or said.plain[len(before)].word in _listed(said.language, "leading")


def _adds_to(used: Sequence[Piece], run: Sequence[Piece], said: Said, repeats: bool) -> bool:
    """In "at 5, to book a table for Friday", the Friday belongs to the table."""
    have, more = (reduce(or_, (each.when for each in side), When()) for side in (used, run))
    if more.given & BOUNDS and not repeats:  # "to wait until Friday"
        return bool(more.clock) and not have.clashes(more)
    if not used or more.given <= BOUNDS:
        return not have.clashes(more)
    lead = next(token.word for token in said.plain if token.start >= run[0].start)
    describes = lead in _listed(said.language, "describing")
    has_two_days = have.given & ONE_DAY_FIELDS and more.given & ONE_DAY_FIELDS
    return not (describes or has_two_days or have.clashes(more) or have.seconds or more.seconds)
