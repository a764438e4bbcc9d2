"""A turn that the user keeps open, with "hold on" or by not yet saying "over". Pure."""

import math
import re
from collections.abc import Sequence

from sonia_tui.config.languages import Language, words_in
from sonia_tui.engines.hearing.phrases import is_filler, reads_finished

HELD_S = 20.0
_MARKS = " ,.;:…-—"


class HeldTurn:
    """The words so far. Their sound is let go, so that a long silence costs nothing."""

    def __init__(self) -> None:
        self.words = ""
        self.language: Language = "en"
        self.ends_s = math.inf  # when they are answered as they stand

    def keep(self, words: str, language: Language, now_s: float, needs_over: bool) -> None:
        before = before_holding(words, language)
        self.words, self.language = self.joined(words if before is None else before), language
        self.ends_s = math.inf if needs_over else now_s + HELD_S

    def joined(self, words: str) -> str:
        if not (self.words and words):
            return self.words or words
        is_whole = reads_finished(self.words, self.language) and not words[0].islower()
        return f"{self.words if is_whole else self.words.rstrip(_MARKS)} {words}"

    def forget(self) -> None:
        self.words, self.ends_s = "", math.inf


def before_over(text: str, language: Language) -> str | None:
    """None unless it ends in "over"."""
    before = _before(text, words_in(language, "overs"))
    return None if before is None else before.rstrip(" ,;:…-—")


def before_holding(text: str, language: Language) -> str | None:
    """None unless it ends in "hold on" or the like after a mark, unlike "how long is the wait"."""
    if (before := _before(text, words_in(language, "holds"))) is None:
        return None
    before = before.rstrip()
    if is_filler(before):
        return ""
    if before[-1].isalnum():
        return None
    earlier = before_holding(before, language)  # as in "wait, let me think"
    return before.rstrip(_MARKS) if earlier is None else earlier


def _before(text: str, phrases: Sequence[str]) -> str | None:
    endings = "|".join(r"\W+".join(re.findall(r"\w+", phrase)) for phrase in phrases)
    found = re.search(rf"(?i)(?<![\w'-])(?:{endings})\W*$", text)
    return text[: found.start()] if found else None
