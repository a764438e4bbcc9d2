"""Typed words, in order. The model reads none, so each is served or declined in fixed words."""

from collections import deque
from collections.abc import Callable
from functools import partial

from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.duplex.voicechat.lines import Lines
from sonia_tui.engines.duplex.voicechat.referee import Referee
from sonia_tui.engines.serving.router import LANGUAGE, Weighed


class TypedTurns:
    def __init__(
        self, context: EngineContext, referee: Referee, lines: Lines, stop: Callable[[], None]
    ) -> None:
        self._context, self._referee, self._lines, self._stop = context, referee, lines, stop
        self._waiting: deque[str] = deque()  # the first is being understood

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, words: str) -> None:
        toolbox = self._context.toolbox
        if toolbox.dismisses(words) and not toolbox.approvals.is_waiting:
            self._stop()
            toolbox.dismiss()
        elif not self._referee.router.answer(words, None):
            self._waiting.append(words)
            if len(self._waiting) == 1:
                self._weigh_first()
            return
        self._lines.add(self._context.conversation.add_user(words, LANGUAGE, aside=True))

    def forget(self) -> None:
        self._waiting = deque()

    def _weigh_first(self) -> None:
        self._referee.router.weigh(self._waiting[0], partial(self._take, self._waiting))

    def _take(self, waiting: deque[str], weighed: Weighed) -> None:
        if waiting is not self._waiting:
            return
        waiting.popleft()
        self._stop()
        self._lines.add(self._referee.take_request(self._referee.router.for_a_deaf_model(weighed)))
        if waiting:
            self._weigh_first()
