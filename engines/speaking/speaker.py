"""Plays one speech after another, and keeps in the conversation exactly what was heard of each."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sonia_tui.engines.audio.chime import chime
from sonia_tui.engines.audio.ports import AUDIBLE
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.events import Partial, Timeline
from sonia_tui.engines.hearing.echo_guard import TextGuard
from sonia_tui.engines.speaking.clauses import Clause
from sonia_tui.engines.speaking.speech import Keep, Piece, Progress, Speech
from sonia_tui.engines.speech.spoken.progress import written_so_far

AHEAD_S = 4  # how far synthesis may run ahead of the speaker


@dataclass
class _Span:
    """A clause and the player's positions of its sound."""

    clause: Clause
    start: int
    end: int
    pieces: list[Piece] = field(default_factory=list)


class Speaker:
    def __init__(self, context: EngineContext) -> None:
        self.echo = TextGuard()
        self.held = False  # while the user may be speaking
        self._context, self._player = context, context.player
        self._queue: deque[Speech] = deque()
        self._spans: list[_Span] = []
        self._begun = 0  # spans that have started to play
        self._last_audible: int | None = None

    @property
    def current(self) -> Speech | None:
        return self._queue[0] if self._queue else None

    @property
    def is_ringing(self) -> bool:
        announcement = self.current.announcement if self.current else None
        return announcement is not None and announcement.kind == "ring"

    @property
    def has_begun(self) -> bool:
        return self._begun > 0

    @property
    def heard_s(self) -> float:
        if not self._spans or not self._player:
            return 0.0
        return max(0, self._player.position - self._spans[0].start) / self._player.rate

    def say(self, speech: Speech) -> None:
        self._queue.append(speech)

    def cut_in(self, speeches: Sequence[Speech]) -> None:
        """Say these first. What they cut short goes on afterwards, from the start of its clause."""
        if speech := self.current:
            position = self._player.position if self._player else 0
            over = [span for span in self._spans[:-1] if span.end <= position]
            speech.heard_before += "".join(span.clause.source for span in over)
            unheard = [piece for span in self._spans[len(over) :] for piece in span.pieces]
            speech.pieces.extendleft(reversed(unheard))
            self._fall_silent()
        self._queue.extendleft(reversed(speeches))

    def hold(self, held: bool) -> None:
        self.held = held
        if self._player:
            self._player.paused = held

    def tick(self, now_s: float) -> None:
        while speech := self.current:
            if speech.over.is_set():
                self._drop(speech)
            elif speech.announcement and speech.announcement.withdrawn.cancelled:
                self._end(speech, interrupted=True)
            elif self.held or not self._play(speech, now_s):
                return

    def cut(self, forget: bool = False) -> None:
        """End all speech now. With `forget`, even what was heard stays out of the conversation."""
        while speech := self.current:
            if forget or speech.over.is_set():
                self._drop(speech)
            else:
                self._end(speech, interrupted=True)
        self._context.conversation.drop_citations()

    def _play(self, speech: Speech, now_s: float) -> bool:
        """Returns whether the speech came to its end."""
        synthesised = speech.sound is Progress.WHOLE
        while speech.pieces:
            self._enqueue(speech, speech.pieces.popleft())
        player = self._player
        speech.allow(not player or player.queued < AHEAD_S * player.rate)
        if player and self._spans and self._context.live:
            speech.keep_ahead(player.queued / player.rate)
        if player and player.queued and self._context.live:
            self.echo.sounding(now_s)
        self._follow(speech)
        if synthesised and player:
            player.finish()
        if synthesised and not (player and player.queued):
            self.echo.played_to_its_end()
            self._end(speech, interrupted=False)
            return True
        return False

    def _enqueue(self, speech: Speech, piece: Piece) -> None:
        start = end = 0
        if player := self._player:
            if not self._spans and speech.announcement and speech.announcement.kind == "ring":
                player.play(chime(player.rate))
            end = player.play(piece.audio)
            start = end - len(piece.audio)
            if len(audible := np.flatnonzero(np.abs(piece.audio) > AUDIBLE)):
                self._last_audible = start + int(audible[-1])
        if piece.clause:
            self._spans.append(_Span(piece.clause, start, end))
        self._spans[-1].end = end
        self._spans[-1].pieces.append(piece)
        if speech.stopwatch and (len(piece.audio) or not player):
            speech.stopwatch.mark("end_of_turn")
            self._context.emit(speech.stopwatch.latency(player.latency_s if player else 0.0))
            speech.stopwatch = None

    def _follow(self, speech: Speech) -> None:
        """Show each clause as it starts to play."""
        position, before = self._player.position if self._player else 0, self._begun
        for span in self._spans[self._begun :]:
            if span.start <= position:
                self._begun += 1
                self.echo.spoke(span.clause.spoken, speech.language)
                self._context.emit(Timeline("phrase", span.clause.source.strip()))
        if self._begun > before:
            shown = "".join(span.clause.source for span in self._spans[: self._begun])
            self._context.emit(Partial((speech.heard_before + shown).strip()))

    def _heard(self, speech: Speech) -> str:
        position, text = self._player.position if self._player else 0, speech.heard_before
        for span in self._spans:
            if position >= span.end:
                text += span.clause.source
            elif position > span.start:
                share = (position - span.start) / (span.end - span.start)
                text += written_so_far(span.clause.source, speech.language, share)
        return text.strip()

    def _end(self, speech: Speech, interrupted: bool) -> None:
        context, text = self._context, self._heard(speech)
        if self._last_audible is not None and not interrupted:
            context.emit(Timeline("pronunciation_ended"))
        if text and speech.keep is not Keep.NOTHING:
            aside, free = speech.keep is Keep.ASIDE, speech.keep is Keep.FREE
            add, announced = context.conversation.add_assistant, speech.announcement is not None
            context.emit(add(text, interrupted, aside, free, announced))
            self._begun = 0
        self._drop(speech, complete=not interrupted)

    def _drop(self, speech: Speech, complete: bool = False) -> None:
        self._fall_silent()
        if speech.announcement:
            self._context.toolbox.announced(speech.announcement, complete)
        self._queue.popleft()
        speech.abandon()

    def _fall_silent(self) -> None:
        if self._begun:
            self._context.emit(Partial(""))
        if self._player:
            self._player.clear()
            self._player.paused = self.held
        self._spans, self._begun, self._last_audible = [], 0, None
