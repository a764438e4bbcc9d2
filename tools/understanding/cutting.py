"""Where the words of one turn hold several requests."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.contract import Request, ToolCall, Trait
from sonia_tui.tools.provider.registry import Providers
from sonia_tui.tools.reading.said import read
from sonia_tui.tools.reading.wording import Wording, is_said
from sonia_tui.tools.understanding.guessing import ACTS, DESTROYS
from sonia_tui.tools.words import folded, words_of

SURE = 0.9


def cuts(words: str, language: Language, pattern: str) -> Iterator[tuple[str, str]]:
    """What stands before and after each match of a pattern that is for whole text."""
    joint = language_data(language, "grammar/common")["cuts"][pattern]
    for found in re.finditer(joint, folded(words)):
        if found.start() and (tail := words[found.end() :].strip()):
            yield words[: found.start()], tail


def says(words: str, language: Language, pattern: str) -> bool:
    said = read(words, language)  # a retraction is not read, so the bare words are searched too
    return bool(said and Wording(said).has(pattern)) or is_said("common", pattern, words, language)


def starts_anew(words: str, language: Language) -> bool:
    said = None if _is_a_bare_question(words, language) else read(words, language)
    return bool(said and Wording(said).has("starting") and not Wording(said).has("referring"))


def _is_a_bare_question(words: str, language: Language) -> bool:
    """The end of "who made that commit, and when?" belongs to its start."""
    is_one_word = len(words_of(words)) == 1 and says(words, language, "asking")
    return is_one_word or is_said("common", "leaning_question", words, language)


def ends_in_dictation(request: Request, providers: Providers) -> bool:
    """Then whatever follows is more of that text, and never a command."""
    calls = (*request.calls, *request.waiting)
    if not calls or not (tool := providers.tool(calls[-1].name)):
        return False
    texts = (calls[-1].arguments.get(name, "") for name in tool.dictated)
    return any(text and words_of(text)[-1:] == words_of(request.words)[-1:] for text in texts)


def together(first: Request, second: Request, providers: Providers) -> Request | None:
    """None unless both halves are plainly requests, and one can be served with no model."""
    is_unsure = any(half.sureness < (SURE if half.calls else ACTS) for half in (first, second))
    if is_unsure or not (first.calls or second.calls):
        return None
    bare = [c.name for c in second.calls if c.name.startswith("set_") and not c.arguments]
    if bare and bare == [call.name for call in first.calls]:
        return first  # "I have to be up at five, set an alarm"
    is_same_call = [c.name for c in first.calls[-1:]] == [c.name for c in second.calls[:1]]
    is_plain = (first.is_exact and second.is_exact) or is_same_call
    if first.kind == second.kind and (first.waiting or second.waiting or not is_plain):
        return None  # "open my list and delete the eggs" is one request
    may_be_its_words = not second.calls or second.calls[0].name.startswith(DESTROYS)
    may_be_its_words |= any(providers.has_trait(call, Trait.CHORE) for call in second.calls)
    if may_be_its_words and _has_free_text(first.calls, providers):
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
        is_exact=first.is_exact and second.is_exact,
    )


def question_after(request: Request, providers: Providers) -> str:
    """One that follows a request in the same words, and was not split off."""
    calls = request.calls or request.waiting
    if not calls or _has_free_text(calls, providers):
        return ""
    tails = (tail for _, tail in cuts(request.words, request.language, "joint"))
    whole = (tail for tail in tails if not _is_a_bare_question(tail, request.language))
    return next((tail for tail in whole if says(tail, request.language, "question")), "")


def _has_free_text(calls: Sequence[ToolCall], providers: Providers) -> bool:
    tools = filter(None, (providers.tool(call.name) for call in calls))
    return any(tool.dictated or Trait.FREE_TEXT in tool.traits for tool in tools)
