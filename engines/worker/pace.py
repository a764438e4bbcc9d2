"""Watches what each model adds to the turns, so that a slow one gives way at the next start."""

import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from statistics import median

from sonia_tui.config.catalogue import Model, Role, find_model, models_for
from sonia_tui.config.settings import Settings
from sonia_tui.engines.events import Event, Latency, Ready, Requested, ToolUsed
from sonia_tui.engines.models.choosing import is_served
from sonia_tui.engines.models.load import Load
from sonia_tui.engines.models.records import Record, is_within, keep_record, record_of

TURNS = 15
_LAPS: dict[Role, tuple[str, ...]] = {
    "recognition": ("recognition",),
    "language": ("first_token", "first_clause"),
    "voice": ("synthesis",),
}
# Real turns are longer than a trial's, and the models then share the cores.
_LENIENCE, _SLACK_S = 2, 0.2
_BUSY_TURN_EVERY_S = 3600


class Pace:
    def __init__(self) -> None:
        self._names: Mapping[str, str] = {}  # of the engine's models, by role
        self._is_chat = False
        self._load: Load | None = None
        self._one_at_a_time = threading.Lock()

    def notice(self, event: Event, settings: Settings) -> None:
        """It never blocks."""
        if isinstance(event, Ready):
            self._names = event.models
        elif isinstance(event, Requested | ToolUsed):  # a tool's or a search's time is no model's
            self._is_chat = isinstance(event, Requested) and event.kind == "chat"
        elif isinstance(event, Latency) and (delays := self._delays(event, settings)):
            threading.Thread(
                target=self._keep, args=(delays, settings), name="pace", daemon=True
            ).start()

    def _delays(self, latency: Latency, settings: Settings) -> dict[Model, float]:
        delays = {}
        for role, laps in _LAPS.items():
            name = self._names.get(role, "").partition(" ")[0]  # as in "kokoro af_heart"
            model = find_model(role, name)
            can_give_way = model in models_for(role)[:-1] and not is_served(role, settings)
            took_part = laps[0] in latency.stages_ms and (self._is_chat or role != "language")
            if model and can_give_way and took_part:
                delays[model] = sum(latency.stages_ms.get(lap, 0.0) for lap in laps) / 1000
        return delays

    def _keep(self, delays: Mapping[Model, float], settings: Settings) -> None:
        with self._one_at_a_time:
            was_busy = not self._load or self._load.was_busy()
            self._load = self._load or Load()
            for model, seconds in delays.items():
                record = after_turn(record_of(model, settings), model, seconds, was_busy)
                keep_record(model, settings, record)


def after_turn(record: Record, model: Model, seconds: float, was_busy: bool) -> Record:
    """A busy spell counts as one slow turn an hour, so only a machine that stays busy loses."""
    limit = _LENIENCE * model.patience + _SLACK_S
    if was_busy and seconds > limit:
        if is_within(record.excused_at, _BUSY_TURN_EVERY_S):
            return record
        record = replace(record, excused_at=time.time())
    # One that is back after its time out starts with a clean sheet.
    is_back = bool(record.benched) and not record.is_benched
    turns = (*(() if is_back else record.turns), seconds)[-TURNS:]
    usual = median(turns)
    benched = usual if len(turns) == TURNS and usual > limit else 0.0
    return replace(record, turns=turns, benched=benched, benched_at=time.time(), was_told=False)
