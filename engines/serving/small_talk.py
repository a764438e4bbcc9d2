"""Lets through only those of a model's sentences that are small talk or fiction, and new. Pure."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.engines.speech.language import language_of
from sonia_tui.tools.reading.wording import patterns_of
from sonia_tui.tools.understanding.talk.patterns import is_a_question, says
from sonia_tui.tools.words import words_of

_NOT_SPEECH = re.compile(r"[*#`<>\[\]{}|=/@_$€£%]")
_ALIKE = 0.7  # the share of their words that two sentences have in common
_OPENING_WORDS, _OPENINGS_RECALLED = 3, 8
_COURTESIES = ("thanking", "parting", "greeting", "asking_after", "dropping")
_LONGEST_COURTESY = 5  # words
_LONGEST_EXCLAMATION = 6  # words
_SHORTEST_REPEAT = 5  # words

_SENTENCE = re.compile(r".*?(?:[.!?…]+[\"”')]*(?=\s)|\n)", re.DOTALL)
_SENTENCE_END = re.compile(r"[.!?…][\"”')]*$")


def sentences(pieces: Iterable[str]) -> Iterator[str]:
    """A model's text as it comes. Words after the last mark were cut off, and are left out."""
    text = ""
    for piece in pieces:
        text += piece
        while found := _SENTENCE.match(text):
            yield found[0]
            text = text[found.end() :]
    if _SENTENCE_END.search(text := re.sub(r"[^\w.!?…\"”')]+$", "", text)):
        yield text


def recent_openings(said: Sequence[str]) -> list[str]:
    """The first words of her last sentences, as they were written."""
    last = [each for reply in said[-_OPENINGS_RECALLED:] for each in sentences([reply])]
    openings = (" ".join(each.split()[:_OPENING_WORDS]) for each in last[-_OPENINGS_RECALLED:])
    return [opening for each in openings if (opening := each.rstrip(".!?…,"))]


class SmallTalk:
    """For the reply to `remark`. `given` holds the names that it may use, and `said` her earlier
    replies.
    """

    def __init__(self, remark: str, language: Language, given: str, said: Sequence[str]) -> None:
        self._language, self._given = language, frozenset(words_of(given))
        self._is_downcast = says("downcast", remark, language)
        self._said = [words_of(each) for reply in said for each in sentences([reply])]

    def filtered(self, pieces: Iterable[str]) -> Iterator[str]:
        for sentence in sentences(pieces):
            if self._is_allowed(sentence) and self._is_new(words := words_of(sentence)):
                self._said.append(words)
                yield sentence

    def _is_allowed(self, sentence: str) -> bool:
        language, words = self._language, words_of(sentence)
        if not words or _NOT_SPEECH.search(sentence) or language_of(sentence, language) != language:
            return False
        plain = " ".join(words)
        for feeling in patterns_of("talk", language, "her_feelings"):
            plain = feeling.sub("", plain)
        if says("speaking_of_herself", plain, language) or says("out_of_place", sentence, language):
            return False
        if self._is_downcast and says("cheering", sentence, language):
            return False
        if says("figure", sentence, language) or _names_in(sentence, language) - self._given:
            return False
        return not _informs(sentence, language)

    def _is_new(self, words: list[str]) -> bool:
        openings = [each[:_OPENING_WORDS] for each in self._said[-_OPENINGS_RECALLED:]]
        own = set(words)
        is_alike = any(len(own & {*x}) >= _ALIKE * len(own | {*x}) for x in self._said)
        return not is_alike and words[:_OPENING_WORDS] not in openings


def new_fiction(pieces: Iterable[str], language: Language, said: Sequence[str]) -> Iterator[str]:
    """A joke, story or poem, unless it is a refusal or was told before."""
    told, has_begun = " ".join(words_of(" ".join(said))), False
    for sentence in sentences(pieces):
        if not has_begun:
            words = words_of(sentence.rpartition(":")[2])
            is_told = len(words) >= _SHORTEST_REPEAT and " ".join(words) in told
            if is_told or says("declining", sentence, language):
                return
            has_begun = bool(words) and not says("agreeing", sentence, language)
        if has_begun:
            yield sentence


def with_nothing_new(pieces: Iterable[str], given: str, language: Language) -> Iterator[str]:
    """Up to the first sentence with a figure or a name that was not given."""
    known = set(words_of(given))
    for sentence in sentences(pieces):
        figures = {word for word in words_of(sentence) if says("figure", word, language)}
        if (figures | _names_in(sentence, language)) - known:
            return
        yield sentence


def courtesy(words: str, language: Language, said: Sequence[str]) -> str:
    """An unused reply to a bare greeting, thanks, goodbye or "never mind": a model does worse."""
    if len(words.split()) > _LONGEST_COURTESY or _situation_of(words, language) not in _COURTESIES:
        return ""
    reply = stock_reply(words, language, said)
    return "" if reply in said else reply


def stock_reply(words: str, language: Language, said: Sequence[str]) -> str:
    """For when nothing of the model's was let through: the one that was used longest ago."""
    stock = language_data(language, "prompts")["stock_replies"]
    situation = _situation_of(words, language)
    replies = alternatives(stock[situation])
    if situation in ("downcast", "glad"):
        replies += alternatives(stock["other"])
    last_used = {reply: at for at, reply in enumerate(said)}
    return min(replies, key=lambda reply: last_used.get(reply, -1))


def _situation_of(words: str, language: Language) -> str:
    def first_of(*situations: str) -> str:
        return next((each for each in situations if says(each, words, language)), "")

    is_asked = is_a_question(words, language)
    mood = "questioning" if is_asked else first_of("downcast", "glad")
    first = first_of("dropping", "asking_after", "thanking", "parting")
    return first or mood or first_of("greeting") or "other"


def _informs(sentence: str, language: Language) -> bool:
    """Whether it may say something of the world, rather than ask, wish or react."""
    if sentence.rstrip("\"”') \n").endswith("?") or says("reacting", sentence, language):
        return False
    is_brief = len(words_of(sentence)) <= _LONGEST_EXCLAMATION
    return not is_brief or says("describing", sentence, language)


def _names_in(sentence: str, language: Language) -> set[str]:
    words = re.findall(r"[^\W_]+", sentence)
    names = [word for word in words[1:] if word[0].isupper() and len(word) > 1]
    return set(
        words_of(" ".join(names if says("plain_start", sentence, language) else names + words[:1]))
    )
