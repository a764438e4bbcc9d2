"""How the built-in server shares the machine."""

import sys
from pathlib import Path

from sonia_tui.config.languages import LANGUAGES
from sonia_tui.config.settings import Settings
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.speed import language_threads

# On Linux llama.cpp's threads are OpenMP's, which ignore `poll` and spin for milliseconds
# on cores that recognition and speech need. This is enough to bridge one operation to the next.
ENVIRONMENT = {"GOMP_SPINCOUNT": "300", "OPENBLAS_NUM_THREADS": "1"}
# The conversation, each language's small talk, fiction, a skill, each judge, each way of asking for
# a fact and the filling of tools have their own slots, in one cache.
SLOTS = 8 + len(LANGUAGES)
# The server reads for its slots in order, and nothing should wait for the long first read.
CONVERSATION_SLOT = SLOTS - 1

# For the other slots. In a full cache, llama.cpp would empty one to make room.
_TOKENS_BESIDE = 4096
_SMALL_MODEL_BYTES = 500_000_000
_AUTOMATIC, _OFF = -1, 0


def server_parameters(
    weights: Path, source: Path, settings: Settings, key: str, saved: Path | None
) -> dict[str, object]:
    threads = language_threads(this_machine().cores)
    is_small = weights.is_dir() or weights.stat().st_size < _SMALL_MODEL_BYTES
    context = settings.llm_context_window or (2048 if is_small else 8192)
    if weights.is_dir():
        places = {"graph": str(weights), "source": str(source)}
        return {**places, "threads": threads, "context": context, "slots": SLOTS, "key": key}
    return {  # by the names of llama.cpp's `common_params`
        "model.path": str(weights),
        "hostnames": ["127.0.0.1"],
        "port": 0,
        "api_keys": [key],
        "cors_origins": "localhost",
        "ui": False,
        "endpoint_slots": False,
        "offline": True,
        "verbosity": 1,  # errors only
        "cpuparams.n_threads": threads,  # writing
        "cpuparams_batch.n_threads": threads,  # reading the prompt
        "cpuparams.poll": 0,
        "cpuparams_batch.poll": 0,
        # A cancelled request goes on to the end of a batch or two.
        "n_batch": 128,
        "n_ubatch": 128,
        # On a processor, flash attention slows down far sooner as the conversation grows.
        "flash_attn_type": _AUTOMATIC if sys.platform == "darwin" else _OFF,
        "n_ctx": context if is_small else context + _TOKENS_BESIDE,
        "kv_unified_per_slot": context,
        "n_parallel": SLOTS,
        "kv_unified": True,
        "cache_idle_slots": False,
        "cache_ram_mib": 0,
        # A recurrent model, such as Qwen3.5, can step back only to a checkpoint.
        # A turn makes about three, and fetched text is dropped from the fourth last.
        "n_ctx_checkpoints": 16,
        "checkpoint_min_step": 0,
        "slot_save_path": f"{saved}/" if saved else "",
        "n_threads_http": 6,
        "fit_params": False,  # measuring the memory would load the model twice
    }
