"""Whether other programs had the processor, which makes any model look slow."""

import os
import time
from contextlib import suppress

import psutil

_BUSY_SHARE = 0.2  # of all the cores' time


class Load:
    def __init__(self) -> None:
        self._since, self._spent = time.monotonic(), _spent_by_others()

    def was_busy(self) -> bool:
        """Since it was last asked, or made."""
        since, spent = self._since, self._spent
        self._since, self._spent = time.monotonic(), _spent_by_others()
        available = (self._since - since) * (os.cpu_count() or 1)
        return self._spent - spent > _BUSY_SHARE * available


def _spent_by_others() -> float:
    """Seconds. What a virtual machine's host took counts, and our children's time does not."""
    times, us = psutil.cpu_times(), psutil.Process()
    spent = times.user + times.nice + times.system + getattr(times, "steal", 0.0)
    for process in (us, *us.children(recursive=True)):
        with suppress(psutil.Error):
            spent -= sum(process.cpu_times()[:4])  # with the children that have ended
    return float(spent)
