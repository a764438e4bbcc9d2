"""What stands around the day's entries in the briefing."""

import threading
import time
from collections.abc import Callable, Sequence

from sonia_tui.tools.abilities.agenda.wording import Words

PATIENCE_SECONDS = 4
_GREETINGS = {0: "morning", 12: "afternoon", 18: "evening"}


def greeting(words: Words) -> str:
    return words.of("greeting", _GREETINGS[max(h for h in _GREETINGS if h <= words.now.hour)])


def begin_lines(makers: Sequence[Callable[[], str]]) -> Callable[[], list[str]]:
    """Has the other providers start on theirs. Returns what waits for those that are in time."""
    lines, deadline = [""] * len(makers), time.monotonic() + PATIENCE_SECONDS

    def make(at: int) -> None:
        lines[at] = makers[at]()

    def finished() -> list[str]:
        for thread in threads:
            thread.join(deadline - time.monotonic())
        return [*filter(None, lines)]

    threads = [threading.Thread(target=make, args=[at], daemon=True) for at in range(len(makers))]
    for thread in threads:
        thread.start()
    return finished
