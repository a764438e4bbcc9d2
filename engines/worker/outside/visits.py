"""Fits other programs' requests between the user's turns. They approve and change nothing."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.ports import AUDIBLE
from sonia_tui.engines.background import LatestOnly, Post
from sonia_tui.engines.contract import Engine, EngineContext, Frame
from sonia_tui.engines.events import Assistant, Event, Notice, Outside, User
from sonia_tui.engines.hearing.expectations import typed_language
from sonia_tui.engines.hearing.floor import HasFloor
from sonia_tui.engines.speaking.announcer import report
from sonia_tui.engines.speech.contract import Recogniser
from sonia_tui.engines.worker.outside.dictation import Dictation
from sonia_tui.engines.worker.outside.visit import Visit
from sonia_tui.engines.worker.typed import TypedCalls, say
from sonia_tui.tools.contract import Announcement

_PATIENCE_S = 120.0  # for a gap in the conversation


class Visits:
    """Used on the worker's thread."""

    def __init__(
        self, context: Callable[[], EngineContext], post: Post, typed_calls: TypedCalls
    ) -> None:
        self.has_the_turn = False  # until her answer, and any action that it asks for, is over
        self.dictation: Dictation | None = None
        self._context, self._post, self._typed_calls = context, post, typed_calls
        self._waiting: deque[tuple[Visit, float]] = deque()
        self._current: Visit | None = None
        self._unsaid: list[Announcement] = []
        self._said: list[str] | None = None  # of the reply, once its question is in
        self._own_recogniser: Recogniser | None = None
        self._opening = LatestOnly("recogniser", post, self._cannot_listen)

    def receive(self, visit: Visit) -> None:
        if visit.action == "say":
            self._say(visit)
        elif len(self._waiting) >= limits.OUTSIDE_WAITING:
            visit.refuse(tr("outside.too_many"))
        else:
            self._waiting.append((visit, time.monotonic() + _PATIENCE_S))

    def announced(self, announcement: Announcement) -> None:
        self._unsaid = [each for each in self._unsaid if each != announcement]

    def see(self, event: Event) -> None:
        """Every event of the engine's, from any thread, as it happens."""
        visit = self._current
        if not self.has_the_turn:
            return
        if isinstance(event, User) and self._said is None:
            self._said = []
        elif isinstance(event, User) and not self._context().conversation.recent[-1].aside:
            self._end_turn()
        elif isinstance(event, Assistant) and self._said is not None:
            self._said.append(event.text)
        elif isinstance(event, Notice) and event.level == "error" and visit:
            self._post(partial(visit.refuse, event.text))

    def hear(self, frame: Frame) -> bool:
        """Whether the frame was dictation."""
        if self.dictation:
            is_her_sound = frame.playback > AUDIBLE and not self._context().settings.aec
            self.dictation.hear(frame.samples * (not is_her_sound))
        return self.dictation is not None

    def tick(self, engine: Engine | None, is_idle: Callable[[], bool], is_muted: bool) -> None:
        if self.dictation:
            self._follow_dictation(self.dictation, is_muted)
        elif self.has_the_turn and is_idle() and not (engine and engine.activity != "listening"):
            if not self._context().toolbox.approvals.is_waiting:
                self._end_turn()
            elif self._current:
                self._current.answer(f"{self._reply()} {tr('outside.approve_in_app')}".strip())
        elif self._waiting:
            self._begin_next(engine, is_idle, is_muted)

    def stop_dictation(self) -> None:
        if self.dictation and self._current:
            self._current.refuse(tr("outside.stopped"))

    def end_all(self, cause: object) -> None:
        """No engine will serve them."""
        self.engine_left(cause)
        while self._waiting:
            self._waiting.popleft()[0].refuse(cause)

    def engine_left(self, cause: object) -> None:
        self._own_recogniser = None
        if self._current:
            self._current.refuse(cause)
        self.has_the_turn = False

    def _say(self, visit: Visit) -> None:
        context = self._context()
        self._unsaid = [each for each in self._unsaid if not each.withdrawn.cancelled]
        if len(self._unsaid) >= limits.OUTSIDE_WAITING:
            visit.refuse(tr("outside.too_many"))
            return
        self._unsaid.append(report(visit.text, typed_language(context, visit.text)))
        context.emit(Outside("say", visit.source))
        context.toolbox.announce(self._unsaid[-1])
        visit.answer()

    def _begin_next(
        self, engine: Engine | None, is_idle: Callable[[], bool], is_muted: bool
    ) -> None:
        visit, deadline = self._waiting[0]
        try:
            if visit.left.cancelled or time.monotonic() > deadline:
                raise SoniaError(tr("outside.busy"))
            if self._context().toolbox.approvals.is_waiting:  # the next words are its answer
                raise SoniaError(tr("outside.approval_first"))
            if not engine or not is_idle() or _is_in_talk(engine) or self.has_the_turn:
                return
            if visit.action == "ask":
                self._ask(visit, engine)
            elif not self._listen(visit, engine, is_muted):
                return
        except SoniaError as refusal:
            visit.refuse(refusal)
        self._waiting.popleft()

    def _ask(self, visit: Visit, engine: Engine) -> None:
        if engine.takes_typing or visit.piped:
            engine.context.emit(Outside("ask", visit.source))
            self._current, self._said, self.has_the_turn = visit, None, True
        if visit.piped:
            self._typed_calls.ask_about(visit.piped, visit.text, engine)
            return
        with engine.context.toolbox.approvals.deaf():
            say(visit.text, engine)

    def _end_turn(self) -> None:
        if self._current:
            self._current.answer(self._reply())
        self._current, self.has_the_turn = None, False

    def _reply(self) -> str:
        return " ".join(filter(None, self._said or ()))

    def _listen(self, visit: Visit, engine: Engine, is_muted: bool) -> bool:
        """False while a recogniser loads."""
        context = engine.context
        if not context.hears:
            raise SoniaError(tr("outside.no_microphone"))
        if is_muted:
            raise SoniaError(tr("outside.muted"))
        if not (recogniser := engine.lend_recogniser() or self._own_recogniser):
            if not self._opening.busy:
                from sonia_tui.engines.speech.opening import open_spare_recogniser

                opening = partial(open_spare_recogniser, context.settings, context.emit)
                self._opening.submit(opening, self._opened)
            return False
        context.emit(Outside("listen", visit.source))
        self._current, self.dictation = visit, Dictation(visit, engine, recogniser, self._post)
        return True

    def _opened(self, recogniser: Recogniser) -> None:
        self._own_recogniser = recogniser

    def _cannot_listen(self, error: SoniaError) -> None:
        if self._waiting and self._waiting[0][0].action == "listen":
            self._waiting.popleft()[0].refuse(error)

    def _follow_dictation(self, dictation: Dictation, is_muted: bool) -> None:
        visit = self._current
        assert visit
        if visit.left.cancelled or is_muted:
            self.stop_dictation()
        dictation.tick()
        if visit.outcome.done():
            dictation.close()
            self._current = self.dictation = None
            self._context().emit(Outside("listened", visit.source))


def _is_in_talk(engine: Engine) -> bool:
    is_user_speaking = isinstance(engine, HasFloor) and engine.floor.has_speech
    return is_user_speaking or engine.activity != "listening"
