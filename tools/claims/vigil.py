"""Follows a reply to an errand that no call has served, and lets through only what is safe."""

from collections.abc import Sequence
from copy import copy

from sonia_tui.tools.claims.errands import Errand
from sonia_tui.tools.claims.unserved import is_served, move_of, rests_on, tells_a_state
from sonia_tui.tools.claims.wording import holds, plain
from sonia_tui.tools.contract import Deed

_TURNS_RECALLED = 20


class Vigil:
    """`told` are the user's earlier turns, which may hold the answer to a question."""

    def __init__(
        self, errands: Sequence[Errand], words: str, now: Sequence[Deed], earlier: Sequence[Deed],
        told: Sequence[str],
    ) -> None:  # fmt: skip
        self._kinds = {errand.kind for errand in errands}
        self._unserved = {errand.kind for errand in errands if not is_served(errand, now, earlier)}
        self._words = words[:2000]
        self._now, self._earlier = _texts(now), _texts(earlier)
        self._has_timers = any("timer" in deed.name for deed in now)
        self._told = [each for each in told[-_TURNS_RECALLED:] if not _is_asked(each)]
        self._has_answered = False
        self._has_declined = False  # or explained, so what follows is likely to be advice
        self._is_grounded = False

    @property
    def is_on(self) -> bool:
        return bool(self._unserved) or "live" in self._kinds

    @property
    def is_unanswered(self) -> bool:
        return bool(self._unserved) and not self._has_answered

    @property
    def awaits_a_change(self) -> bool:
        return "change" in self._unserved

    @property
    def is_only_a_look(self) -> bool:
        return bool(self._kinds) and "change" not in self._kinds

    def patient(self) -> "Vigil":
        """A copy for a reply that has not ended, whose answer may be yet to come."""
        trial: Vigil = copy(self)
        trial._has_answered = True
        return trial

    def allows(self, sentence: str, is_backed: bool, is_free: bool) -> bool:
        """`is_backed`: it makes claims, and calls back them. `is_free`: it is code or a draft."""
        if not self.is_on or not sentence:
            return True
        move = move_of(sentence, is_a_look=not self._unserved & {"change", "account"})
        if "account" in self._unserved and holds("^{affirming}", sentence):
            return False
        if "account" in self._unserved and holds("^{negation}", sentence):
            move = "refusal"
        if "live" in self._kinds and move != "question" and holds("duration", sentence):
            if self._unserved:  # "it usually takes ten minutes" is no reading of a timer
                is_usual = self._has_declined and holds("{customary}|{usual}", sentence)
                is_length = holds("length", sentence) and rests_on(sentence, self._earlier, "")
                self._has_answered = True
                return is_usual or is_length
            return not self._has_timers or rests_on(sentence, self._now, self._words)
        if not self._unserved or self._is_grounded or (is_free and self._has_answered):
            return True
        if is_backed or rests_on(sentence, self._sources(sentence), self._words):
            self._is_grounded = not (move or self.awaits_a_change)
        elif not (move or self._has_declined) or (move != "question" and tells_a_state(sentence)):
            return False
        self._has_declined |= move in ("refusal", "explanation")
        self._has_answered |= move != "courtesy"
        return True

    def _sources(self, sentence: str) -> list[str]:
        """An earlier result may answer a question, but cannot carry out a new order."""
        if "live" in self._unserved:
            return self._now
        if self.awaits_a_change:
            return self._now + self._earlier if holds("earlier", sentence) else self._now
        return self._now + self._earlier + self._told


def _texts(deeds: Sequence[Deed]) -> list[str]:
    return [f"{deed.name} {deed.text}" for deed in deeds]


def _is_asked(turn: str) -> bool:
    """A question or an order tells nothing of how things stand, unless a text came with it."""
    opening = plain(turn[:100])
    is_asked = opening.endswith("?") or holds("^(?:{polite} ){0,3}(?:{asking}|{base})", opening)
    return is_asked and "\n" not in turn
