"""How the embedded llama.cpp server shares the machine. Names are those of its `common_params`."""

from sonia_tui.config.settings import Settings
from sonia_tui.engines.models.machine import this_machine

# On Linux its threads are OpenMP's, which ignore `poll` and by default spin for milliseconds
# on cores that recognition and speech need. This is enough to bridge one operation to the next.
ENVIRONMENT = {"GOMP_SPINCOUNT": "3000"}
# The conversation and each judge keep a slot of their own, in one shared cache.
SLOTS = 3

_SMALL_MODEL_BYTES = 500_000_000


def server_tuning(settings: Settings, weight_bytes: int) -> dict[str, object]:
    cores = this_machine().cores
    threads = cores if cores <= 4 else min(cores - 2, 8)
    # A small model makes little of a long past, and slows down with it.
    context = 2048 if weight_bytes < _SMALL_MODEL_BYTES else 8192
    return {
        "cpuparams.n_threads": threads,  # writing
        "cpuparams_batch.n_threads": threads,  # reading the prompt
        "cpuparams.poll": 0,
        "cpuparams_batch.poll": 0,
        # A cancelled request goes on to the end of a batch or two.
        "n_batch": 128,
        "n_ubatch": 128,
        "n_ctx": settings.llm_context_window or context,
        "n_parallel": SLOTS,
        "kv_unified": True,
        "cache_idle_slots": False,
        "cache_ram_mib": 0,
        # A recurrent model, such as Qwen3.5, can step back only to a checkpoint.
        "n_ctx_checkpoints": 4,
        "checkpoint_min_step": 0,
        "n_threads_http": 6,
        "fit_params": False,  # measuring the memory would load the model twice
    }
