"""Two guards against the assistant's own voice, for what the echo canceller lets through."""

from collections import deque
from difflib import SequenceMatcher

from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language
from sonia_tui.engines.audio.ports import AUDIBLE
from sonia_tui.engines.hearing.phrases import spoken_words
from sonia_tui.engines.speech.spoken import spoken_form

LEAKS_REMEMBERED = 250  # frames
LEAKS_NEEDED = 15
LEAK_MARGIN = 2.0
LEAST_LEAK = 0.01

WORDS_REMEMBERED = 60
TAIL_S = 1.5
LONE_WORD_TAIL_S = 0.5
TAIL_WORDS = 8  # a clause that was cut short was not played to its last word
LAST_WORDS = 2
LIKENESS = 0.7


class LevelGuard:
    """Learns how much of the speaker reaches the microphone. Sound no louder is not the user."""

    def __init__(self, cancelled: bool) -> None:
        self._first_guess = 0.05 if cancelled else 0.5
        self._leaks: deque[float] = deque(maxlen=LEAKS_REMEMBERED)
        self._doubtful: deque[float] = deque(maxlen=LEAKS_NEEDED)

    def explains(self, level: float, playback: float, user_speaking: bool) -> bool:
        if playback < AUDIBLE:
            return False
        leak = level / playback
        explained = leak <= LEAK_MARGIN * self._usual_leak()
        (self._leaks if explained and not user_speaking else self._doubtful).append(leak)
        return explained

    def settle(self, was_echo: bool) -> None:
        """What was taken for the user's speech has been understood."""
        if was_echo:
            self._leaks.extend([*self._doubtful] * 4)  # so that one false alarm moves the estimate
        self._doubtful.clear()

    def _usual_leak(self) -> float:
        if len(self._leaks) < LEAKS_NEEDED:
            return self._first_guess
        return max(LEAST_LEAK, sorted(self._leaks)[len(self._leaks) * 9 // 10])


class TextGuard:
    """Recognises the assistant's latest words, until well after they were played.

    A recogniser writes a number now in digits and now in words, so both forms are kept.
    """

    def __init__(self) -> None:
        self._words: deque[str] = deque(maxlen=WORDS_REMEMBERED)
        self._written: deque[str] = deque(maxlen=WORDS_REMEMBERED)
        self._language = DEFAULT_LANGUAGE
        self._sounding_until = -TAIL_S
        self._tail_words = TAIL_WORDS
        self._followed = ""

    def spoke(self, text: str, language: Language = DEFAULT_LANGUAGE) -> None:
        """`text` is as it was written."""
        self._language = language
        self._written.extend(spoken_words(text))
        self._words.extend(spoken_words(spoken_form(text, language)))

    def sounding(self, now: float) -> None:
        if now - self._sounding_until > 10 * TAIL_S:  # an earlier reply echoes no more
            self._words.clear()
            self._written.clear()
        self._sounding_until, self._tail_words = now, TAIL_WORDS

    def follow(self, reply: str, now: float) -> None:
        """A speech model's `reply` so far, whose last word may be half written, is sounding."""
        self.sounding(now)
        whole = reply.rpartition(" ")[0] if reply[-1:].isalnum() else reply
        if not self._followed.startswith(whole):
            self.spoke(whole.removeprefix(self._followed))
            self._followed = whole

    def played_to_its_end(self) -> None:
        """Only its last words can still echo, so "timer status" may follow "Timer set for…"."""
        self._tail_words = LAST_WORDS

    def is_echo(self, text: str, began: float) -> bool:
        heard = spoken_words(text)
        late = began - self._sounding_until
        # A single word that comes later is an answer: "Tea or coffee?" "Coffee."
        if not heard or late > (TAIL_S if len(heard) > 1 else LONE_WORD_TAIL_S):
            return False
        in_words, said = spoken_words(spoken_form(text, self._language)), list(self._words)
        if self._is_among(in_words, said, late):
            return True
        written = list(self._written)
        return (heard, written) != (in_words, said) and self._is_among(heard, written, late)

    def _is_among(self, heard: list[str], spoken: list[str], late: float) -> bool:
        if late > 0:
            spoken = spoken[-len(heard) - self._tail_words :]
        matcher = SequenceMatcher(b=" ".join(heard), autojunk=False)
        for start in range(len(spoken) if len(heard) <= len(spoken) + 2 else 0):
            matcher.set_seq1(" ".join(spoken[start : start + len(heard)]))
            if matcher.quick_ratio() >= LIKENESS and matcher.ratio() >= LIKENESS:
                return True
        return False
