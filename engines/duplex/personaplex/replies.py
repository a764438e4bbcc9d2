"""Finds the replies in a model that never stops making frames. Frames are its only clock."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sonia_tui.config import limits
from sonia_tui.engines.audio.ports import AUDIBLE
from sonia_tui.engines.duplex.personaplex.streams import PAD

END_FRAMES = 15  # of silence end a reply
YIELD_FRAMES = 5  # are enough while the user is talking
WORDLESS_FRAMES = 50  # end one that trails off in noise
PATIENCE_FRAMES = 62  # a recording waits this long for an answer to begin
SENTENCE_ENDS = (".", "!", "?", "…")


@dataclass(frozen=True)
class Reply:
    text: str
    interrupted: bool
    frames_ago: int  # since its last sound


@dataclass
class _Open:
    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)  # in the player, by token
    last_sound: int = 0
    talked_over: bool = False


class Replies:
    def __init__(self, decode: Callable[[list[int]], str]) -> None:
        self.text = ""  # of the reply under way
        self._decode = decode
        self._open: _Open | None = None
        self._frame = self._last_word = self._last_voice = 0

    @property
    def under_way(self) -> bool:
        return self._open is not None

    @property
    def awaited(self) -> bool:
        """Whether the user spoke last, and recently enough for an answer to be likely."""
        is_recent = self._frame - self._last_voice < PATIENCE_FRAMES
        return is_recent and self._last_word <= self._last_voice

    def user_spoke(self) -> None:
        """The frame about to be pushed holds the user's voice."""
        self._last_voice = self._frame + 1

    def push(self, token: int, level: float, position: int, user_talking: bool) -> Reply | None:
        """Take a frame, which has played by `position`. Returns the reply that it ends."""
        self._frame += 1
        if token > PAD:
            self._open = self._open or _Open()
            self._open.tokens.append(token)
            self._open.positions.append(position)
            self._last_word = self._frame
            self.text = self._words(self._open.tokens)
        if not (reply := self._open):
            return None
        if token > PAD or level >= AUDIBLE:
            reply.last_sound = self._frame
            reply.talked_over = user_talking
        quiet = self._frame - reply.last_sound
        if (
            quiet >= (YIELD_FRAMES if user_talking else END_FRAMES)
            or self._frame - self._last_word >= WORDLESS_FRAMES
            or len(self.text) >= limits.REPLY_CHARACTERS
        ):
            cut_short = reply.talked_over and not self.text.endswith(SENTENCE_ENDS)
            return self._close(Reply(self.text, cut_short, quiet))
        return None

    def cut(self, played: int) -> Reply | None:
        """End the reply under way, keeping the words that had played."""
        if not (reply := self._open):
            return None
        heard = sum(position <= played for position in reply.positions)
        frames_ago = self._frame - reply.last_sound
        finished = frames_ago >= YIELD_FRAMES and heard == len(reply.tokens)
        return self._close(Reply(self._words(reply.tokens[:heard]), not finished, frames_ago))

    def _close(self, reply: Reply) -> Reply:
        self._open, self.text = None, ""
        return reply

    def _words(self, tokens: list[int]) -> str:
        # A character can take several byte tokens, and is shown once it is whole.
        return self._decode(tokens).rstrip("\ufffd").strip()
