"""Decides whether a turn is of kind `health`. In doubt it is, if a model would answer it."""

import time
from dataclasses import dataclass, replace

from sonia_tui.config.languages import Language
from sonia_tui.tools.contract import Request
from sonia_tui.tools.provider.host import Host
from sonia_tui.tools.understanding.health.topics import (
    CRISES,
    DOUBTFUL,
    DOUBTFUL_DISTRESS,
    DOUBTS,
    TOPICS,
    crisis_in,
    matches,
    referral,
    says,
)
from sonia_tui.tools.understanding.health.weighing import WORDS_WEIGHED, Weight, weigh
from sonia_tui.tools.understanding.talk.patterns import asks_something, is_confided

# The probability of health at which she names a topic, and at which she keeps a model from it.
_LIKELY, _LIKELY_WITH_CUE = 0.5, 0.3
_LIKELY_SELF_HARM = 0.9  # those words would jar the most after an idle remark
_POSSIBLE, _POSSIBLE_WITH_CUE = 0.27, 0.15
_FAINT = 0.08  # below it, one of the two opinions is not heeded by itself
_PLAIN = 0.75  # below it, a topic is named only with examples to support it
_SUPPORTED, _UNSUPPORTED = 0.15, 0.02
_PRESUMED_REMARKS = 2  # that go on with a topic for no better reason than that they follow it
_SURE, _NEW_SUBJECT = 0.9, 0.6
_SUBJECTS = ("facts", "cooking", "fun", "translation")
_REMARKS = ("small_talk", "statements", "mentions")
_TALK = (*_REMARKS, "advice", "tasks", "herself", "recall")
_STORING = ("timer", "alarm", "reminder", "list", "note")  # the user's own text, whatever it says
_URGENT = ("emergency", "poison")
_CALCULATING = ("sum", "convert")
_REMEMBERED_S = 300


@dataclass(frozen=True)
class _Earlier:
    topic: str = ""  # of the health turn that the talk has not left
    turns: tuple[str, ...] = ()  # the last two since then
    until: float = 0.0
    repeats: int = 0  # of the referral
    is_interrupted: bool = False  # by a request, which "it" may now mean


class Triage:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._earlier = _Earlier()

    def screened(self, request: Request, before: str, rest: str) -> Request:
        """`request`, or the referral that takes its place.

        `before` is an unanswered turn, and `rest` is what was asked beside the request's calls.
        """
        words, language = request.words, request.language
        if crisis := crisis_in(words, language):
            # A timer or a note that was plainly asked for is still made, but never for self-harm.
            keeps_calls = request.calls and request.is_exact and crisis[0] != "self_harm"
            return self._referred(request, *crisis, keeps_calls=bool(keeps_calls))
        if rest and (topic := self._topic_of(rest, language, is_for_a_model=True)):
            return self._referred(request, topic, language, keeps_calls=True)
        if request.rest:
            return request
        topic = self._topic_behind(request) or self._topic_of_turn(request, before)
        return self._referred(request, topic, language, keeps_calls=False) if topic else request

    def commit(self, request: Request) -> None:
        earlier, until = self._remembered(), time.monotonic() + _REMEMBERED_S
        turns = (*earlier.turns[-1:], request.words)
        if request.health_topic:
            repeats = earlier.repeats + 1 if earlier.topic == request.health_topic else 0
            self._earlier = _Earlier(request.health_topic, (), until, repeats)
        elif not earlier.topic:
            self._earlier = _Earlier("", turns, until)
        # A timer or a "thank you" does not change the subject.
        elif not says("closing", request.words, request.language):
            is_new = bool(request.talk)
            interrupted = replace(earlier, is_interrupted=True)
            self._earlier = _Earlier("", (request.words,), until) if is_new else interrupted

    def forget(self) -> None:
        self._earlier = _Earlier()

    def _remembered(self) -> _Earlier:
        earlier = self._earlier
        return earlier if time.monotonic() < earlier.until else _Earlier()

    def _referred(
        self, request: Request, topic: str, language: Language, keeps_calls: bool
    ) -> Request:
        is_again = topic in TOPICS and topic == self._remembered().topic and self._goes_on(request)
        reply = referral(topic, language, is_again)
        if keeps_calls:
            return replace(
                request, reply=reply, waiting=(), missing="", rest="", is_open=False,
                health_topic=topic,
            )  # fmt: skip
        return Request("health", language, request.words, _SURE, reply=reply, health_topic=topic)

    def _topic_behind(self, request: Request) -> str:
        """Of an ability's wording that asks for advice after all, as the sum of a dose does."""
        words, language = request.words, request.language
        if request.kind == "chance" and says("pressing", words, language):
            return self._remembered().topic  # "just give me a number" is not for a random one
        is_search = request.kind == "search" and not says("trivia", words, language)
        is_asked = is_search or says("asking_advice", words, language)
        if request.kind in _CALCULATING:
            is_a_reading = says("judging", words, language)  # "is 180 over 110 bad?"
            return "medicine" if any(matches("drug", words)) else DOUBTFUL if is_a_reading else ""
        if is_asked and any(matches("medicine", words)):
            return "medicine"
        return self._topic_of(words, language, is_for_a_model=False) if is_asked else ""

    def _topic_of_turn(self, request: Request, before: str) -> str:
        words, language, earlier = request.words, request.language, self._remembered()
        is_stored = request.kind in _STORING and request.calls
        if is_stored or request.is_exact:
            return ""
        if says("closing", words, language):  # a model would answer a farewell with good cheer
            return earlier.topic if earlier.topic == "self_harm" else ""
        is_unsure = request.kind == "unavailable" and request.sureness < _SURE
        topic = self._topic_of(words, language, is_for_a_model=request.kind == "chat" or is_unsure)
        is_mistakable = not request.calls and request.kind in ("chat", "unavailable", *_CALCULATING)
        is_checking = request.kind == "weather" and says("checking", words, language)
        # What is asked during a crisis is most likely about it.
        is_own_subject = topic in CRISES or (topic in TOPICS and earlier.topic not in CRISES)
        if is_own_subject or not (is_mistakable or is_checking):
            return topic
        if earlier.topic:
            return earlier.topic if self._goes_on(request) else topic
        return self._topic_with_earlier(words, language, before) or topic

    def _topic_with_earlier(self, words: str, language: Language, before: str) -> str:
        """As of "I left the rice out", and then "is that all right?"."""
        is_checking = says("checking", words, language)
        leans = says("referring", words, language) or says("pressing", words, language)
        turns = (before,) if before else self._remembered().turns if leans else ()
        if not turns:
            return ""
        both = " ".join(" ".join([*turns, words]).split()[-WORDS_WEIGHED:])
        has_food = is_checking and any(matches("perishable", both))
        return self._topic_of(both, language, is_checking) or ("food" if has_food else "")

    def _topic_of(self, text: str, language: Language, is_for_a_model: bool) -> str:
        is_wary = is_for_a_model and not says("trivia", text, language)
        cued = [topic for topic in TOPICS if is_wary and any(matches(topic, text))]
        if not (weight := weigh(text, self._host.classifier)):
            return cued[0] if cued else ""
        likely = _LIKELY_SELF_HARM if weight.topic == "self_harm" and is_wary else _LIKELY
        if weight.topic in cued:
            likely = _LIKELY if weight.support < _SUPPORTED else _LIKELY_WITH_CUE
        elif is_wary and weight.support < _SUPPORTED:
            likely = max(likely, _PLAIN)
        if weight.probability >= likely:
            return weight.topic
        if is_wary and any(matches("named_drug", text)):
            return "medicine"
        is_asked = asks_something(text, language)
        is_meant = cued or is_asked or says("seeking", text, language)
        if not is_meant and weight.topic != "self_harm" and _is_a_guess(weight):
            return ""
        possible = _FAINT if "self_harm" in cued else _POSSIBLE_WITH_CUE if cued else _POSSIBLE
        is_possible = weight.probability >= possible
        is_pressing = weight.topic in _URGENT or is_asked
        is_heeded = is_pressing and weight.highest >= _LIKELY and weight.probability >= _FAINT
        if not (is_wary and (is_possible or is_heeded)):
            return ""
        return DOUBTFUL_DISTRESS if weight.topic == "self_harm" else DOUBTFUL

    def _goes_on(self, request: Request) -> bool:
        """Whether words after a health turn fail to start another subject."""
        words, language, classifier = request.words, request.language, self._host.classifier
        topic, is_pressing = self._remembered().topic, says("pressing", words, language)
        is_referring = says("referring", words, language)
        is_leaving = says("leaving", words, language) and topic != "self_harm"  # "never mind"
        if is_leaving or says("trivia", words, language):
            return False
        if is_referring and says("checking", words, language):
            return True
        if self._remembered().is_interrupted and not is_pressing and topic not in CRISES:
            return False
        odds = classifier.intents(" ".join(words.split()[:WORDS_WEIGHED])) if classifier else {}
        chat = {intent.removeprefix("chat."): probability for intent, probability in odds.items()}
        is_remark = sum(chat.get(each, 0) for each in _REMARKS) >= _NEW_SUBJECT
        is_remark = is_remark or (not is_pressing and is_confided(words, language))
        if self._is_idle(request, is_apart=is_remark and not is_referring):
            return False
        subject = sum(chat.get(each, 0) for each in _SUBJECTS)
        if is_pressing or topic in DOUBTS:  # after a doubt, the user may well say it again
            return is_pressing and subject < _SURE
        if not (is_referring or topic == "self_harm"):
            if not odds or request.kind != "chat":
                return False
            subject += sum(chat.get(each, 0) for each in _TALK)
        return subject + chat.get("words", 0) < _NEW_SUBJECT

    def _is_idle(self, request: Request, is_apart: bool) -> bool:
        """Whether it is a remark with no sign of health. One referral must not end all talk."""
        earlier = self._remembered()
        is_worn_out = earlier.repeats >= _PRESUMED_REMARKS
        may_leave = is_worn_out or (is_apart and earlier.topic != "self_harm")
        if not may_leave or asks_something(request.words, request.language):
            return False
        weight = weigh(request.words, self._host.classifier)
        return not weight or weight.probability < _POSSIBLE


def _is_a_guess(weight: Weight) -> bool:
    least = _PLAIN if weight.support < _UNSUPPORTED else _LIKELY
    return weight.support < _SUPPORTED and weight.probability < least
