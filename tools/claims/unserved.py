"""What may be said to an errand that no call has served: a question, a refusal or an explanation.

Anything else is taken for an invented outcome, however it is worded.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal

from sonia_tui.config.languages import LANGUAGES
from sonia_tui.tools.claims.backing import backs
from sonia_tui.tools.claims.errands import Errand
from sonia_tui.tools.claims.request import ordered
from sonia_tui.tools.claims.sentences import Claim
from sonia_tui.tools.claims.wording import Wording, holds, topics_in, wordings
from sonia_tui.tools.contract import Deed
from sonia_tui.tools.reading.heard import spelt

Move = Literal["refusal", "question", "explanation", "courtesy"]

_READ_CHARACTERS = 6000
_STEM = 5
_ANYTHING = Claim(frozenset(), frozenset(), False, "")
_ECHO_WORDS = 3  # "Six o'clock, morning or evening?"


def is_served(errand: Errand, now: Sequence[Deed], earlier: Sequence[Deed]) -> bool:
    if errand.kind == "account":
        verbs = (pair for wording in wordings() for pair in wording.sorts.items())
        done = frozenset(sort for sort, its in verbs if its.match(errand.clause))
        claim = Claim(done, topics_in(errand.clause), False, errand.clause)
        return any(backs(deed, claim) for deed in (*now, *earlier))
    if errand.kind != "change":
        return any(_may_tell(deed, errand) for deed in now)
    sorts = frozenset(ordered(errand.clause) - {"do"})
    claim = Claim(sorts, topics_in(errand.clause), False, errand.clause)
    # Any call of an open tool may be the way to do it. The sentences' own claims are still checked.
    return any(backs(deed, claim) or _is_open(deed) for deed in now) and (
        bool(sorts or claim.topics) or not holds("asset", errand.clause) or any(map(_is_open, now))
    )


def move_of(sentence: str, is_a_look: bool) -> Move | None:
    """`sentence` is plain. None: it states something."""
    moves = [_move(wording, sentence, is_a_look) for wording in wordings()]
    return next(filter(None, moves), None)


def tells_a_state(sentence: str) -> bool:
    """Whether any clause says how the user's things stand, even beside a refusal."""
    for wording in wordings():
        for clause in wording["[,.!:]|{and}"].split(sentence):
            is_told = wording["(?:{adverb} )?{particular}"].match(clause.strip())
            if is_told and not wording["{refusal}|{undone}"].search(clause):
                return True
    return False


def rests_on(sentence: str, sources: Sequence[str], asked: str) -> bool:
    """Whether the `sources` hold its figures, and some word that the user has not just `asked`."""
    known = set().union(*(_terms(each[:_READ_CHARACTERS]) for each in sources))
    terms = _terms(sentence)
    figures = {term for term in terms if term.isdecimal()}
    return bool(figures or (terms - _terms(asked)) & known) and figures <= known


def _may_tell(deed: Deed, errand: Errand) -> bool:
    """The clock and the timers tell nothing of a file."""
    if "datetime" in deed.name.split("_"):
        return errand.kind == "live" or not holds("owned", errand.clause)
    is_everyday = bool(topics_in(deed.name.replace("_", " ")) & {"timer", "alarm"})
    return not (is_everyday and holds("{filename}|readme", errand.clause))


def _is_open(deed: Deed) -> bool:
    return deed.changes and not topics_in(deed.name.replace("_", " ")) and backs(deed, _ANYTHING)


def _move(wording: Wording, sentence: str, is_a_look: bool) -> Move | None:
    clauses = [each.strip() for each in re.split(r" [,.!?:](?= |$)", f" {sentence}")]
    courtesies = wording["^(?:{courtesy}|{filler}|{and})(?: (?:{courtesy}|{filler}|{and})){0,4}"]
    clauses = [courtesies.sub("", each).strip() for each in clauses]
    clauses = [each for each in clauses if each and not wording["closing"].fullmatch(each)]
    if not clauses or re.fullmatch(r"\d{1,2} \.", sentence):  # a step's number answers nothing
        return "courtesy"
    first = clauses[0]
    if wording["finding"].search(first) or wording["reassurance"].search(first):
        return None
    refusal = wording["refusal" if is_a_look else "{refusal}|{undone}"]
    found = refusal.search(first)
    if found and not wording["and"].search(first, 0, found.start()):
        return "refusal"
    if wording["{consequence} {refusal}"].search(sentence):
        return "refusal"
    if sentence.endswith("?") and not wording["{closing} \\?"].search(sentence):
        before = clauses[:-1]
        is_echo = all(len(each.split()) <= _ECHO_WORDS for each in before)
        is_asked = wording["asking"].match(first) or not before
        if is_asked or (is_echo and not wording["finite"].search(" ".join(before))):
            return "question"
    return "explanation" if wording["explanation"].match(first) else None


def _terms(text: str) -> set[str]:
    words = re.findall(r"\d+|[^\W\d_]+", text.lower())
    words = [_numbers().get(word, word) for word in words]
    return {w[:_STEM] if w.isalpha() else w for w in words if w.isdecimal() or _is_telling(w)}


def _is_telling(word: str) -> bool:
    return len(word) > 3 and not holds("{lead}|{asking}", word)


@cache
def _numbers() -> dict[str, str]:
    """From two, since "one" is often no figure."""
    words = ((spelt(n, language), n) for language in LANGUAGES for n in range(2, 100))
    return {each[0]: str(n) for each, n in words if len(each) == 1}
