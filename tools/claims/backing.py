"""Whether a call that succeeded makes a claim true."""

import re
from functools import cached_property, lru_cache

from sonia_tui.config.languages import LANGUAGES
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.claims.sentences import Claim
from sonia_tui.tools.claims.wording import holds, plain, topics_in, wordings
from sonia_tui.tools.contract import Deed

_READ_CHARACTERS = 6000
# A tool named for one of these does nothing else. Any other may do more than its name says.
_NARROW = frozenset({"timer", "alarm", "reminder", "note", "list", "voice"})
_KIN = {
    "timer": {"reminder"}, "alarm": {"reminder"}, "reminder": {"alarm", "timer", "list"},
    "note": {"list"}, "list": {"note"}, "file": {"code", "note"}, "code": {"file"},
    "watch": {"reminder", "code"}, "music": {"voice"}, "device": {"voice"},
}  # fmt: skip
_NEED_EVIDENCE = frozenset({"send", "remove", "buy"})
_OPEN_VERBS = re.compile(r"\b(set|update|call|control|manage|run|exec|execute)\b")


class _Evidence:
    """A deed in plain words."""

    def __init__(self, deed: Deed) -> None:
        words = re.sub(r"[_.-]+|(?<=[a-z])(?=[A-Z])", " ", deed.name).lower()
        self.name = re.sub(r"^list (?=\w+s$)", "get ", words)  # list_timers is not about a list
        self.text = plain(re.sub(r"[_/=\"]", " ", deed.text[:_READ_CHARACTERS]))
        self.topics = topics_in(self.name.replace("ring", "ring timer alarm"))
        is_unconfirmed = any(tr_in(each, "mcp.unconfirmed") in deed.text for each in LANGUAGES)
        self.changes = deed.changes and not is_unconfirmed

    @cached_property
    def mentions(self) -> frozenset[str]:
        return topics_in(self.text)


_evidence = lru_cache(maxsize=128)(_Evidence)


def backs(done: Deed, claim: Claim) -> bool:
    deed = _evidence(done)
    if not _is_on_topic(deed, claim):
        return False
    if not deed.changes:
        return _shows(deed, claim)
    if not claim.sorts:
        return not (claim.is_state and claim.topics and "remove" in _sorts(deed.name))
    if claim.sorts & (_sorts(deed.name) | {"do"}):
        return True
    if _is_narrow(deed):  # by its own words: change_timer says "Added a minute"
        return bool(claim.sorts & _told(deed.text) - _NEED_EVIDENCE)
    if claim.sorts & (_sorts(deed.text) | _told(deed.text)):
        return True
    is_open = _OPEN_VERBS.search(deed.name) or not _sorts(deed.name)
    return bool(is_open and claim.sorts - _NEED_EVIDENCE)


def _shows(read: _Evidence, claim: Claim) -> bool:
    if _is_narrow(read) and holds("empty", read.text):
        return False
    if not claim.is_state:
        is_lookup = not claim.sorts or (claim.sorts == {"run"} and not _is_narrow(read))
        return is_lookup or (claim.sorts == {"remind"} and _is_narrow(read))
    return not claim.sorts & _NEED_EVIDENCE or bool(claim.sorts & _told(read.text))


def _is_narrow(deed: _Evidence) -> bool:
    return bool(deed.topics) and deed.topics <= _NARROW


def _is_on_topic(deed: _Evidence, claim: Claim) -> bool:
    if not claim.topics:
        return True
    known = deed.topics if _is_narrow(deed) else deed.topics | deed.mentions
    if claim.topics & known.union(*(_KIN.get(topic, ()) for topic in known)):
        return True
    if _is_narrow(deed):  # "I've added pizza", of a list
        return not claim.topics & (_NARROW | {"message", "device"}) and _shares_a_word(deed, claim)
    is_unnamed = deed.changes and not deed.topics and not claim.topics & _NARROW
    return is_unnamed or _shares_a_word(deed, claim)


def _shares_a_word(deed: _Evidence, claim: Claim) -> bool:
    words = re.findall(r"\w{4,}", claim.text)
    return any(word in deed.text for word in words if not holds("lead", word))


def _sorts(text: str) -> set[str]:
    """Those that a tool or a command with these words can do."""
    return {k for each in wordings() for k, its in each.tools.items() if its.search(text)} - {"do"}


def _told(text: str) -> set[str]:
    return {k for each in wordings() for k, its in each.sorts.items() if its.search(text)}
