"""When a pending action is approved. Pure: what happened and the time go in, a step comes out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from sonia_tui.config.languages import LANGUAGES, Language, words_in_any
from sonia_tui.tools.approval.answers import Answer, read_answer
from sonia_tui.tools.words import words_of

Outcome = Literal["approved", "denied", "lapsed", "dropped"]

LAPSE_SECONDS = 60.0
ECHO_SECONDS = 1.0  # how long after the question its echo may still begin
ECHO_SHARE = 0.7  # of an utterance's words
# A recogniser makes any short words of the question's last syllables: "Can you?", "All right."
SCRAP_SECONDS = 0.2
SCRAP_WORDS = 2
REPEATS = 2  # so that an echo cannot keep the question going


class Step(Enum):
    NOTHING = auto()
    HINT = auto()  # show how to answer
    ASK_AGAIN = auto()  # the whole question, which was cut short
    ASK_BRIEFLY = auto()  # only its last sentence
    NEW_TURN = auto()  # the words were no answer


@dataclass
class Pending:
    """One action's wait. Its first `outcome` is its last."""

    question: str
    opened_at: float
    outcome: Outcome | None = None
    _speaking: bool = True
    _said_at: float = math.inf  # when the latest asking was said to its end
    _heard_in_full: bool = False
    _answered_early: bool = False
    _repeats: int = 0

    def close(self, outcome: Outcome, now: float) -> None:
        self.tick(now)
        self.outcome = self.outcome or outcome

    def tick(self, now: float) -> None:
        if self.outcome is None and now >= self.opened_at + LAPSE_SECONDS:
            self.outcome = "lapsed"

    def question_ended(self, complete: bool, now: float) -> Step:
        self._speaking = False
        if complete:
            self._said_at, self._heard_in_full = now, True
        elif self._answered_early:
            return self._ask()
        return Step.NOTHING

    def hear(
        self, words: str, began: float | None, now: float, languages: Sequence[Language] = LANGUAGES
    ) -> Step:
        """`began` is None for typed words, which can be neither an echo nor clipped."""
        self.tick(now)
        if self.outcome:
            return Step.NEW_TURN
        answer = read_answer(words, languages)
        if answer is Answer.NO:
            self.outcome = "denied"
        elif answer is Answer.YES and (began is None or self._is_fresh(words, began)):
            self.outcome = "approved"
        elif answer is Answer.YES:
            self._answered_early = True
            return self._ask()
        elif began is not None and self._is_echo(words, began):
            return Step.HINT
        elif answer is Answer.UNCLEAR:
            return Step.HINT if began is None else self._ask()
        else:
            self.outcome = "dropped"
            return Step.NEW_TURN
        return Step.NOTHING

    def _is_fresh(self, utterance: str, began: float) -> bool:
        """Right at the question's end only the word itself will do: a "yeah" could be a scrap."""
        is_plain = not set(words_in_any("plain_yes")).isdisjoint(words_of(utterance))
        return began > self._said_at + (0 if is_plain else SCRAP_SECONDS)

    def _is_echo(self, utterance: str, began: float) -> bool:
        if began > self._said_at + ECHO_SECONDS:
            return False
        words, asked = words_of(utterance), set(words_of(self.question))
        if began <= self._said_at + SCRAP_SECONDS and len(words) <= SCRAP_WORDS:
            return True
        return sum(word in asked for word in words) >= ECHO_SHARE * len(words)

    def _ask(self) -> Step:
        if self._speaking or self._repeats == REPEATS or self.outcome:
            return Step.HINT
        self._repeats += 1
        self._speaking, self._said_at, self._answered_early = True, math.inf, False
        return Step.ASK_BRIEFLY if self._heard_in_full else Step.ASK_AGAIN
