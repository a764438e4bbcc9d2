"""Where the words of one turn hold several requests."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.contract import Request
from sonia_tui.tools.reading.said import read
from sonia_tui.tools.reading.wording import Wording, patterns_of
from sonia_tui.tools.understanding.guessing import ACTS, DESTROYS
from sonia_tui.tools.words import folded, words_of

SURE = 0.9
_FREE_TEXT = ("add_note", "change_note", "set_reminder")


def cuts(words: str, language: Language, pattern: str) -> Iterator[tuple[str, str]]:
    """What stands before and after each match of a pattern that is for whole text."""
    for found in re.finditer(
        language_data(language, "grammar/common")["cuts"][pattern], folded(words)
    ):
        if found.start() and (tail := words[found.end() :].strip()):
            yield words[: found.start()], tail


def says(words: str, language: Language, pattern: str) -> bool:
    said = read(words, language)
    line = " ".join(words_of(words))  # a retraction is not read
    patterns = patterns_of("common", language, pattern)
    return bool(said and Wording(said).has(pattern)) or any(p.search(line) for p in patterns)


def starts_anew(words: str, language: Language) -> bool:
    said = read(words, language)
    return bool(said and Wording(said).has("starting") and not Wording(said).has("referring"))


def ends_in_a_note(request: Request) -> bool:
    """Then whatever follows is more of the note, and never a command."""
    calls = (*request.calls, *request.waiting)
    if not calls or calls[-1].name not in ("add_note", "change_note"):
        return False
    names = ("text",) if calls[-1].name == "add_note" else ("new_text", "more")
    texts = (calls[-1].arguments.get(name, "") for name in names)
    return any(text and words_of(text)[-1:] == words_of(request.words)[-1:] for text in texts)


def together(first: Request, second: Request) -> Request | None:
    """None unless both halves are plainly requests, and one can be served with no model."""
    is_unsure = any(half.sureness < (SURE if half.calls else ACTS) for half in (first, second))
    if is_unsure or not (first.calls or second.calls):
        return None
    bare = [
        call.name for call in second.calls if call.name.startswith("set_") and not call.arguments
    ]
    if bare and bare == [call.name for call in first.calls]:
        return first  # "I have to be up at five, set an alarm"
    is_same_call = [c.name for c in first.calls[-1:]] == [c.name for c in second.calls[:1]]
    is_plain = first.sureness == second.sureness == 1 or is_same_call
    if first.kind == second.kind and (first.waiting or second.waiting or not is_plain):
        return None  # "open my list and delete the eggs" is one request
    may_be_its_words = not second.calls or second.calls[0].name.startswith(DESTROYS)
    if may_be_its_words and any(call.name in _FREE_TEXT for call in first.calls):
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


def question_after(request: Request) -> str:
    """One that follows a request in the same words, and was not split off."""
    calls = request.calls or request.waiting
    if not calls or any(call.name in _FREE_TEXT for call in calls):
        return ""
    tails = (tail for _, tail in cuts(request.words, request.language, "joint"))
    return next((tail for tail in tails if says(tail, request.language, "question")), "")
