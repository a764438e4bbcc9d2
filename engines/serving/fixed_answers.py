"""What she says to words that no ability takes, where a small model may not answer them."""

from collections.abc import Sequence
from itertools import pairwise

from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr_in
from sonia_tui.engines.conversation import Entry
from sonia_tui.tools.contract import Request
from sonia_tui.tools.defining import brief
from sonia_tui.tools.reading.wording import is_said
from sonia_tui.tools.understanding.talk.patterns import (
    content_words,
    is_a_question,
    names_a_file,
    says,
    stem,
)

_LINES_SEARCHED = 200


def fixed_answer(request: Request, entries: Sequence[Entry], settings: Settings) -> str:
    """`entries` end with the request's own turn."""
    words, language = request.words, request.language
    if request.talk == "herself":
        fitting = (each for each in ("privacy", "origins") if says(each, words, language))
        return tr_in(language, f"talk.herself_{next(fitting, 'nature')}", name=settings.name)
    if request.talk == "personal" and names_a_file(words, language):
        return tr_in(language, "talk.file")
    if request.talk in ("personal", "recall"):
        return _from_the_conversation(request, entries[-_LINES_SEARCHED:-1])
    key = "unknown" if request.talk in ("world", "advice", None) else request.talk
    return tr_in(language, f"talk.{key}")


def _from_the_conversation(request: Request, entries: Sequence[Entry]) -> str:
    """The user's own words, quoted: those on the question's subject, or else their last."""
    language = request.language
    lines = [e.message["content"] for e in entries if e.message["role"] == "user" and not e.aside]
    wanted = _stems(request.words, language)
    # What became a note or a reminder is told from there, and not once it has been erased.
    stored = {a.message["content"] for a, b in pairwise(entries) if b.message.get("tool_calls")}
    told = (x for x in reversed(lines) if x not in stored and not is_a_question(x, language))
    if line := next((x for x in told if wanted and wanted < _stems(x, language)), ""):
        return tr_in(language, "talk.you_said", words=brief(line))
    is_recall = request.talk == "recall" and not is_said(
        "knowledge", "recalling", request.words, language
    )
    if is_recall and lines:
        return tr_in(language, "talk.you_last_said", words=brief(lines[-1]))
    return tr_in(language, "talk.nothing_yet" if is_recall else "talk.personal")


def _stems(text: str, language: Language) -> set[str]:
    return set(map(stem, content_words(text, language)))
