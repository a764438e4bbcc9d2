"""Sorts the words that no ability takes. In doubt they are not small talk."""

from collections.abc import Mapping
from dataclasses import replace

from sonia_tui.config.languages import Language
from sonia_tui.tools.contract import Request, Talk
from sonia_tui.tools.provider.registry import Providers
from sonia_tui.tools.reading.said import LONGEST_CHARACTERS, after_opening
from sonia_tui.tools.understanding.talk.patterns import (
    asks_something,
    is_a_question,
    is_confided,
    names_a_file,
    says,
    without_lead_in,
)

_SORT_OF_INTENT: Mapping[str, Talk] = {
    "small_talk": "remark", "statements": "remark", "mentions": "remark", "replies": "remark",
    "fun": "fiction", "herself": "herself", "facts": "world", "words": "world",
    "cooking": "advice", "advice": "advice", "translation": "translation", "tasks": "task",
    "personal": "personal", "recall": "recall", "follow_up": "more", "unclear": "unclear",
}  # fmt: skip
_KINDS = {"remark": "chat", "fiction": "chat", "herself": "chat", "unclear": "unclear"}
_LIKELY, _SURE = 0.4, 0.75
_WORDS_WEIGHED = 40
_LONGEST_REACTION = 6  # words, such as a guess at a riddle


class Sorter:
    def __init__(self, providers: Providers) -> None:
        self._providers = providers
        self._last: Talk | None = None
        self._has_acted = False  # in the last turn

    def sorted(self, request: Request, before: str) -> Request:
        """`before` is an unanswered turn, which a pause may have cut from these words."""
        if request.rest:
            return replace(request, talk=self._sort_of(request.rest, request.language))
        if request.kind != "chat" or request.calls or request.reply:
            return request
        if before and not _stands_alone(request.words, request.language):
            request = replace(request, words=f"{before.rstrip('.…')} {request.words}")
        calls = self._providers.last_resort(request.words, request.language)
        if calls and (owner := self._providers.owner_of(calls[0])):
            return replace(request, kind=owner.kind(calls[0]), calls=tuple(calls))
        talk = self._sort_of(request.words, request.language)
        is_about_it = (f(request.words, request.language) for f in (_asks_for_more, _takes_it_back))
        if talk == "remark" and self._has_acted and any(is_about_it):
            talk = "unclear"  # any friendly word would pass for a confirmation
        return replace(request, kind=_KINDS.get(talk, "fact"), talk=talk)

    def commit(self, request: Request) -> None:
        self._last, self._has_acted = request.talk, bool(request.calls)

    def forget(self) -> None:
        self._last, self._has_acted = None, False

    def _sort_of(self, text: str, language: Language) -> Talk:
        if len(text) > LONGEST_CHARACTERS:
            return "task"
        words, classifier = without_lead_in(text, language), self._providers.context.host.classifier
        opening = " ".join(text.split()[:_WORDS_WEIGHED])
        odds = classifier.intents(opening) if classifier and words else {}
        sorts: dict[Talk, float] = dict.fromkeys(_SORT_OF_INTENT.values(), 0.0)
        for intent, each in _SORT_OF_INTENT.items():
            sorts[each] += odds.get(f"chat.{intent}", 0)
        best = max(sorts, key=lambda each: sorts[each])
        if says("translating", words, language):
            return "translation"
        is_question = is_a_question(text, language)
        if names_a_file(text, language):
            return "personal" if is_question else "unclear"
        if says("checking_a_deed", words, language):
            return "personal"
        if best == "more" and says("making_up", words, language):
            return "fiction"
        is_short = len(words.split()) <= _LONGEST_REACTION
        if best == "more" or (self._last == "fiction" and is_short and best == "unclear"):
            return self._going_on(is_question)
        if says("social", words, language):
            return "remark"
        if best == "remark" and "?" not in text and says("exclaiming", words, language):
            return "remark"
        if best == "remark" or not odds:
            return _as_remark(words, language, is_question, sorts, odds)
        if best == "fiction" and says("about_a_work", words, language):
            return "world"
        if best == "fiction":
            is_cued = says("making_up", words, language) and sorts[best] >= _LIKELY
            is_meant = is_cued or (sorts[best] >= _SURE and not says("asking", words, language))
            return "fiction" if is_meant else "world" if is_question else "unclear"
        if is_confided(text, language) and sorts[best] < _SURE:
            return "remark"
        if best in ("herself", "recall", "translation", "task") and sorts[best] < _LIKELY:
            return "advice" if is_question else "unclear"  # her words for those would be beside it
        return best

    def _going_on(self, is_question: bool) -> Talk:
        """As in "another one", "why?" and "and then?"."""
        if self._last in ("fiction", "remark"):
            return self._last
        is_after_a_question = self._last in ("world", "advice", "more")
        return "more" if is_after_a_question or is_question else "unclear"


def _stands_alone(text: str, language: Language) -> bool:
    is_social = says("social", without_lead_in(text, language), language)
    return is_social or asks_something(text.rstrip("? "), language)


def _asks_for_more(text: str, language: Language) -> bool:
    """As "and one for the carrots, six" does after a timer."""
    is_more = says("adding", text, language) or says("figure", text, language)
    return is_more and not is_confided(text, language)


def _takes_it_back(text: str, language: Language) -> bool:
    """As in "actually, I didn't"."""
    return bool(after_opening(text, language, "regrets")) and says("not", text, language)


def _as_remark(
    words: str, language: Language, is_question: bool, sorts: Mapping[Talk, float],
    odds: Mapping[str, float],
) -> Talk:  # fmt: skip
    """A question or an order is small talk only where the classifier is sure of that."""
    social = sum(odds.get(f"chat.{intent}", 0) for intent in ("small_talk", "replies"))
    if is_question:
        is_social = social >= (_LIKELY if says("to_her", words, language) else _SURE)
        return "remark" if is_social else "advice"
    if says("ordering", words, language):
        return "remark" if social >= _SURE else "unclear"
    if says("confiding", words, language) or sorts["remark"] >= _SURE or not odds:
        return "remark"
    if sorts["world"] + sorts["advice"] >= sorts["remark"] / 2:
        return "advice"
    return "remark" if sorts["remark"] >= _LIKELY else "unclear"
