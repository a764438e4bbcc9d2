"""What this machine can run."""

import os
from dataclasses import dataclass
from functools import cache

import psutil

from sonia_tui.engines.models.cores import quick_cores_on_linux, quick_cores_on_macos, quota


@dataclass(frozen=True)
class Machine:
    cores: int  # physical and quick: a second thread on a core adds little to matrix products
    threads: int
    memory: int  # gigabytes

    @property
    def speech_threads(self) -> int:
        """One speech model's share, which leaves room for the language model."""
        return min(self.threads, 2 if self.cores < 6 else 4)


@cache
def this_machine() -> Machine:
    if affinity := getattr(os, "sched_getaffinity", None):
        threads, quick = len(affinity(0)), quick_cores_on_linux(affinity(0))
    else:
        threads, quick = os.cpu_count() or 1, quick_cores_on_macos()
    allowed_cores, allowed_memory = quota()
    threads = max(1, round(min(threads, allowed_cores)))
    cores = min(quick or threads, psutil.cpu_count(logical=False) or threads, threads)
    memory = min(psutil.virtual_memory().total, allowed_memory)
    return Machine(cores, threads, round(memory / 10**9))
