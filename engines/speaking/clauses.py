"""Cuts a streaming reply into clauses to speak. How the stream itself was cut makes no difference.

The wait for the first clause is the reply's latency, so it is short. Each clause then buys time
for a longer one, which sounds better.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from sonia_tui.config.languages import words_in_any
from sonia_tui.engines.speaking.speakable import speakable
from sonia_tui.engines.speech.spoken.joints import may_go_on


@dataclass(frozen=True)
class Clause:
    source: str  # the sources, joined, are exactly the reply
    spoken: str  # empty if there is nothing to say


class _Pace(NamedTuple):
    """How many words a clause needs before it may end at each kind of place."""

    comma: int
    before_phrase: int
    after_content_word: int
    anywhere: int


_FIRST, _EARLY, _SETTLED = _Pace(1, 3, 4, 7), _Pace(2, 7, 11, 14), _Pace(12, 22, 30, 36)
_EARLY_WORDS = 12
_MOST_WORDS_HELD = 12  # past its pace, for a clause that has nothing but numbers to end on

_PHRASE_OPENERS = frozenset(words_in_any("phrase_openers"))
_LEANING = _PHRASE_OPENERS | frozenset(words_in_any("leaning"))
_ABBREVIATIONS = frozenset(words_in_any("abbreviations"))
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+")
_OPENERS, _CLOSERS = "\"'“‘«([*_`", "\"'”’»)]*_`"
_FENCES = ("```", "~~~")


class ClauseSplitter:
    """For one reply."""

    def __init__(self) -> None:
        self._words: list[str] = []  # of the open clause, each with the space before it
        self._space: list[str] = []
        self._word: list[str] = []
        self._clause_starts_line = True
        self._word_starts_line = True
        self._fence = ""  # the mark that opened the block of code, while inside it
        self._in_code = False  # also true for the rest of the line that closes the block
        self._words_spoken = 0
        self._ready: list[Clause] = []

    def push(self, delta: str) -> list[Clause]:
        for char in delta:
            self._take(char)
        ready, self._ready = self._ready, []
        return ready

    def flush(self) -> list[Clause]:
        if self._space or self._word:
            self._close_word()
        self._cut()
        return self.push("")

    def so_far(self) -> list[Clause]:
        """As much of the open clause as can stand alone, for a voice that cannot wait."""
        fewest = 2 if self._words_spoken else 3  # the first must last until the next is made
        for count in range(0 if self._in_code else len(self._words), fewest - 1, -1):
            words = self._words[:count]
            last = words[-1].strip().lower()
            if not (last in _LEANING or last.endswith(".") or may_go_on(words)):  # as "St." does
                self._cut(keep=len(self._words) - count)
                break
        return self.push("")

    def _take(self, char: str) -> None:
        if not char.isspace():
            self._word.append(char)
            if char in ",!" and self._is_opening_word():
                self._end_word()
            return
        if self._word:
            self._end_word()
        if char == "\n":
            self._cut(ends_line=True)
            self._in_code = bool(self._fence)
            self._clause_starts_line = self._word_starts_line = True
        self._space.append(char)

    def _is_opening_word(self) -> bool:
        """After a plain word, "," or "!" ends the first clause with no wait for the next token."""
        is_short = not self._words_spoken and len(self._word) < 30
        return is_short and "".join(self._word[:-1]).isalpha()

    def _end_word(self) -> None:
        starts_line = self._word_starts_line
        word = self._close_word()
        if self._in_code:
            return
        pace, count = self._pace(), len(self._words)
        ending = word.rstrip(_CLOSERS)
        is_list_number = starts_line and ending.removesuffix(".").isdigit()
        ends_sentence = ending.endswith(("!", "?", "…")) or _is_full_stop(ending)
        ends_clause = ending.endswith((",", ";", ":", "—", "–")) and count >= pace.comma
        if (ends_sentence and not is_list_number) or ends_clause:
            self._cut_unless_joined()
        elif count > pace.before_phrase and self._opens_phrase():
            self._cut(keep=1)
        elif count >= pace.anywhere or (count >= pace.after_content_word and _stands_alone(word)):
            self._cut_unless_joined()

    def _cut_unless_joined(self) -> None:
        """Never inside "3:05 PM" or "March 4, 2026", which are put into words as a whole."""
        is_overdue = len(self._words) >= self._pace().anywhere + _MOST_WORDS_HELD
        if is_overdue or not may_go_on(self._words):
            self._cut()

    def _close_word(self) -> str:
        word = "".join(self._word)
        self._words.append("".join(self._space) + word)
        self._space, self._word = [], []
        if self._word_starts_line and word.startswith(self._fence or _FENCES):
            self._fence = "" if self._fence else word[:3]
            self._in_code = True
        elif self._fence and word.endswith(self._fence):
            self._fence = ""
        self._word_starts_line = False
        return word

    def _opens_phrase(self) -> bool:
        before, word = (word.strip() for word in self._words[-2:])
        return word in _PHRASE_OPENERS and before.lower() not in _LEANING and before[-1].isalpha()

    def _pace(self) -> _Pace:
        if not self._words_spoken:
            return _FIRST
        return _EARLY if self._words_spoken < _EARLY_WORDS else _SETTLED

    def _cut(self, keep: int = 0, ends_line: bool = False) -> None:
        count = len(self._words) - keep
        if not count:
            return
        source, self._words = "".join(self._words[:count]), self._words[count:]
        spoken = "" if self._in_code else speakable(source, self._clause_starts_line)
        if ends_line and spoken and (spoken[-1].isalnum() or spoken[-1] in "%°€$£"):
            spoken += "."  # a heading or an item of a list
        self._ready.append(Clause(source, spoken))
        self._words_spoken += len(spoken.split())
        self._clause_starts_line = False


def _is_full_stop(word: str) -> bool:
    bare = word.lstrip(_OPENERS).rpartition("'")[2].lower()
    is_short_form = bare[:-1] in _ABBREVIATIONS or ("'" not in word and _INITIALS.fullmatch(bare))
    return word.endswith(".") and not is_short_form


def _stands_alone(word: str) -> bool:
    """Numbers, names and words like "the" belong with what follows."""
    return word.isalpha() and word.islower() and word not in _LEANING
