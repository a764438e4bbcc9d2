"""Turns the text channel into sound for the player and text for the screen."""

from collections import deque
from typing import TYPE_CHECKING

import numpy as np

from sonia_tui.engines.audio.chime import chime
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.duplex.engine import set_buffering
from sonia_tui.engines.duplex.voicechat.reply import Reply
from sonia_tui.engines.duplex.voicechat.timeline import BOS, EOS, FRAME_MS, OUTPUT_SAMPLES
from sonia_tui.engines.events import Latency, Partial, Timeline
from sonia_tui.engines.speech.spoken import prepare_spoken_form, spoken_form
from sonia_tui.engines.speech.spoken.progress import written_so_far
from sonia_tui.tools.contract import Announcement

if TYPE_CHECKING:
    from sonia_tui.engines.duplex.voicechat.model import Model

_LANGUAGE = "en"  # the only one that the model speaks
SILENT_FRAME = np.zeros(OUTPUT_SAMPLES, np.float32)


class Mouth:
    def __init__(self, context: EngineContext, model: "Model") -> None:
        self._context = context
        self._model = model
        self._audible_until = 0  # a position of the player's
        self._playing: deque[tuple[Announcement, int]] = deque()
        set_buffering(context, OUTPUT_SAMPLES)
        prepare_spoken_form(_LANGUAGE)

    def keep_silent(self) -> None:
        """Only a recording needs it: live, queued silence would keep a gap's delay for ever."""
        if self._context.player and not self._context.live:
            self._context.player.play(SILENT_FRAME)

    def script(self, text: str, announcement: Announcement | None = None) -> Reply:
        """A reply of fixed words."""
        words = spoken_form(text, _LANGUAGE)
        return Reply(deque(self._model.encode(words)), announcement, text if words != text else "")

    def say(self, reply: Reply, token: int, refinement_steps: int) -> None:
        sound = self._model.speech.speak(token, refinement_steps)
        is_text = reply.add(token, sound)
        verdict = reply.judge(self.text_of(reply.tokens), is_over=token == EOS)
        if reply.claims and self._context.player:  # text runs ahead, so its sound can still wait
            self._context.player.paused = verdict != "sound"
        if is_text and verdict == "sound":
            text = self._shown(reply, reply.tokens)
            self._context.emit(Partial(text))
            if self.text_of(reply.tokens).endswith((".", "!", "?")):
                self._context.emit(Timeline("phrase", text))
        if player := self._context.player:
            if token == BOS and reply.announcement and reply.announcement.kind == "ring":
                player.play(chime(player.rate))
            if not reply.quiet_frames:
                self._report_latency(reply)
            end = player.play(sound)
            self._audible_until = self._audible_until if reply.quiet_frames else end

    def finish(self, reply: Reply) -> str:
        """Let the reply play out, and give its text."""
        if self._context.player:
            self._context.player.finish()
        if reply.announcement:
            self._playing.append((reply.announcement, self._audible_until))
        if reply.quiet_frames < reply.frames:
            ago = f"-{reply.quiet_frames * FRAME_MS} ms"
            self._context.emit(Timeline("pronunciation_ended", ago))
        self.report_played()
        return self._shown(reply, reply.tokens)

    def cut(self, reply: Reply) -> str:
        """Silence the reply at once, and give the part that was heard."""
        player = self._context.player
        unplayed = player.queued // OUTPUT_SAMPLES if player else 0
        if player and (self._context.live or player.paused):
            player.clear()
        if reply.announcement:
            self._context.toolbox.announced(reply.announcement, complete=False)
        if reply.written:
            return self._shown(reply, reply.heard_tokens(unplayed))
        heard, whole = self.text_of(reply.heard_tokens(unplayed)), self.text_of(reply.tokens)
        in_a_word = whole[len(heard) : len(heard) + 1].isalnum()
        return heard.rpartition(" ")[0] if in_a_word else heard

    def report_played(self) -> None:
        player = self._context.player
        while self._playing and (not player or player.position >= self._playing[0][1]):
            self._context.toolbox.announced(self._playing.popleft()[0])

    def _report_latency(self, reply: Reply) -> None:
        """In frames from the last recognised word, so the RNN-T's own lag is left out."""
        if reply.waited_frames is None:
            return
        buffered = self._context.settings.prebuffer_frames - 1 if self._context.live else 0
        frames = {
            "end_of_turn": reply.waited_frames,
            "synthesis": reply.frames,
            "buffer": max(0, buffered),
        }
        laps = {lap: float(count * FRAME_MS) for lap, count in frames.items()}
        self._context.emit(Latency(sum(laps.values()), laps))
        reply.waited_frames = None

    def _shown(self, reply: Reply, tokens: list[int]) -> str:
        if not reply.written:
            return self.text_of(tokens)
        return written_so_far(reply.written, _LANGUAGE, reply.share_of_script(len(tokens))).strip()

    def text_of(self, tokens: list[int]) -> str:
        """Without the half of a character that the last token may hold."""
        return self._model.decode(tokens).rstrip("\ufffd").strip()
