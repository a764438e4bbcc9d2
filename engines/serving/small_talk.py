"""Lets through only those of a model's sentences that are small talk, and are new. Pure."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.engines.speech.language import language_of
from sonia_tui.tools._understanding.wording import patterns_of
from sonia_tui.tools.talk.patterns import says
from sonia_tui.tools.words import words_of

_CLAUSE = re.compile(r".*?(?:[.!?…]+[\"”')]*(?=\s)|[,;:](?=\s)|\n)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?:[.!?…][\"”')]*|\n)$")
_NOT_SPEECH = re.compile(r"[*#`<>\[\]{}|=/@_$€£%]")
_ALIKE = 0.7  # the share of their words that two sentences have in common
_OPENING_WORDS, _OPENINGS_RECALLED = 3, 8
_SITUATIONS = ("thanking", "parting", "greeting", "questioning")


class SmallTalk:
    """For one reply. `given` holds the names that it may use, and `said` her earlier replies."""

    def __init__(self, language: Language, given: str, said: Sequence[str]) -> None:
        self._language, self._given = language, frozenset(words_of(given))
        self._said = [words_of(each) for reply in said for each in _sentences_of(reply)]

    def filtered(self, pieces: Iterable[str]) -> Iterator[str]:
        """Clause by clause, so that the voice need not wait for a whole sentence."""
        sentence, released = "", 0
        for clause in _clauses(pieces):
            sentence += clause
            has_ended = bool(_SENTENCE_END.search(sentence))
            words, is_allowed = words_of(sentence), self._is_allowed(sentence)
            if released and not is_allowed:
                return
            if is_allowed and (released or self._is_new(words, has_ended)):
                yield sentence[released:]
                released = len(sentence)
            if has_ended:
                self._said += [words] * bool(released)
                sentence, released = "", 0

    def _is_allowed(self, sentence: str) -> bool:
        language, words = self._language, words_of(sentence)
        if not words or _NOT_SPEECH.search(sentence) or language_of(sentence, language) != language:
            return False
        plain = " ".join(words)
        for feeling in patterns_of("talk", language, "her_feelings"):
            plain = feeling.sub("", plain)
        if says("speaking_of_herself", plain, language) or says("out_of_place", sentence, language):
            return False
        return not (
            says("figure", sentence, language) or _names_in(sentence, language) - self._given
        )

    def _is_new(self, words: list[str], has_ended: bool) -> bool:
        if not has_ended and any(each[: len(words)] == words for each in self._said):
            return False  # as yet: the rest of the sentence will tell
        openings = [each[:_OPENING_WORDS] for each in self._said[-_OPENINGS_RECALLED:]]
        own = set(words)
        is_alike = any(len(own & {*x}) >= _ALIKE * len(own | {*x}) for x in self._said)
        return not is_alike and words[:_OPENING_WORDS] not in openings


def with_nothing_new(pieces: Iterable[str], given: str, language: Language) -> Iterator[str]:
    """Up to the first clause with a figure or a name that was not given."""
    known, sentence = set(words_of(given)), ""
    for clause in _clauses(pieces):
        sentence += clause
        figures = {word for word in words_of(clause) if says("figure", word, language)}
        if (figures | _names_in(sentence, language)) - known:
            return
        yield clause
        sentence = "" if _SENTENCE_END.search(sentence) else sentence


def stock_reply(words: str, language: Language, said: Sequence[str]) -> str:
    """For when nothing of the model's was let through: the one that was used longest ago."""
    fitting = (each for each in _SITUATIONS if says(each, words, language))
    situation = next(fitting, "questioning" if words.rstrip().endswith("?") else "other")
    last_used = {reply: at for at, reply in enumerate(said)}
    replies = alternatives(language_data(language, "prompts")["stock_replies"][situation])
    return min(replies, key=lambda reply: last_used.get(reply, -1))


def _names_in(sentence: str, language: Language) -> set[str]:
    words = re.findall(r"[^\W_]+", sentence)
    names = [word for word in words[1:] if word[0].isupper() and len(word) > 1]
    return set(
        words_of(" ".join(names if says("plain_start", sentence, language) else names + words[:1]))
    )


def _clauses(pieces: Iterable[str]) -> Iterator[str]:
    """Words after the last mark were cut off, and are left out."""
    text = ""
    for piece in pieces:
        text += piece
        while found := _CLAUSE.match(text):
            yield found[0]
            text = text[found.end() :]
    if _SENTENCE_END.search(text := re.sub(r"[^\w.!?…\"”')]+$", "", text)):
        yield text


def _sentences_of(reply: str) -> list[str]:
    return re.split(r"(?<=[.!?…])\s+", reply)
