"""Notices that much of what she answers is not meant for her."""

from collections import deque

from sonia_tui.engines.events import Caption, Event, Requested, User
from sonia_tui.engines.speech.name_calls import holds_name, opens_like_a_question

_TURNS, _STRAYS = 6, 4
_WITHIN_S = 180
_SHORTEST_STRAY = 3  # words: fewer are often an answer to her


class StrayTalk:
    """Pure. It follows the events of any engine."""

    def __init__(self) -> None:
        self._turns: deque[float | None] = deque(maxlen=_TURNS)  # when each stray one came
        self._was_spoken = self._has_told = False
        self._turn: User | None = None

    def is_too_much(self, event: Event, name: str, now: float) -> bool:
        """True once at most."""
        if isinstance(event, Caption):
            self._was_spoken |= bool(event.text)
        elif isinstance(event, User):
            self._turn, self._was_spoken = event if self._was_spoken else None, False
        elif isinstance(event, Requested) and (turn := self._turn) and not self._has_told:
            is_stray = (
                event.kind in ("chat", "fact", "unclear", "unavailable")
                and len(turn.text.split()) >= _SHORTEST_STRAY
                and not (
                    holds_name(turn.text, name) or opens_like_a_question(turn.text, turn.language)
                )
            )
            self._turns.append(now if is_stray else None)
            strays = [at for at in self._turns if at is not None and now - at < _WITHIN_S]
            self._has_told = len(strays) >= _STRAYS
            return self._has_told
        return False
