"""Reads requests about alarms and reminders, whose times may stand anywhere in the sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.tools._house import first_call
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.moments import (
    DAY_FIELDS,
    clashes,
    grouped,
    is_inside,
    pieces_of,
    whens_of,
)
from sonia_tui.tools.reading.said import Phrase, Said, durations_in, read
from sonia_tui.tools.reading.sentences import Match, matches
from sonia_tui.tools.reading.when import Piece, When, pieces_in
from sonia_tui.tools.words import folded

_JOINTS_TRIED = 4


def mentions(words: str, language: Language, kind: str) -> bool:
    """Whether a word starts like one in that list of the grammar's."""
    return bool(re.search(rf"\b(?:{'|'.join(_listed(language, kind))})", folded(words[:2_000])))


@lru_cache(maxsize=16)  # a caption is asked about several times
def requests_to_set(words: str, language: Language, today: date) -> list[ToolCall]:
    """Several where each part has its own time: "at 5 to call Anna and at 6 to cook"."""
    if not (said := read(words, language)):
        return []
    carried = language_data(language, "grammar/new_alarms")["carried"]
    joints = [token for token in said.plain if token.word in _listed(language, "joints")]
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


def late_label(words: str, language: Language, today: date) -> str | None:
    """For "to call Anna", said after a pause that ended "remind me at 5"."""
    start = language_data(language, "grammar/new_alarms")["carried"]["set_reminder"]
    said = read(words, language)
    if not said or not said.plain or said.plain[0].word not in _listed(language, "before_labels"):
        return None
    call = _one(f"{start} {words}", language, today)
    return call.arguments.get("label") if call and "when" not in call.arguments else None


@lru_cache(maxsize=16)
def other_requests(words: str, language: Language, today: date, follows: bool) -> list[ToolCall]:
    def period(phrase: Phrase) -> slots.Filled:
        text = re.sub(r"['’]s$", "", phrase.text)
        return {"label": text} if whens_of(text, language, today) else None

    def alarm(phrase: Phrase) -> slots.Filled:
        bare = phrase.without("articles")
        return period(bare) or slots.READERS["which"](phrase)

    def subject(phrase: Phrase) -> slots.Filled:
        return alarm(phrase) or slots.READERS["task"](phrase.without("articles"))

    def when(phrase: Phrase) -> slots.Filled:
        return {"when": phrase.text} if len(whens_of(phrase.text, language, today)) == 1 else None

    readers = {"period": period, "alarm": alarm, "subject": subject, "when": when}
    calls = first_call("alarms", words, language, follows, **readers)
    return [_signed(call) for call in calls]


def _signed(call: ToolCall) -> ToolCall:
    arguments = dict(call.arguments)
    if arguments.pop("earlier", False):
        arguments["seconds"] *= -1
    return ToolCall(call.name, arguments)


def _listed(language: Language, kind: str) -> tuple[str, ...]:
    return alternatives(language_data(language, "grammar/new_alarms")["words"][kind])


def _is_timed(call: ToolCall, language: Language, today: date) -> bool:
    whens = whens_of(call.arguments.get("when", ""), language, today)
    return any(when.clock or when.seconds for when in whens)


def _on_the_day_of(first: ToolCall, call: ToolCall, language: Language, today: date) -> ToolCall:
    own, theirs = call.arguments["when"], first.arguments["when"]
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
        for match in matches("new_alarms", bare):
            if call := _filled(match, said, taken):
                return call
    return None


def _filled(match: Match, said: Said, pieces: Sequence[Piece]) -> ToolCall | None:
    phrase = match.phrases.get("task") or match.phrases.get("label")
    if phrase and not slots.is_content(phrase):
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
    if phrase:
        label = slots.label(phrase) if is_name else label_between(said, start, None, used)
        if not label:
            return None
        arguments |= label
    return ToolCall(match.name, arguments)


def sure_pieces(said: Said, pieces: Sequence[Piece]) -> list[Piece]:
    return [piece for run in _runs(pieces, said) for piece in _sure_part(run, said)]


def times_used(said: Said, pieces: Sequence[Piece], label_start: int) -> list[Piece]:
    """Those that say when it is to ring, as opposed to those that are part of its label."""
    used = [piece for piece in pieces if piece.start < label_start]
    for run in reversed(list(_runs([each for each in pieces if each not in used], said))):
        if _adds_to(used, sure := _sure_part(run, said), said):
            used += sure
    return sorted(used, key=lambda piece: piece.start)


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


def _adds_to(used: Sequence[Piece], run: Sequence[Piece], said: Said) -> bool:
    """In "at 5, to book a table for Friday", the Friday belongs to the table."""
    if not run or not used:
        return bool(run)
    have, more = When(), When()
    for piece in used:
        have |= piece.when
    for piece in run:
        more |= piece.when
    lead = next(token.word for token in said.plain if token.start >= run[0].start)
    describes = lead in _listed(said.language, "describing")
    return not (describes or clashes(have, more) or have.seconds or more.seconds)
