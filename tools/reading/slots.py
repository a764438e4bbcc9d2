"""The wildcards that several grammars share: each turns a phrase into arguments, or refuses it."""

import re
from collections.abc import Callable
from typing import Any

from sonia_tui.config.languages import language_data
from sonia_tui.tools.reading.durations import DURATION
from sonia_tui.tools.reading.said import Phrase, durations_in, grammar_words
from sonia_tui.tools.reading.saying import spoken_duration

Filled = dict[str, Any] | None
Reader = Callable[[Phrase], Filled]

LABEL_WORDS = 4
TASK_CHARACTERS = 200
_LEADING_MARKS = re.compile(r"^[,.:;!?…]*\s*(?:[-—–:]\s+)?")
_QUOTED = re.compile(r"""["“«'‘]([^"“”«»]*)["”»'’]""")


def is_content(phrase: Phrase) -> bool:
    """Not just "that", nor something with a second request in it."""
    language, joined = phrase.language, f" {' '.join(phrase.words)} "
    if any(f" {each} " in joined for each in grammar_words(language, "second_requests")):
        return False
    return says_something(phrase)


def says_something(phrase: Phrase) -> bool:
    language = phrase.language
    empty = {*grammar_words(language, "empty"), *grammar_words(language, "articles")}
    return not set(phrase.words) <= empty


def trimmed(said: str) -> str:
    """The user's own wording, less the marks that set it off from the request."""
    text = _LEADING_MARKS.sub("", said).strip().rstrip(".,;: ")
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].rstrip(".") if quoted else text


def label(phrase: Phrase) -> Filled:
    phrase = phrase.without("articles")
    # With no verb before it, only one word: "Tom wants timer for 5 minutes" is no request.
    is_unfit = (
        len(phrase.words) > (LABEL_WORDS if phrase.span.start or _is_a_heading(phrase) else 1)
        or re.search(r"[,.;!?]", phrase.text)
        or len(phrase.text) > TASK_CHARACTERS
        or {DURATION, *grammar_words(phrase.language, "never_in_labels")} & {*phrase.words}
        or _starts_with_a_quantity(phrase)
    )
    return {"label": phrase.text} if is_content(phrase) and not is_unfit else None


def _is_a_heading(phrase: Phrase) -> bool:
    """As in "washing machine timer, one hour"."""
    after = [phrase.said.text[t.end :] for t in phrase.said.tokens[phrase.span.stop :][:1]]
    return len(phrase.span) == 2 and any(text.startswith((",", ":")) for text in after)


def _which(phrase: Phrase) -> Filled:
    bare = phrase.without("articles")
    if bare.words == [DURATION]:
        return {"label": spoken_duration(bare.tokens[0].seconds or 0, phrase.language)}
    return _pointer(phrase) or label(phrase)


def _pointer(phrase: Phrase) -> Filled:
    """As in "the first", "both" or "it"."""
    data = language_data(phrase.language, "grammar/common")
    for each in (phrase, phrase.without("articles")):
        if " ".join(each.words) in {*data["pointers"], *data["places"]}:
            return {"label": each.text}
    return None


def _group(phrase: Phrase) -> Filled:
    """As in "both of the" or "both tea", before a plural."""
    phrase = phrase.without("articles")
    first, rest = (Phrase(phrase.said, span) for span in (phrase.span[:1], phrase.span[1:]))
    if not (pointer := _pointer(first)) or not rest.span or not is_content(rest):
        return pointer
    name = label(rest.without("empty"))
    return {"label": f"{first.text} {name['label']}"} if name else None


def _about(phrase: Phrase) -> Filled:
    phrase = phrase.without("articles")
    return {"text": phrase.text} if is_content(phrase) else None


def _index(phrase: Phrase) -> Filled:
    words, places = " ".join(phrase.words), language_data(phrase.language, "grammar/common")
    number = places["places"].get(words) or durations_in(phrase.language).number(words)
    return {"index": int(number)} if number and number == int(number) else None


def _task(phrase: Phrase) -> Filled:
    text = trimmed(phrase.with_marks)
    fits = len(text) <= TASK_CHARACTERS and not _starts_with_a_quantity(phrase)
    return {"label": text.rstrip("?!")} if fits and is_content(phrase) else None


def _text(phrase: Phrase) -> Filled:
    """Nothing inside a note is a second request."""
    return {"text": trimmed(phrase.with_marks)} if says_something(phrase) else None


def _dictated(phrase: Phrase) -> Filled:
    return _text(phrase) if phrase.with_marks.startswith((",", ":", ".")) else None


def _statement(phrase: Phrase) -> Filled:
    """With no question mark, "remember that time we went to Rome" is still no note."""
    recalls = phrase.words[:1] and phrase.words[0] in grammar_words(phrase.language, "occasions")
    is_asked = recalls and set(phrase.words[1:2]) & {*grammar_words(phrase.language, "recalling")}
    return None if is_asked or trimmed(phrase.with_marks).endswith("?") else _text(phrase)


def _starts_with_a_quantity(phrase: Phrase) -> bool:
    word = phrase.words[0]
    return not word[0].isalpha() or durations_in(phrase.language).number(word) is not None


READERS: dict[str, Reader] = {
    "label": label,
    "which": _which,
    "pointer": _pointer,
    "group": _group,
    "about": _about,
    "index": _index,
    "task": _task,
    "text": _text,
    "dictated": _dictated,
    "statement": _statement,
}
