"""How fast one core of this machine is, and so how soon a language model would begin to answer."""

import json
import math
import platform
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from sonia_tui.config.catalogue import Model
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.system.storage import write_private
from sonia_tui.engines.models.machine import this_machine

_SIDE = 64  # BLAS keeps a product this small on the calling thread
_PRODUCTS = 200
_BUFFER_BYTES = 128_000_000  # beyond a processor's caches, as a model's weights are

# A short question with its template, and the words that the voice waits for.
_TOKENS_READ, _TOKENS_WRITTEN = 20, 6
# The system prompt and the tools, or for a small model, which is sent none, the examples.
_FIRST_TOKENS, _FIRST_TOKENS_OF_A_SMALL_MODEL = 3600, 160
_SMALL_PARAMETERS = 1_000_000_000
LONGEST_FIRST_READ = 40.0  # seconds, for which a first question might have to wait
# What a runtime makes of one core's arithmetic and memory; docs/models.md has the calibration.
_LLAMA_CPP_SHARES, _ONNXRUNTIME_SHARES = (0.77, 0.45), (1.3, 0.4)
_SCALING = 0.8  # n cores do the work of n ** this
_MOST_MEMORY_SHARE = 1.5  # all the cores share one bus


@dataclass(frozen=True)
class Speed:
    arithmetic: float  # multiply-adds a second
    memory: float  # bytes read a second

    def first_clause_seconds(self, model: Model, cores: int) -> float:
        reading, writing = self._seconds_a_token(model, cores)
        return _TOKENS_READ * reading + _TOKENS_WRITTEN * writing

    def first_read_seconds(self, model: Model, cores: int) -> float:
        """For the start of the prompt, when none is saved."""
        is_small = model.parameters < _SMALL_PARAMETERS
        tokens = _FIRST_TOKENS_OF_A_SMALL_MODEL if is_small else _FIRST_TOKENS
        return tokens * self._seconds_a_token(model, cores)[0]

    def _seconds_a_token(self, model: Model, cores: int) -> tuple[float, float]:
        """Reading is bound by arithmetic, and writing by memory."""
        is_onnx = model.backend != "gguf" and suits_onnxruntime(model.parameters)
        arithmetic, memory = _ONNXRUNTIME_SHARES if is_onnx else _LLAMA_CPP_SHARES
        gain = math.pow(language_threads(cores), _SCALING)
        reading = model.parameters / (self.arithmetic * arithmetic * gain)
        return reading, model.loaded_size / (self.memory * min(memory * gain, _MOST_MEMORY_SHARE))


def language_threads(cores: int) -> int:
    """Speech keeps two cores where there are enough, and elsewhere has the higher priority."""
    return min(cores, max(cores - 2, 4), 8)


def suits_onnxruntime(parameters: int) -> bool:
    """Of a checkpoint. On a Mac, llama.cpp has Metal."""
    return sys.platform != "darwin" and parameters < _SMALL_PARAMETERS


def speed_here(settings: Settings) -> Speed:
    """Measured once and kept, so that the choice of model does not waver from start to start."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        kept = json.loads(_file(settings).read_bytes())
        rates = float(kept["arithmetic"]), float(kept["memory"])
        if kept["hardware"] == hardware() and all(0 < rate < math.inf for rate in rates):
            return Speed(*rates)
    speed = _measured()
    with suppress(SoniaError):  # with a read-only cache, each start measures
        write_private(_file(settings), json.dumps({"hardware": hardware(), **asdict(speed)}))
    return speed


def forget_speed(settings: Settings) -> None:
    _measured.cache_clear()
    with suppress(OSError):
        _file(settings).unlink()


def _file(settings: Settings) -> Path:
    return settings.cache_dir / "speed.json"


@cache
def hardware() -> str:
    name = platform.machine()
    with suppress(OSError):
        about = Path("/proc/cpuinfo").read_text(encoding="utf-8", errors="replace")
        # A virtual machine may give every generation the same name, but not the same numbers.
        facts = re.findall(r"^(?:model name|cpu family|model|CPU part)\s*: (.*)", about, re.M)
        name = " ".join([name, *dict.fromkeys(facts)])
    machine = this_machine()
    return f"{name}, {machine.cores} cores, {machine.memory} GB"


@cache
def _measured() -> Speed:
    matrices = np.ones((_PRODUCTS, _SIDE, _SIDE), np.float32)
    products = np.empty_like(matrices)
    multiplying = _least_seconds(lambda: np.matmul(matrices, matrices[0], out=products), runs=30)
    reading = _least_seconds(np.ones(_BUFFER_BYTES, np.uint8).max, runs=8)
    return Speed(_PRODUCTS * _SIDE**3 / multiplying, _BUFFER_BYTES / reading)


def _least_seconds(work: Callable[[], object], runs: int) -> float:
    """By the thread's own clock, which stops while the models loading beside it have the core."""

    def seconds() -> float:
        began, began_by_wall = time.thread_time(), time.perf_counter()
        work()
        # Some sandboxes move a thread's clock only in steps longer than a run.
        return time.thread_time() - began or time.perf_counter() - began_by_wall

    return min(seconds() for _ in range(runs))
