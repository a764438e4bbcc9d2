"""Finds the best recogniser or voice that is quick enough here, by timing them.

The one at hand is timed first. A better one is fetched only if that time, scaled by its known
cost, leaves room, and is taken only if its own time does too.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from sonia_tui.config.catalogue import Model, models_for
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.engines.events import Emit, Loading
from sonia_tui.engines.models import choosing
from sonia_tui.engines.models.load import Load
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.records import keep_record, record_of

Loaded = TypeVar("Loaded")

_RUNS = 4
_ENOUGH_S = 0.5  # a slow machine has shown what it is by then


def best_by_trial(
    held: tuple[Model, Loaded], settings: Settings, emit: Emit, load: choosing.Load[Loaded],
    delay: Callable[[Loaded], float],
) -> Loaded:  # fmt: skip
    """`delay` runs a model once, and gives the seconds that it would add to a turn.

    Call it when nothing else is loading. It runs no model while the records stand.
    """
    model, loaded = held
    ranked = models_for(model.role)
    better = ranked[: ranked.index(model)]
    if has_news := bool(better) and not record_of(model, settings).is_fresh:
        try:
            _time(model, settings, lambda: delay(loaded))
        except SoniaError:  # as with no voice to test a recogniser by
            return loaded
    for other in better:
        if not choosing.deserves_a_trial(other, settings):
            if has_news:
                why = choosing.why_passed_over(other, settings)
                emit(Loading(other.role, other.id, "skipped", detail=why))
            continue
        has_news = True
        try:
            candidate = choosing.open_model(other, emit, load)
            _time(other, settings, lambda: delay(candidate))  # noqa: B023 (it is called at once)
        except SoniaError as error:
            choosing.hold_against(other, error, settings)
            why = str(error)
        else:
            if not (why := choosing.why_passed_over(other, settings)):
                return candidate
            del candidate  # before the next takes as much memory
        emit(Loading(other.role, other.id, "skipped", detail=why))
    if has_news:
        emit(Loading(model.role, model.id, "ready"))
    return loaded


def _time(model: Model, settings: Settings, delay: Callable[[], float]) -> None:
    load, delays = Load(), [delay(), delay()]  # a first run also pays for setting up
    while len(delays) < _RUNS and sum(delays) < _ENOUGH_S:
        delays.append(delay())
    cores = max(2, this_machine().cores)  # in a turn, the language model has one of them
    delays = [each * cores / (cores - 1) for each in delays]
    record, was_busy = record_of(model, settings), load.was_busy()
    if was_busy and record.trial:
        delays.append(record.trial)
    record = replace(record, trial=min(delays), tried_at=time.time(), was_busy=was_busy)
    keep_record(model, settings, record)
