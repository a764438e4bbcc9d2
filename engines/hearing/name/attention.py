"""The worker's part of the name mode, which is the same for every engine."""

from typing import TYPE_CHECKING

from sonia_tui.engines.contract import Engine, Frame
from sonia_tui.engines.events import Activity, State
from sonia_tui.engines.hearing.expectations import without_name
from sonia_tui.engines.hearing.floor import Floor, HasFloor

if TYPE_CHECKING:
    from sonia_tui.engines.hearing.name.gate import Gate


class Attention:
    def __init__(self, engine: Engine) -> None:
        """Blocks to load what spots the name, if that is needed from the start."""
        self._engine, self._context = engine, engine.context
        self._gate: Gate | None = None
        self._follow_mode()
        if self._gate:
            self._gate.spotter.prepare()

    @property
    def working(self) -> bool:
        return bool(self._gate and self._gate.spotter.working)

    @property
    def expects_more(self) -> bool:
        return bool(self._gate and self._gate.expects_more)

    def state(self, activity: Activity, muted: bool) -> State:
        floor = self._floor
        return State(activity, muted, *((floor.needs_name, floor.is_asleep) if floor else ()))

    def hear(self, frame: Frame) -> None:
        (self._gate or self._engine).hear(frame)

    def tick(self) -> None:
        self._follow_mode()
        if self._gate:
            self._gate.tick()

    def doze(self) -> None:
        if floor := self._floor:
            floor.doze()

    def request_in(self, words: str, language: str) -> str:
        """An engine with no floor of its own writes down her name too."""
        if isinstance(self._engine, HasFloor):
            return words
        return without_name(self._context, words, language, was_called=False) or words

    @property
    def _floor(self) -> Floor | None:
        if isinstance(self._engine, HasFloor):
            return self._engine.floor
        return self._gate.floor if self._gate else None

    def _follow_mode(self) -> None:
        needs_name = self._context.hears and self._context.settings.listen_mode == "name"
        if isinstance(self._engine, HasFloor) or not needs_name:
            self._gate = None
        elif not self._gate:
            from sonia_tui.engines.hearing.name.gate import Gate

            self._gate = Gate(self._engine)
