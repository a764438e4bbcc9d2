"""All that is known of the utterance under way."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sonia_tui.engines.hearing.tape import Tape
from sonia_tui.engines.speaking.stopwatch import Stopwatch
from sonia_tui.engines.speech.contract import Heard, Utterance
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Request


@dataclass
class Hearing(Tape):
    recognition: Utterance
    guesses_freely: bool
    began_s: float  # on the microphone's clock
    began_at: float  # on the monotonic clock
    words: str = ""  # the latest caption or transcript
    heard: Heard | None = None  # the transcript, while the pause that it was made in lasts
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    pause: Cancellation = field(default_factory=Cancellation)  # cancelled when the pause ends
    closed: bool = False  # ended by a key or by its length, whatever it sounds like
    is_echo: bool = False
    after_transcript: Callable[[], None] | None = None  # work of this pause that waits for it
    request: Request | None = None  # what `words` would ask for
    was_called: bool = False  # it was overheard at first, and may start with other talk
    called_for: str = ""  # the request, as far as it was heard then
    is_named: bool = False
    second_recognition: Utterance | None = None  # the larger recogniser's
    listen_again: Callable[[], None] | None = None  # it waits for a real pause
    transcribed_s: float = 0.0  # where the last transcript's sound ended

    @property
    def is_served(self) -> bool:
        """Whether these words are answered with no model."""
        return bool(self.request and (self.request.calls or self.request.reply))

    @property
    def is_command(self) -> bool:
        """Whether they are plainly a whole request."""
        return bool(self.request and self.request.calls and self.request.is_exact)
