"""How long this speaker pauses within a turn, and so how long to wait after one."""

from collections import deque

SHORT_PAUSE_MS = 200
MIDDLE_PAUSE_MS = 800  # with the output's delay, it outlasts a hesitation of 900 ms
LONG_PAUSE_MS = 900
_FLUENT_PAUSE_MS = 480
_HESITANT_MS = 400
_MARGIN_MS = 200
_TELLING_MS = 1500  # a shorter turn has no room for a pause
_TURNS_REMEMBERED = 6


class PauseHabit:
    """A habit is what has happened twice lately, so that one odd pause changes nothing."""

    def __init__(self) -> None:
        self._misleading: deque[int] = deque([0, 0], maxlen=_TURNS_REMEMBERED)
        # A stranger is taken to be hesitant, until three turns show otherwise.
        self._longest = deque([MIDDLE_PAUSE_MS] * 2 + [0, 0], maxlen=_TURNS_REMEMBERED)
        self._misleading_ms = self._longest_ms = 0

    @property
    def short_pause_ms(self) -> int:
        """The wait after words that are plainly finished."""
        return min(max(SHORT_PAUSE_MS, sorted(self._misleading)[-2]), LONG_PAUSE_MS)

    @property
    def middle_pause_ms(self) -> int:
        """The wait after words that may be. A pause in this very turn counts at once."""
        usual = max(sorted(self._longest)[-2], self._longest_ms) + _MARGIN_MS
        return max(min(max(_FLUENT_PAUSE_MS, usual), MIDDLE_PAUSE_MS), self.short_pause_ms)

    @property
    def is_hesitant(self) -> bool:
        """In this turn, where one long pause foretells another."""
        return self._longest_ms >= _HESITANT_MS

    def went_on(self, pause_ms: int, seemed_finished: bool) -> None:
        self._longest_ms = max(self._longest_ms, pause_ms)
        if seemed_finished:
            self._misleading_ms = max(self._misleading_ms, pause_ms)

    def was_cut_off(self, pause_ms: int) -> None:
        """The turn before this one was ended in a pause of that length, and was not over."""
        self._longest.append(pause_ms)
        self.went_on(pause_ms, seemed_finished=True)

    def speech_ended(self, spoken_ms: int, was_a_turn: bool) -> None:
        if was_a_turn:
            self._misleading.append(self._misleading_ms)
        if was_a_turn and (spoken_ms >= _TELLING_MS or self._longest_ms >= _FLUENT_PAUSE_MS):
            self._longest.append(self._longest_ms)
        self._misleading_ms = self._longest_ms = 0
