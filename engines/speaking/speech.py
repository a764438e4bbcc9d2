"""One stretch of the assistant's speech, synthesised clause by clause while its text arrives."""

import math
import threading
import time
from collections import deque
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.background import in_background
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.events import Notice
from sonia_tui.engines.speaking.clauses import Clause, ClauseSplitter
from sonia_tui.engines.speaking.stopwatch import Stopwatch
from sonia_tui.engines.speech.contract import Voice
from sonia_tui.engines.speech.spoken import spoken_form
from sonia_tui.tools.contract import Announcement

_SPARE_S = 0.15
_FIRST_CLAUSE_S = 0.1


@dataclass(frozen=True)
class Piece:
    """Sound to play. The first piece of a clause carries its text."""

    audio: Audio
    clause: Clause | None


class Progress(Enum):
    """Of a speech's clauses, and of its sound."""

    NONE = auto()
    BEGUN = auto()
    WHOLE = auto()


class Keep(Enum):
    """What the conversation gets of it. `Entry` explains the last two."""

    NOTHING = auto()
    LINE = auto()
    ASIDE = auto()
    FREE = auto()


class Speech:
    """Written by a reply's thread, synthesised on its own, and played from the engine's."""

    def __init__(
        self, context: EngineContext, voice: Voice | None, language: Language,
        stopwatch: Stopwatch | None = None, keep: Keep = Keep.LINE,
        announcement: Announcement | None = None,
    ) -> None:  # fmt: skip
        self.stopwatch = stopwatch  # of the turn, if this is the first sound of its reply
        self.language, self.keep, self.announcement = language, keep, announcement
        self.text = self.sound = Progress.NONE
        self.heard_before = ""  # a ring cut in
        self.pieces: deque[Piece] = deque()
        self.over = threading.Event()  # played to its end, cut short or given up
        self._context = context
        self._voice = voice if context.player else None
        self._splitter = ClauseSplitter()
        self._clauses: deque[Clause] = deque()
        self._voicing: Clause | None = None
        self._last_voiced = ""
        self._awaited_since_s = math.inf
        self._voicing_s = 0.0  # the longest that a clause's first sound has taken
        self._has_room = False  # until it plays, only the first clause is worth making
        self._changed = threading.Condition()
        in_background("synthesis", context.post, self._synthesise)

    @classmethod
    def announcing(
        cls, context: EngineContext, voice: Voice | None, announcement: Announcement,
        stopwatch: Stopwatch | None = None, is_in_a_reply: bool = False,
    ) -> "Speech":  # fmt: skip
        """Inside a reply, the model would take a ring for its own answer."""
        is_news = announcement.kind == "ring" and not (announcement.is_repeat or is_in_a_reply)
        keep = Keep.LINE if is_news else Keep.ASIDE
        speech = cls(context, voice, announcement.language, stopwatch, keep, announcement)
        return speech.end(announcement.text)

    def write(self, text: str) -> None:
        with self._changed:
            self._add(self._splitter.push(text), last=False)

    def end(self, text: str = "") -> "Speech":
        with self._changed:
            self._add([*self._splitter.push(text), *self._splitter.flush()], last=True)
        return self

    def allow(self, has_room: bool) -> None:
        if has_room != self._has_room:
            with self._changed:
                self._has_room = has_room
                self._changed.notify()

    def abandon(self) -> None:
        with self._changed:
            self.over.set()
            self._changed.notify()

    def hurry_first_clause(self, now_s: float) -> None:
        """A slow model's first words do not wait for the best place to break off."""
        if self.text is Progress.NONE:
            self._awaited_since_s = min(self._awaited_since_s, now_s)
            if now_s - self._awaited_since_s >= _FIRST_CLAUSE_S:
                self.keep_ahead(0)

    def keep_ahead(self, queued_s: float) -> None:
        """Before a slow model lets the speaker run dry, the words so far make a shorter clause."""
        if queued_s < 2 * self._voicing_s + _SPARE_S:
            with self._changed:
                is_idle = not (self._clauses or self._voicing or self.pieces)
                if is_idle and self.text is not Progress.WHOLE:
                    self._add(self._splitter.so_far(), last=False)

    def _add(self, clauses: list[Clause], last: bool) -> None:
        if clauses or last:
            self._clauses.extend(clauses)
            self.text = Progress.WHOLE if last else Progress.BEGUN
            self._changed.notify()

    def _next_clause(self) -> Clause | None:
        def can_go_on() -> bool:
            if self._clauses and not self.over.is_set():
                return self._has_room or self.sound is Progress.NONE
            return self.over.is_set() or self.text is Progress.WHOLE

        with self._changed:
            self._voicing = None
            self._changed.wait_for(can_go_on)
            if self._clauses and not self.over.is_set():
                self._voicing = self._clauses.popleft()
            return self._voicing

    def _synthesise(self) -> None:
        while clause := self._next_clause():
            if self.stopwatch and self.sound is Progress.NONE:
                self.stopwatch.mark("first_clause")
            self._voice_clause(clause)
        self.sound = Progress.WHOLE
        self._context.post(_wake)

    def _voice_clause(self, clause: Clause) -> None:
        text: Clause | None = clause
        began = time.monotonic()
        try:
            if self._voice and clause.spoken:
                speed = self._context.settings.speed
                words = spoken_form(clause.spoken, self.language, self._last_voiced)
                self._last_voiced = clause.spoken
                for audio in self._voice.speak(words, self.language, speed):
                    if self.over.is_set():
                        return
                    if text:
                        self._voicing_s = max(self._voicing_s, time.monotonic() - began)
                    self._offer(Piece(audio, text))
                    text = None
        except SoniaError as error:  # the rest is still shown
            self._voice = None
            self._context.emit(Notice("error", str(error)))
        if text:
            self._offer(Piece(np.zeros(0, np.float32), text))

    def _offer(self, piece: Piece) -> None:
        if self.sound is Progress.NONE and (len(piece.audio) or not self._voice):
            self.sound = Progress.BEGUN
            if self.stopwatch:
                self.stopwatch.mark("synthesis")
        self.pieces.append(piece)
        self._context.post(_wake)


def _wake() -> None:
    """The engine looks at its speech after every job."""
