"""Keeps a dose, a medicine or a reassurance out of a model's reply, whatever was asked. Pure."""

import re
from collections.abc import Iterable
from functools import cached_property

from sonia_tui.tools.contract import Deed
from sonia_tui.tools.understanding.health.topics import matches
from sonia_tui.tools.words import words_of

_TOPIC_OF = {"dose": "medicine", "named_drug": "medicine", "reassuring": "food"}
_WORDS_SEARCHED = 12
_WORDS_AFTER_A_FIGURE = 3  # as in "2 grams of paracetamol"
_WORD_CHARACTERS = 60


class AdviceGuard:
    """For one message. It may repeat a medicine that the user named, and what a call gave."""

    def __init__(self, words: str, deeds: Iterable[Deed]) -> None:
        self.caught = ""  # the topic of the advice
        self._users_words, self._deeds = words, deeds
        self._recent: list[str] = []  # whole words
        self._open_word = self._held = ""
        self._words_to_hold = 0

    def push(self, delta: str) -> str:
        """The text that may go on. What follows a figure waits until its unit is known.

        Advice is caught before the space that ends it goes on, so its last word is never voiced.
        """
        free = ""
        for piece in re.findall(r"\S+|\s", delta):
            self._held += piece
            if piece.isspace():
                self._end_word()
            else:
                self._open_word = (self._open_word + piece)[-_WORD_CHARACTERS:]
            if not self.caught and self._words_to_hold <= 0:
                free, self._held = free + self._held, ""
        return free

    def flush(self) -> str:
        self._end_word()
        free, self._held = self._held, ""
        return "" if self.caught else free

    @property
    def may_be_advice(self) -> bool:
        """For sound that cannot wait at every figure: whether it should wait here."""
        text = " ".join([*self._recent, self._open_word])
        return bool(self._topic_in(text)) or any(matches("dosing", text))

    def _end_word(self) -> None:
        word, self._open_word = self._open_word, ""
        if word and not self.caught:
            self._recent = [*self._recent[-_WORDS_SEARCHED:], word]
            self.caught = self._topic_in(" ".join(self._recent))
            is_figure = any(matches("figure", word))
            self._words_to_hold = _WORDS_AFTER_A_FIGURE if is_figure else self._words_to_hold - 1

    def _topic_in(self, text: str) -> str:
        for pattern, topic in _TOPIC_OF.items():
            if not all(self._has_source(pattern, found) for found in matches(pattern, text)):
                return topic
        return ""

    def _has_source(self, pattern: str, found: str) -> bool:
        is_users = pattern == "named_drug" and found in words_of(self._users_words)
        return is_users or f" {found} " in self._results

    @cached_property
    def _results(self) -> str:
        return f" {' '.join(word for deed in self._deeds for word in words_of(deed.text))} "
