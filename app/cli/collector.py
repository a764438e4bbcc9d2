"""Keeps Python's garbage collector from stopping the audio threads for long."""

import gc

from sonia_tui.engines.events import Event, Ready, State


def spare_the_collector(event: Event, seconds: float) -> None:
    """A full collection stops the audio threads too, so it skips what loading left behind."""
    loading = isinstance(event, State) and event.activity == "loading"
    if (loading or isinstance(event, Ready)) and gc.get_freeze_count():
        gc.unfreeze()  # or an engine that was replaced would never be freed
        gc.collect()
        gc.freeze()
    elif isinstance(event, Ready):
        gc.freeze()
