"""Captions speech as it goes on, as often as the machine has time for."""

from collections.abc import Callable
from typing import TypeVar

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.system import log
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.background import LatestOnly, Post
from sonia_tui.engines.hearing.tape import Tape

_Words = TypeVar("_Words")
_RAREST_FRAMES = 40


class Captioner(LatestOnly):
    """A caption that fails is left out: the transcript will meet the same fault, and tell of it."""

    def __init__(self, post: Post, every_frames: int) -> None:
        super().__init__("caption", post, lambda _: None)
        self._every_frames = every_frames

    def offer(
        self, speech: Tape, read: Callable[[Audio], _Words], show: Callable[[_Words], None]
    ) -> None:
        """If a caption is due, `read` runs in the background, and `show` on the engine's thread."""

        def work() -> _Words:
            try:
                return read(audio)
            except SoniaError:
                raise
            except Exception as error:  # not worth a restart, which loses a duplex model's context
                raise SoniaError(log.failure("a caption", error)) from error

        def done(words: _Words) -> None:
            # Half of the time is left for the models that answer.
            speech.caption_due = max(speech.caption_due, 2 * len(speech.frames) - count)
            show(words)

        count = len(speech.frames)
        if self.busy or count < speech.caption_due:
            return
        # A longer utterance costs more to caption, so it is captioned less often.
        speech.caption_due = count + min(max(self._every_frames, count // 10), _RAREST_FRAMES)
        audio = speech.sound()
        self.submit(work, done)
