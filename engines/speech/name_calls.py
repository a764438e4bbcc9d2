"""Whether some words call her by name, and what they then ask."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language, language_data
from sonia_tui.engines.speech.language import language_of
from sonia_tui.tools.reading.names import sound_of
from sonia_tui.tools.words import is_unpunctuated, words_of

PAUSE = "\n"  # between phrases that were recognised one by one
_WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = re.compile(r"[.?!…]+(?=\s|$)\s*|\n\s*")
_MARKS = ' \n,.!?;:…—–-"“”«»'


@dataclass(frozen=True)
class Call:
    request: str  # without her name, and without any talk before it. Empty for the name alone
    starts_at: int  # where in the text the request does
    words_after: int  # the name. While there are few, more may yet turn it into talk about her
    earlier: str  # the talk before it


def holds_name(text: str, name: str) -> bool:
    return any(_mentions(text, name))


def opens_like_a_request(text: str, language: Language) -> bool:
    return _has(language, "opening", _without_hailing(text, language), "^")


def opens_like_a_question(text: str, language: Language) -> bool:
    """Or like an order; but not like a remark, as a request may."""
    line = _without_hailing(text, language)
    return _has(language, "opening", line, "^") and not _has(language, "remarking", line, "^")


def begins_like(name: str, unhinted: str, hinted: str) -> bool:
    """Whether the words that the hint turned into her name start with its sound, unlike "Tonya"."""
    replaced = set(words_of(unhinted)) - set(words_of(hinted))
    return any(
        sound_of(word, DEFAULT_LANGUAGE)[:1] == _sound_of_name(name)[:1] for word in replaced
    )


def without_name_at_edge(text: str, name: str) -> str:
    for start, end in _mentions(text, name):
        if not words_of(text[:start]) or not words_of(text[end:]):
            return _tidy(text[:start].rstrip(_MARKS) or text[end:].lstrip(_MARKS))
    return text


def without_misheard_name(text: str, request: str) -> str:
    """`request` followed her name in an earlier reading. A word or two before it are that name."""
    opening, words = words_of(request)[:2], list(_WORD.finditer(text))
    for word in words[:3] if len(opening) == 2 else ():
        if words_of(text[word.start() :])[:2] == opening:
            return _tidy(text[word.start() :])
    return text


def find_call(
    text: str, name: str, language: Language, is_request: Callable[[str], bool] = lambda _: False,
    since: int = 0,
) -> Call | None:  # fmt: skip
    """`is_request` knows the plain wordings. A name that stands before `since` is passed over."""
    for start, end in _mentions(text, name):
        if start < since:
            continue
        spoken_in = language_of(text[:start] + text[end:], language)
        if call := _call_at(text, start, end, spoken_in, is_request):
            return call
    return None


def _call_at(
    text: str, start: int, end: int, language: Language, is_request: Callable[[str], bool]
) -> Call | None:
    head, rest = text[:start].rstrip(_MARKS), text[end:].lstrip(_MARKS)
    gap_before, gap_after = text[len(head) : start], text[end : len(text) - len(rest)]
    starts_anew = _SENTENCE_END.search(gap_before) and opens_like_a_question(rest, language)
    if not ("?" in gap_before or starts_anew) and _has(language, "before_about", head[-80:], "$"):
        return None
    begins = _sentence_start(text, start)
    before, count = text[begins : len(head)], len(words_of(rest))
    is_bare = is_unpunctuated(text)
    if is_bare and before and rest and is_request(f"{before} {rest}"):
        return Call(_tidy(f"{before} {rest}"), begins, count, text[:begins])
    is_hailed = is_bare and _has(language, "greeting", before, "$")
    is_set_off = bool(gap_after.strip(" ")) or is_hailed
    # After "Sonia," or "hey Sonia", only a full stop says that no question follows.
    may_ask = is_hailed or "," in gap_after
    if rest and not _addresses_her(rest, is_set_off, may_ask, language, is_request):
        return None
    if not _without_hailing(before, language):
        if rest:
            return Call(_tidy(rest), len(text) - len(rest), count, text[:begins])
        # As in "What time is it? Sonia?"
        earlier = _sentence_start(text, len(text[:begins].rstrip(_MARKS)))
        last = text[earlier:begins]
        if opens_like_a_question(last, language) or (last and is_request(last)):
            return Call(_tidy(last), earlier, 0, text[:earlier])
        return Call("", len(text), 0, text[:begins])
    opens = opens_like_a_request(before, language)
    is_plain_end = opens and _has(language, "ending", before, "$") and (is_set_off or not rest)
    turns_to_her = is_bare and _turns_to_her(before, rest, language)
    if turns_to_her and not is_plain_end:
        return Call(_tidy(rest), len(text) - len(rest), count, text[: len(head)])
    if not (gap_before.strip(" ") or is_plain_end):
        return None
    if not opens_like_a_question(before, language) and opens_like_a_request(rest, language):
        return Call(_tidy(rest), len(text) - len(rest), count, text[: len(head)])
    return Call(_tidy(f"{before}{gap_after}{rest}"), begins, count, text[:begins])


def _addresses_her(
    rest: str, is_set_off: bool, may_ask: bool, language: Language,
    is_request: Callable[[str], bool],
) -> bool:  # fmt: skip
    found = _SENTENCE_END.search(rest)
    sentence = rest[: found.end()] if found else rest
    if _has(language, "about", rest, "^"):
        return is_request(sentence)
    opens = _has(language, "opening", rest, "^")
    if not _has(language, "about_or_asking", rest, "^"):
        return is_set_off or opens or is_request(sentence)
    if found and found[0].strip():
        return ("?" in sentence and (is_set_off or opens)) or is_request(sentence)
    return may_ask or _has(language, "asking", sentence, "^") or is_request(sentence)


def _turns_to_her(before: str, rest: str, language: Language) -> bool:
    """With no marks to show it, as in "we can sign on friday sonia flip a coin"."""
    is_hers = _has(language, "before_a_subject", before, "$") or _has(language, "did", rest, "^")
    return not is_hers and opens_like_a_question(rest, language)


def _mentions(text: str, name: str) -> Iterator[tuple[int, int]]:
    """Where it stands, in any spelling that sounds the same."""
    words, size = list(_WORD.finditer(text)), len(words_of(name))
    for first, last in zip(words, words[size - 1 :], strict=False):
        if sound_of(text[first.start() : last.end()], DEFAULT_LANGUAGE) == _sound_of_name(name):
            yield first.start(), last.end()


@lru_cache(maxsize=4)
def _sound_of_name(name: str) -> str:
    """Whisper spells a name in the English way, whatever is spoken around it."""
    return sound_of(name, DEFAULT_LANGUAGE)


def _sentence_start(text: str, at: int) -> int:
    return max((found.end() for found in _SENTENCE_END.finditer(text, 0, at)), default=0)


def _without_hailing(text: str, language: Language) -> str:
    line = " ".join(words_of(text))
    while found := _pattern(language, "hailing", "^").search(line):
        line = line[found.end() :].lstrip()
    return line


def _has(language: Language, kind: str, text: str, side: str) -> bool:
    return bool(_pattern(language, kind, side).search(" ".join(words_of(text))))


@cache
def _pattern(language: Language, kind: str, side: str) -> re.Pattern[str]:
    either = language_data(language, "calls")[kind].strip().replace("\n", "|")
    return re.compile(rf"^(?:{either})\b" if side == "^" else rf"\b(?:{either})$")


def _tidy(request: str) -> str:
    line = " ".join(request.split())
    return line[:1].upper() + line[1:]
