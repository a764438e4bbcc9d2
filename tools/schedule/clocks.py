"""The clocks, behind one object that a test can replace."""

import sys
import time
from datetime import datetime

_THROUGH_SLEEP = time.CLOCK_BOOTTIME if sys.platform == "linux" else time.CLOCK_MONOTONIC


class Clocks:
    def wall(self) -> float:
        return time.time()

    def monotonic(self) -> float:
        """The clock on which engines say when speech began. It may stand still in sleep."""
        return time.monotonic()

    def steady(self) -> float:
        """Runs on while the machine sleeps, and does not jump when the clock is set."""
        return time.clock_gettime(_THROUGH_SLEEP)


def local_time(clocks: Clocks) -> datetime:
    time.tzset()  # the zone may have changed since the app started
    return datetime.fromtimestamp(clocks.wall())
