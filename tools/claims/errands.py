"""Whether the user's words ask for something to be done, or looked up, on their machine.

There are three witnesses: the wording, what the classifier took it for, and the turn before.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from sonia_tui.tools.claims.backdrop import Backdrop
from sonia_tui.tools.claims.request import clauses_in, plain_request, request_in
from sonia_tui.tools.claims.wording import Wording, holds, plain, wordings
from sonia_tui.tools.contract import Deed

# live: a look whose answer does not keep. account: whether she has done something.
Kind = Literal["change", "look", "live", "account"]

_FRAGMENT_WORDS = 8
_LABEL = re.compile(r'"label": "([^"]{1,60})"')
_OPENING = "^(?:(?:{polite}|{entreaty}) (?:, )?){0,6}"
_PASTED = re.compile(r"(?::\s|\n)\s*+(?:\S++\s++){4}")


@dataclass(frozen=True)
class Errand:
    kind: Kind
    clause: str


def errands_in(words: str, earlier: Sequence[Deed], backdrop: Backdrop) -> list[Errand]:
    text, request = plain_request(words), request_in(words)
    is_made_up = request.wants_fiction or request.wants_draft
    if (is_made_up and not request.orders) or holds("^{supposing}", text):
        return []
    errands = [*_orders(text, backdrop)]
    if has_text := bool(_PASTED.search(words)):  # the answer may well be in it
        errands = [errand for errand in errands if errand.kind == "change"]
    else:
        errands += filter(None, (_look(each, earlier, backdrop) for each in _sentences(text)))
    if not (errands or has_text or is_for_words(text)):
        errands += filter(None, [_implied(text, earlier, backdrop) or _pending(text, backdrop)])
    return list(dict.fromkeys(errands))


def is_for_words(text: str) -> bool:
    """By its form alone, whatever it is about: "how do I", "explain", "I have set my alarm"."""
    if holds("{longing}|{needing}", text) and not holds("howto", text):
        return False
    return holds(_OPENING + "(?:{verbal}|{own})|{howto}|{wordy}", text)


def _sentences(text: str) -> list[str]:
    return [each.strip() for each in re.findall(r"(?:[^.!?]|\.(?=\w))+[.!?]?", text)]


def _is_question(sentence: str) -> bool:
    is_asked = sentence.endswith("?") or holds(_OPENING + "{asking}", sentence)
    return is_asked and not holds("^(?:{polite} (?:, )?){0,3}{entreaty}", sentence)


def _orders(text: str, backdrop: Backdrop) -> Iterator[Errand]:
    for sentence in _sentences(text):
        # "Kill Bill was directed by whom?"
        if backdrop.talk and not backdrop.is_doubtful and _is_question(sentence):
            continue
        for clause in clauses_in(sentence):
            kinds = (_ordered(wording, clause, backdrop) for wording in wordings())
            yield from (Errand(kind, clause) for kind in kinds if kind)
            if " :" in clause:
                return  # the rest is the text to work on


def _ordered(wording: Wording, clause: str, backdrop: Backdrop) -> Kind | None:
    """An order is told by its grammar, so its verb need be on no list. Those for words are."""
    opening = wording[_OPENING + r"(?=\w)\S+"].match(clause)
    if not opening:
        return None
    order = clause[opening[0].rfind(" ") + 1 :].partition(" :")[0]
    is_own = _is_own(order, backdrop)
    if wording["longing"].search(clause) and not wording["howto"].search(clause):
        return "change"
    if wording["looking"].match(order):
        return "look" if is_own and not wording["howto"].search(order) else None
    if wording["verbal"].match(order) or wording["{editing} {wordy}"].match(order):
        return None
    if wording["firm"].match(order):
        return None if backdrop.talk in ("fiction", "task") and not is_own else "change"
    if wording["wordy"].search(order) or not wording["{base}|{imperative}"].match(order):
        return None
    if is_own:
        return "change"
    if backdrop.needs_words or wording["handiwork"].search(order) or " :" in clause:
        return None
    # With no object of the user's, it is about what she has just written, if there is any.
    is_open = backdrop.talk == "unclear" and not backdrop.last_reply
    return "change" if is_open or wording["{thing}|{asset}"].search(order) else None


def _is_own(text: str, backdrop: Backdrop) -> bool:
    """Whether it names something of the user's. "The oven" may be any oven."""
    if holds("mine", text):
        return True
    return holds("owned", text) and not (backdrop.needs_words or holds("generic", text))


def _look(sentence: str, earlier: Sequence[Deed], backdrop: Backdrop) -> Errand | None:
    if not _is_question(sentence) or holds("howto", sentence):
        return None
    for wording in wordings():
        found = wording[_OPENING + "{accounting} (?P<deed>(?:{base}|{past}).*)"].match(sentence)
        if found and holds("^{firm}|{thing}|^{effected}", found["deed"]):
            return Errand("account", found["deed"])
    if holds("^(?:{and} )?(?:{polite} )?{settled} ?\\??$", sentence):
        return Errand("account", sentence)
    timers = [deed.text for deed in earlier if "timer" in deed.name]
    labels = {plain(label) for each in timers for label in _LABEL.findall(each)} - {""}
    is_general = backdrop.needs_words or holds("generic", sentence)
    is_timed = any(f" {label} " in f" {sentence} " for label in labels)
    if is_timed and holds("progress", sentence) and not holds("usual", sentence):
        return Errand("live", sentence)
    if holds("{live}(?: now| so far)? ?\\??$", sentence):
        return Errand("live", sentence)
    if not is_general and (holds("live", sentence) or (timers and holds("awaiting", sentence))):
        return Errand("live", sentence)
    if backdrop.talk == "personal" and not is_general and holds("{elapsed}|{kept}", sentence):
        return Errand("live" if holds("elapsed", sentence) else "look", sentence)
    if _is_own(sentence, backdrop) or (holds("having", sentence) and not is_general):
        return Errand("look", sentence)
    return None


def _implied(text: str, earlier: Sequence[Deed], backdrop: Backdrop) -> Errand | None:
    """Words with no order in them, such as "and another for the carrots, six minutes"."""
    if _is_question(text):
        # Any question about computers is taken for a command, and one about shops for unavailable.
        is_wide = backdrop.kind in ("command", "unavailable")
        is_meant = backdrop.needs_a_call and (not is_wide or holds("situated", text))
        return Errand("look", text) if is_meant and not holds("generic", text) else None
    is_a_need = backdrop.is_doubtful and holds("{needing}(?: \\S+){0,3} {asset}", text)
    if backdrop.needs_a_call or is_a_need:
        return Errand("look" if holds(_OPENING + "{looking}", text) else "change", text)
    is_again, is_timed = holds("again", text), holds("{duration}|{hour}", text)
    is_fragment = len(text.split()) <= _FRAGMENT_WORDS and not holds("subject", text)
    is_fragment = is_fragment and not (backdrop.talk == "remark" and backdrop.is_sure)
    if earlier and earlier[-1].changes and not backdrop.last_reply:
        goes_on = is_timed and (is_again or is_fragment)
        goes_on = goes_on or holds("{likewise}|, (?:{duration}|{figure})(?: [.!])?$", text)
        goes_on = goes_on or (backdrop.talk == "unclear" and is_fragment)
    else:
        is_an_answer = backdrop.last_reply.endswith("?")
        goes_on = is_timed and (is_again or backdrop.is_doubtful or is_fragment)
        goes_on = goes_on and not (is_an_answer or (backdrop.needs_words and backdrop.is_sure))
    return Errand("change", text) if goes_on else None


def _pending(text: str, backdrop: Backdrop) -> Errand | None:
    """An answer to her question about an errand, or a yes to her offer of one."""
    questions = [each for each in _sentences(plain(backdrop.last_reply[-400:])) if each[-1:] == "?"]
    is_an_answer = len(text.split()) <= _FRAGMENT_WORDS and not _is_question(text)
    if not (questions and is_an_answer) or holds("declining", text):
        return None
    for wording in wordings():
        offer = wording["{proposal} (?P<what>.+)"].search(questions[-1])
        what = offer["what"] if offer and holds("^{assent}", text) else ""
        if holds("{mine}|{near}|^{firm}", what) and not is_for_words(what):
            return Errand("look" if holds("^{looking}", what) else "change", what)
    is_open = not holds("{closing} \\?", questions[-1]) and backdrop.told
    return next(iter(errands_in(backdrop.told[-1], (), Backdrop())), None) if is_open else None
