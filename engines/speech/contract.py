"""What the cascade needs of a recogniser and of a voice."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from sonia_tui.config.languages import Language
from sonia_tui.engines.audio.ports import Audio

HEARING_RATE = 16_000
SPEAKING_RATE = 22_050


@dataclass(frozen=True)
class Heard:
    text: str  # empty if there were no words
    language: Language
    closure: float | None = None  # the probability that the sentence ends here, if known
    doubt: float = 0.0  # minus the mean log-probability of the words, if known
    unhinted: str = ""  # how it read, if her name came only once the recogniser was told of it


class Utterance(Protocol):
    """Each call is given all of the utterance's audio so far, and blocks.

    `caption` and `transcribe` run on different threads. Both may raise SoniaError.
    """

    def caption(self, audio: Audio) -> str:
        """A quick guess."""

    def transcribe(self, audio: Audio) -> Heard:
        """The best transcript. Called at every pause, so more audio may follow."""

    def make_way(self) -> None:
        """A newer transcript is wanted: calls under way may return early, with stale words."""


class Recogniser(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def guesses_freely(self) -> bool:
        """Whether a transcript asked for in mid-word costs nothing and spoils nothing."""

    def begin(self, language: Language | None) -> Utterance:
        """Cheap enough for the audio path. None detects the language."""


class Voice(Protocol):
    @property
    def name(self) -> str: ...

    def speak(self, text: str, language: Language, speed: float) -> Iterator[Audio]:
        """One clause as sound, starting with no silence. Blocks; raises SoniaError."""
