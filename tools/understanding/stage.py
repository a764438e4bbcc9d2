"""The one understanding stage: words and what is pending go in, and a request comes out."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sonia_tui.config.languages import LANGUAGES, Language, language_data, starting_with
from sonia_tui.config.strings import tr_in
from sonia_tui.tools import _topic
from sonia_tui.tools._house import House
from sonia_tui.tools.approval.answers import AGREEING, YES, Answer, read_answer
from sonia_tui.tools.contract import Request, ToolCall, Turn, new_call_id
from sonia_tui.tools.health.triage import Triage
from sonia_tui.tools.reading.said import LONGEST_CHARACTERS, Said, read
from sonia_tui.tools.talk.sorting import Sorter
from sonia_tui.tools.understanding.guessing import ACTS, Guesser
from sonia_tui.tools.understanding.readers import Reader, Reading
from sonia_tui.tools.understanding.wording import Wording, compile_all, patterns_of
from sonia_tui.tools.words import folded, words_of

_JOINTS_TRIED = 9
_MOST_REQUESTS = 4
_SURE = 0.9
_LONGEST_ANSWER_WORDS = 12
_FREE_TEXT = ("add_note", "set_reminder")


@dataclass(frozen=True)
class _Last:
    request: Request
    turn: Turn
    until: float


class Stage:
    def __init__(self, house: House) -> None:
        self._house = house
        self._guesser = Guesser(house)
        self._triage = Triage(house.host)
        self._sorter = Sorter(house)
        self._last: _Last | None = None

    def warm_up(self) -> None:
        for language in LANGUAGES:
            for ability in ("common", "health", "talk", "unavailable", *self._guesser.readers):
                compile_all(ability, language)

    def understand(self, words: str, language: Language, before: str) -> Request:
        request = self._request_in(words, language, before)
        request = self._triage.screened(request, before, request.rest or _question_after(request))
        return self._sorter.sorted(request, before)

    def commit(self, request: Request, turn: Turn) -> None:
        self._last = _Last(request, turn, time.monotonic() + _topic.SECONDS)
        self._triage.commit(request)
        self._sorter.commit(request)
        if not request.calls:
            self._house.topic.drop()

    def forget(self) -> None:
        self._last = None
        self._triage.forget()
        self._sorter.forget()

    def _request_in(self, words: str, language: Language, before: str) -> Request:
        if len(words) > LONGEST_CHARACTERS or not words.strip():
            return Request("chat", language, words)
        found = self._several(words, language) or self._exact(words, language)
        if found and found.kind == "search":  # "look up the weather" is for the weather
            guess = self._guesser.guess(words, language)
            found = guess if guess.calls and guess.sureness >= _SURE else found
        if not found and before:  # a pause may have cut a request in two
            whole = self._request_in(f"{before.rstrip('.…')} {words}", language, "")
            alone = self._guesser.guess(words, language)
            stands_alone = alone.kind not in ("chat", whole.kind) and alone.sureness >= ACTS
            is_whole = whole.sureness == 1 or not (stands_alone or _starts_anew(words, language))
            found = whole if whole.calls and is_whole else None
        return (
            found
            or self._follow_up(words, language)
            or self._self_corrected(words, language)
            or self._guessed(words, language)
        )

    def _exact(self, words: str, language: Language) -> Request | None:
        if not (found := self._house.providers.understand(words, language)):
            return None
        calls, language = found
        kind = self._house.providers.tools()[calls[0].name][0].kind(calls[0])
        return Request(kind, language, words, 1.0, tuple(calls))

    def _guessed(self, words: str, language: Language) -> Request:
        """Words that could not be split may still ask for more than one ability reads in them."""
        request = self._guesser.guess(words, language)
        if request.is_open or not (request.calls or request.waiting):
            return request
        tails = (tail for _, tail in _cuts(words, language, "joint"))
        has_more = any(_starts_anew(tail, language) for tail in tails)
        return replace(request, is_open=has_more and _starts_anew(words, language))

    def _one(self, words: str, language: Language) -> Request:
        return self._exact(words, language) or self._guesser.guess(words, language)

    def _several(
        self, words: str, language: Language, room: int = _MOST_REQUESTS
    ) -> Request | None:
        for tried, (head, tail) in enumerate(_cuts(words, language, "joint")):
            if room < 2 or tried >= _JOINTS_TRIED:
                break
            if not _starts_anew(tail, language):
                continue
            first = self._one(head, language)
            if first.sureness < 1 and not _starts_anew(head, language):
                continue
            second = self._several(tail, language, room - 1) or self._one(tail, language)
            # Before a mere comma there is often only the reason: "I must call Rome, what time..."
            has_word = words_of(words[len(head) : len(words.rstrip()) - len(tail)])
            if (has_word or first.calls) and (both := _together(first, second)):
                return replace(both, words=words)
            room -= 1
        return None

    def _follow_up(self, words: str, language: Language) -> Request | None:
        """An answer to what she asked, or a correction of what she was told."""
        last = self._last
        if not last or time.monotonic() > last.until:
            return None
        request = replace(last.request, words=words, calls=(), waiting=(), missing="", reply="")
        request = replace(request, rest="", is_open=False, sureness=min(request.sureness, 0.99))
        asked = self._house.topic.question
        asked = None if asked and asked.arguments.get("wanted") == "label" else asked
        waiting = last.request.waiting or ((asked,) if asked else ())
        if waiting or last.turn.asked_for:
            answer = read_answer(words)
            if answer is Answer.NO or _says(words, language, "dropping"):
                return Request(
                    request.kind, language, words, 1.0, reply=tr_in(language, "asking.dropped")
                )
            if last.request.waiting and not last.request.missing and _agrees(words, answer):
                return replace(request, calls=tuple(replace(c, id=new_call_id()) for c in waiting))
        if last.turn.asked_for and last.request.tool:
            is_answer = len(words.split()) <= _LONGEST_ANSWER_WORDS
            is_answer = is_answer and not _says(words, language, "question")
            whole = f"{last.request.words.rstrip('.')}; {last.turn.asked_for}: {words}"
            return replace(last.request, words=whole) if is_answer else None
        value = _corrected(words, language)
        if _says(value or words, language, "question") or _says(words, language, "addressing"):
            return None
        if waiting:
            is_open = last.request.missing or not last.request.waiting
            text = words if value is None and is_open else value
            amended = self._amended(waiting[-1], text, last.request) if text else None
            return self._guesser.request_for(request, amended) if amended else None
        if not value or len(last.request.calls) != 1:
            return None
        call = last.request.calls[0]
        if not (amended := self._amended(call, value, last.request)):
            return None
        if any(deed.name == call.name and deed.changes for deed in last.turn.deeds):
            reader = self._reader_of(call)
            amended = Reading(reader.redo(call, amended.calls[0]) if reader else ())
        return self._guesser.request_for(request, amended) if amended.calls else None

    def _self_corrected(self, words: str, language: Language) -> Request | None:
        """As in "a timer for ten, no, fifteen minutes"."""
        for head, tail in list(_cuts(words, language, "correction"))[:1]:
            value = _corrected(tail, language) or tail
            first = self._one(head, language)
            calls = first.calls or (first.waiting if first.missing else ())
            if len(calls) == 1 and (amended := self._amended(calls[0], value, first)):
                blank = Request(first.kind, first.language, words, min(first.sureness, 0.99))
                return self._guesser.request_for(blank, amended)
        return None

    def _amended(self, call: ToolCall, text: str, request: Request) -> Reading | None:
        if not (reader := self._reader_of(call)):
            return None
        for language in starting_with(request.language):
            said, before = read(text, language), read(request.words, language)
            if said and said.tokens:
                earlier = Wording(before or Said(language, "", (), ()), reader.name)
                if amended := reader.amend(call, Wording(said, reader.name), earlier):
                    return amended
        return None

    def _reader_of(self, call: ToolCall) -> Reader | None:
        owner = self._house.providers.tools().get(call.name)
        return self._guesser.readers.get(owner[0]._ability) if owner else None


def _together(first: Request, second: Request) -> Request | None:
    """None unless both halves are plainly requests, and one can be served with no model."""
    is_unsure = any(half.sureness < (_SURE if half.calls else ACTS) for half in (first, second))
    if is_unsure or not (first.calls or second.calls):
        return None
    is_same_call = [c.name for c in first.calls[-1:]] == [c.name for c in second.calls[:1]]
    is_plain = first.sureness == second.sureness == 1 or is_same_call
    if first.kind == second.kind and (first.waiting or second.waiting or not is_plain):
        return None  # "open my list and delete the eggs" is one request
    if not second.calls and any(call.name in _FREE_TEXT for call in first.calls):
        return None  # "remind me to eat and call Anna"
    said = [(call.name, call.arguments) for call in first.calls]
    calls = (*first.calls, *(c for c in second.calls if (c.name, c.arguments) not in said))
    other = second if first.calls else first
    is_for_a_model = not other.calls and not other.reply
    return replace(
        other,
        kind=second.kind if first.kind == "chat" else first.kind,
        calls=calls,
        sureness=min(first.sureness, second.sureness),
        rest=other.words if is_for_a_model else other.rest,
        is_open=False,
    )


def _question_after(request: Request) -> str:
    """One that follows a request in the same words, and was not split off."""
    if not request.calls or any(call.name in _FREE_TEXT for call in request.calls):
        return ""
    tails = (tail for _, tail in _cuts(request.words, request.language, "joint"))
    return next((tail for tail in tails if _says(tail, request.language, "question")), "")


def _cuts(words: str, language: Language, pattern: str) -> Iterator[tuple[str, str]]:
    """What stands before and after each match of a pattern that is for whole text."""
    for found in re.finditer(
        language_data(language, "grammar/common")["cuts"][pattern], folded(words)
    ):
        if found.start() and (tail := words[found.end() :].strip()):
            yield words[: found.start()], tail


def _corrected(words: str, language: Language) -> str | None:
    """What follows "no", "sorry, I meant" and the like."""
    for each in starting_with(language):
        if found := re.match(
            language_data(each, "grammar/common")["cuts"]["opening"], folded(words)
        ):
            return words[found.end() :].strip()
    return None


def _says(words: str, language: Language, pattern: str) -> bool:
    said = read(words, language)
    line = " ".join(words_of(words))  # a retraction is not read
    patterns = patterns_of("common", language, pattern)
    return bool(said and Wording(said).has(pattern)) or any(p.search(line) for p in patterns)


def _starts_anew(words: str, language: Language) -> bool:
    said = read(words, language)
    return bool(said and Wording(said).has("starting") and not Wording(said).has("referring"))


def _agrees(words: str, answer: Answer) -> bool:
    """These changes need no approval, so "sure" will do."""
    line = f" {' '.join(words_of(words))} "
    return answer is not Answer.OTHER and any(f" {each} " in line for each in (*YES, *AGREEING))
