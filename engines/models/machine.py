"""What this machine can run."""

import os
from dataclasses import dataclass
from functools import cache

import psutil

from sonia_tui.config.catalogue import Model


@dataclass(frozen=True)
class Machine:
    cores: int  # physical: a second thread on a core adds little to matrix products
    threads: int
    memory: int  # gigabytes

    def fits(self, model: Model) -> bool:
        return self.cores >= model.cores and self.memory >= model.memory

    @property
    def speech_threads(self) -> int:
        """One speech model's share, which leaves room for the language model."""
        return min(self.threads, 2 if self.cores < 6 else 4)


@cache
def this_machine() -> Machine:
    affinity = getattr(os, "sched_getaffinity", None)  # macOS has none
    threads = len(affinity(0)) if affinity else os.cpu_count() or 1
    cores = min(psutil.cpu_count(logical=False) or threads, threads)
    return Machine(cores, threads, round(psutil.virtual_memory().total / 10**9))
