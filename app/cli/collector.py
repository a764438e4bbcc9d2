"""Keeps Python's garbage collector from stopping the audio threads for long."""

import gc
import time

from sonia_tui.engines.events import Event, Ready, State

SLOW_SECONDS = 0.012  # of processor time, for a full collection
MOST_LATE_FREEZES = 8  # a frozen cycle is never freed, so freezing for ever would be a leak


def spare_the_collector(event: Event, seconds: float) -> None:
    """A full collection stops the audio threads too, so it skips what loading left behind."""
    loading = isinstance(event, State) and event.activity == "loading"
    if (loading or isinstance(event, Ready)) and gc.get_freeze_count():
        gc.unfreeze()  # or an engine that was replaced would never be freed
        gc.collect()
        gc.freeze()
    elif isinstance(event, Ready):
        gc.freeze()
        gc.callbacks.append(_LateLoads())


class _LateLoads:
    """Freezes what loads after the engine: grammars, the classifier, a library on its first use."""

    def __init__(self) -> None:
        self._freezes, self._began = 0, 0.0

    def __call__(self, phase: str, collection: dict[str, int]) -> None:
        # Timed, not counted: gc.get_objects() breaks a tuple that another thread is building.
        if collection["generation"] < 2 or self._freezes >= MOST_LATE_FREEZES:
            return
        if phase == "start":
            self._began = time.thread_time()
        elif time.thread_time() - self._began >= SLOW_SECONDS:
            self._freezes += 1
            gc.freeze()
