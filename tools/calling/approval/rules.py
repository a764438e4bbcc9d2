"""When a pending action is approved. Pure: what happened and the time go in, a step comes out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from sonia_tui.config.languages import LANGUAGES, Language, words_in_any
from sonia_tui.tools.calling.approval.answers import Answer, read_answer
from sonia_tui.tools.calling.approval.word import Try, read_try
from sonia_tui.tools.words import words_of

Outcome = Literal["approved", "denied", "lapsed", "dropped"]

LAPSE_SECONDS = 60.0
ANSWER_SECONDS = 10.0  # how long after the question a spoken yes may still begin
ECHO_SECONDS = 1.0  # and its echo
ECHO_SHARE = 0.7  # of an utterance's words
# A recogniser makes any short words of the question's last syllables: "Can you?", "All right."
SCRAP_SECONDS = 0.2
SCRAP_WORDS = 2
REPEATS = 2  # so that an echo cannot keep the question going
WORD_TRIES = 3


class Step(Enum):
    NOTHING = auto()
    HINT = auto()  # show how to answer
    ASK_AGAIN = auto()  # the whole question, which was cut short
    ASK_BRIEFLY = auto()  # only its last sentence
    SAY_TOO_LATE = auto()  # and then the whole question
    SAY_WORD_NEEDED = auto()
    SAY_WORD_WRONG = auto()
    SAY_KEYS_ONLY = auto()  # from now on, speech can only refuse
    NEW_TURN = auto()  # the words were no answer


@dataclass
class Pending:
    """One action's wait. Its first `outcome` is its last."""

    question: str
    opened_at: float
    word: str = ""  # with one, no spoken yes approves
    is_keys_only: bool = False
    outcome: Outcome | None = None
    latest_words: str = ""  # hers, for telling their echo
    _speaking: bool = True
    _said_at: float = math.inf  # when her latest words were said to their end
    _heard_in_full: bool = False
    _answered_early: bool = False
    _repeats: int = 0
    _misses: int = 0
    _was_reminded: bool = False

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
        attempt = read_try(words, self.word) if self.word else Try.NONE
        is_yes, is_right = answer is Answer.YES, attempt is Try.RIGHT
        if answer is Answer.NO or attempt is Try.REFUSAL:
            self.outcome = "denied"
        elif answer is Answer.OTHER and attempt is Try.NONE and not self._is_echo(words, began):
            self.outcome = "dropped"
            return Step.NEW_TURN
        elif began is None:
            self.outcome = "approved" if is_yes or is_right else None
            return Step.NOTHING if self.outcome else Step.HINT
        elif self.is_keys_only:
            return Step.HINT
        elif is_right:
            self.outcome = "approved"
        elif is_yes:
            return self._hear_yes(words, began)
        elif attempt is Try.WRONG and not self._is_her_phrase(words, began):
            return self._miss()
        else:
            return Step.HINT if self._is_echo(words, began) else self._ask()
        return Step.NOTHING

    def _hear_yes(self, words: str, began: float) -> Step:
        """Any other speech ends the wait or has her ask anew, so a yes that counts is the first."""
        if self.word or not self._is_fresh(words, began):
            self._answered_early = True
            return self._ask()
        if began > self._said_at + ANSWER_SECONDS:
            return self._ask(Step.SAY_TOO_LATE)
        self.outcome = "approved"
        return Step.NOTHING

    def _is_fresh(self, utterance: str, began: float) -> bool:
        """Right at the question's end only the word itself will do: a "yeah" could be a scrap."""
        is_plain = not set(words_in_any("plain_yes")).isdisjoint(words_of(utterance))
        return began > self._said_at + (0 if is_plain else SCRAP_SECONDS)

    def _is_echo(self, utterance: str, began: float | None) -> bool:
        if began is None:
            return False
        is_brief = len(words_of(utterance)) <= SCRAP_WORDS
        is_scrap = is_brief and began <= self._said_at + SCRAP_SECONDS
        return is_scrap or self._is_her_phrase(utterance, began)

    def _is_her_phrase(self, utterance: str, began: float) -> bool:
        """A guess may be as short as a scrap, and must count all the same."""
        if began > self._said_at + ECHO_SECONDS:
            return False
        words, hers = words_of(utterance), set(words_of(f"{self.question} {self.latest_words}"))
        return sum(word in hers for word in words) >= ECHO_SHARE * len(words)

    def _miss(self) -> Step:
        self._misses += 1
        if self._misses == WORD_TRIES:
            return self._give_up_on_speech()
        return self._speak(Step.SAY_WORD_WRONG)

    def _ask(self, step: Step = Step.ASK_BRIEFLY) -> Step:
        if self._speaking or self.outcome or self.is_keys_only:
            return Step.HINT
        if self.word and self._heard_in_full:
            was_reminded, self._was_reminded = self._was_reminded, True
            return Step.HINT if was_reminded else self._speak(Step.SAY_WORD_NEEDED)
        if self._repeats == REPEATS:
            return Step.HINT if self.word else self._give_up_on_speech()
        self._repeats += 1
        return self._speak(step if self._heard_in_full else Step.ASK_AGAIN)

    def _give_up_on_speech(self) -> Step:
        self.is_keys_only = True
        return self._speak(Step.SAY_KEYS_ONLY)

    def _speak(self, step: Step) -> Step:
        self._speaking, self._said_at, self._answered_early = True, math.inf, False
        return step
