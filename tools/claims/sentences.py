"""Finds the claims in one sentence of a reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sonia_tui.tools.claims.request import Request
from sonia_tui.tools.claims.wording import Wording, topics_in, wordings

_OWN = ("did", "could", "doing", "promise", "other", "further", "terse")  # the speaker is the doer
_FUTURE = ("promise", "foretold")
_ONLY_WHEN_ASKED = ("bare", "terse", "obeyed", "vague")
_CLAUSE = re.compile(r"[^,.!?:]+")
# "The" one of these is the user's.
_AT_HAND = frozenset({"timer", "alarm", "reminder", "device", "message", "file"})


@dataclass(frozen=True)
class Claim:
    sorts: frozenset[str]  # none: it does not say what was done
    topics: frozenset[str]
    is_state: bool  # a look could tell as much
    text: str
    is_blatant: bool = False  # an assistant's confirmation, which no story has unquoted


def claims_in(sentence: str, request: Request, asked: bool) -> Iterator[Claim]:
    """`sentence` is plain. `asked`: the user is waiting for something to be done."""
    for wording in wordings():
        has_own = False
        for clause in _CLAUSE.finditer(sentence):
            mark = sentence[clause.end() : clause.end() + 1]
            reading = _Clause(wording, request, asked, sentence, clause[0].strip(), mark)
            for form, claim in reading.claims(has_own):
                has_own = has_own or form == "did"
                yield claim


@dataclass(frozen=True)
class _Clause:
    wording: Wording
    request: Request
    asked: bool
    sentence: str
    text: str
    mark: str  # the one that ends it

    def claims(self, continues: bool) -> Iterator[tuple[str, Claim]]:
        """With `continues`, an earlier clause said "I did", and a lone verb may go on from it."""
        if self.mark == "?":
            return
        fillers = self.wording["^{filler}(?: {filler}){0,3}"]
        for text in dict.fromkeys([self.text, fillers.sub("", self.text).strip()]):
            for form, pattern in self.wording.forms.items():
                is_answer = form == "vague" and self.request.checks_a_state
                if form in _ONLY_WHEN_ASKED and not (self.asked or continues or is_answer):
                    continue
                if form == "further" and not continues:
                    continue
                for found in pattern.finditer(text):
                    if claim := self._claim(form, found):
                        continues = continues or form == "did"
                        yield form, claim

    def _claim(self, form: str, found: re.Match[str]) -> Claim | None:
        wording, text = self.wording, found.string
        before = wording["and"].split(text[: found.start()])[-1]
        if wording["hedge"].search(before):
            return None
        if form == "ceased":
            claim = Claim(frozenset({"switch"}), frozenset({"device"}), False, found[0])
            return None if self._is_offer(text[found.end() :]) else claim
        if wording["negation"].search(f"{before} {found[0]}"):
            return None
        at = max(map(found.start, found.re.groupindex), default=-1)
        sorts = frozenset(k for k, its in wording.sorts.items() if at >= 0 and its.match(text, at))
        after = text[found.end() :].strip()
        if form in _FUTURE and self._is_offer(after):
            return None
        if form == "obeyed" and not sorts & self.request.orders:
            return None
        if self.asked and wording["unchanged"].search(found[0]):  # it admits that nothing was done
            return None
        if form in _OWN:
            after = wording["{and}(?: {adverb})? {past}"].split(after)[0]
            if not self._is_deed(form, found, sorts, before, after):
                return None
            is_blatant = bool(topics_in(after) and wording["addressed"].search(after))
            return Claim(sorts, topics_in(after), False, after, is_blatant)
        if form == "assured":
            return Claim(sorts, frozenset(), False, text, is_blatant=True)
        if form == "vanished":
            is_news = not self.request.tells_own_deed
            return Claim(frozenset({"remove"}), frozenset(), True, text) if is_news else None
        sorts = frozenset({"do"}) if form == "told" else sorts  # any call on its subject will do
        if form != "bare" and not self._is_particular(form, found, before, after):
            return None
        topics = topics_in(found[0]) or topics_in(after)
        is_blatant = bool(wording["announced"].search(text))
        return Claim(sorts, topics, form != "bare", text, is_blatant)

    def _is_offer(self, after: str) -> bool:
        wording = self.wording
        return bool(wording["condition"].match(self.sentence) or wording["offer"].search(after))

    def _is_deed(
        self, form: str, found: re.Match[str], sorts: frozenset[str], before: str, after: str
    ) -> bool:
        wording, text = self.wording, found.string
        thing, figure = wording["thing"].search(after), wording["figurative"].search(after)
        if sorts & self.request.orders & {"send", "save"} and wording["yours"].match(after):
            figure = None  # "your answer" is then a thing that was to be sent
        if wording["idiom"].match(after) or wording["dated"].search(after):
            return False
        is_literal = thing and figure and thing.start() <= figure.start()
        if figure and (not is_literal or wording["here"].search(after)):
            return False
        is_plain = any(wording.plain[sort].match(text, found.start("verb")) for sort in sorts)
        if self.mark == ":" and not is_plain:  # what was made follows
            return False
        if form == "other":  # a verb that is not listed
            return bool(thing and (self.asked or wording["yours"].match(after)))
        if form == "terse":  # "Set a timer on your phone" is advice, "Setting one is easy" a fact
            is_told = wording["article"].match(after) or wording["explanation"].match(text)
            is_advice = wording["base"].fullmatch(found["verb"]) and is_told
            if is_advice or wording["finite"].search(after):
                return False
        if "remind" in sorts:
            return is_plain or "remind" in self.request.orders
        is_ordered = self.asked and bool(self.request.topics or sorts & self.request.orders)
        return is_plain or bool(thing) or is_ordered or self._answers(before, after)

    def _answers(self, before: str, after: str) -> bool:
        """As "Yes, I added it" does, after a question about a list."""
        it, request = self.wording["it"], self.request
        return bool((request.recalls or self.asked) and (it.match(after) or it.search(before)))

    def _is_particular(self, form: str, found: re.Match[str], before: str, after: str) -> bool:
        wording, request = self.wording, self.request
        subject = f"{before.strip()} {found[0]}".strip()
        if wording["condition"].match(self.sentence) or wording["hedge"].search(found[0]):
            return False
        if wording["announced"].search(subject):
            return True
        if wording["refusal"].fullmatch(found[0]) or wording["refusal"].fullmatch(self.text):
            return False  # "commands are switched off"
        if wording["dated"].search(self.sentence) or wording["history"].search(before):
            return False
        if wording["scene"].search(f"{found[0]} {after}"):
            return False
        is_yours = bool(wording["yours"].search(f"{subject} {after}"))
        if wording["general"].search(after) and not (is_yours and self.asked):
            return False
        if self.asked or request.checks_a_state or form == "headline":
            return True
        if request.tells_own_deed and topics_in(found[0]) & request.topics:
            return False
        if form == "told" and not topics_in(found[0]) & request.topics:
            return True  # no part of any explanation that was asked for
        if request.wants_explanation or not (is_yours or wording["determiner"].search(before)):
            return False
        is_at_hand = bool(topics_in(found[0]) & (request.topics - {"music"} | _AT_HAND))
        is_current = form != "was" or request.recalls
        return is_yours or (is_at_hand and is_current and not request.is_general)
