"""How the embedded llama.cpp server shares the machine. Names are those of its `common_params`."""

import sys

from sonia_tui.config.settings import Settings
from sonia_tui.engines.models.machine import this_machine

# On Linux its threads are OpenMP's, which ignore `poll` and by default spin for milliseconds
# on cores that recognition and speech need. This is enough to bridge one operation to the next.
ENVIRONMENT = {"GOMP_SPINCOUNT": "300"}
# The conversation, small talk, fiction, each judge, each way of asking for a fact and the filling
# of tools have their own slots, in one cache.
SLOTS = 8

_TINY_MODEL_BYTES, _SMALL_MODEL_BYTES = 200_000_000, 500_000_000
_AUTOMATIC, _OFF = -1, 0


def server_tuning(settings: Settings, weight_bytes: int) -> dict[str, object]:
    cores = this_machine().cores
    is_small = weight_bytes < _SMALL_MODEL_BYTES
    # Its threads wait for one another at every step, so one that loses its core stalls them all.
    # A tiny model gains less from the last core than it loses whenever speech needs that.
    spare = 2 if cores > 4 else int(weight_bytes < _TINY_MODEL_BYTES)
    threads = max(1, min(cores - spare, 8))
    context = 2048 if is_small else 8192
    return {
        "cpuparams.n_threads": threads,  # writing
        "cpuparams_batch.n_threads": threads,  # reading the prompt
        "cpuparams.poll": 0,
        "cpuparams_batch.poll": 0,
        # A cancelled request goes on to the end of a batch or two.
        "n_batch": 128,
        "n_ubatch": 128,
        # On a processor, flash attention slows down far sooner as the conversation grows.
        "flash_attn_type": _AUTOMATIC if sys.platform == "darwin" else _OFF,
        "n_ctx": settings.llm_context_window or context,
        "n_parallel": SLOTS,
        "kv_unified": True,
        "cache_idle_slots": False,
        "cache_ram_mib": 0,
        # A recurrent model, such as Qwen3.5, can step back only to a checkpoint.
        "n_ctx_checkpoints": 8,
        "checkpoint_min_step": 0,
        "n_threads_http": 6,
        "fit_params": False,  # measuring the memory would load the model twice
    }
