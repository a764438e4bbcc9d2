"""Times Pipecat and sonia-tui in turn through room.py, on the same clips and models.

uv run --group peer python -m tests.benchmarks.against_pipecat [COUNT]

Needs PortAudio's headers for Pipecat's PyAudio.
"""

import json
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from sonia_tui.config.catalogue import PIPER_VOICES, WHISPER_FILES, find_model
from sonia_tui.config.settings import Settings
from sonia_tui.engines.llm.embedded import as_gguf
from sonia_tui.engines.llm.opening import open_language_model
from sonia_tui.engines.models.download import download
from sonia_tui.tools.cancellation import Cancellation
from tests.benchmarks.outside_clock import timed
from tests.benchmarks.pipecat_peer import bot
from tests.benchmarks.pipecat_peer.whisper_ct2 import convert_whisper
from tests.benchmarks.targets import instant, library, waits, written


def quietly(_event):
    pass


def pipecat(folder, said):
    whisper = download("openai/whisper-base", WHISPER_FILES, "recognition", quietly)
    convert_whisper(whisper, folder / "whisper")
    voice = PIPER_VOICES["en"]
    piper = download(voice.repo, voice.files, "voice", quietly) / voice.files[0]
    # Our weights on the llama.cpp that we ship: conda-forge's generic build would be slower.
    granite = find_model("language", "granite-4.0-350m")
    weights = as_gguf(download(granite.repo, granite.files, "language", quietly), Settings())
    settings = Settings(llm_model=str(weights), llm_context_window=4096)
    with closing(open_language_model(settings, quietly, Cancellation())) as embedded:
        endpoint = embedded.server.endpoint(Cancellation())
        variables = ["env", "OMP_NUM_THREADS=2", f"LLM_API_KEY={endpoint.key}"]
        command = [sys.executable, "-P", bot.__file__, folder / "whisper", piper, endpoint.label]
        return waits(timed([*variables, *command], said, folder / "pipecat"))


def main(count):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        said, ours = written(folder, count)
        theirs = pipecat(folder, said)
        looked_up = library(folder / "library")
        everyday = instant(folder / "everyday")
    ratios = {
        "median": round(ours["p50"] / theirs["p50"], 3),
        "p90": round(ours["p90"] / theirs["p50"], 3),
        "everyday": round(everyday["p50"] / theirs["p50"], 3),
        "library": round(looked_up["p50"] / theirs["p50"], 3),
    }
    runs = {"pipecat": theirs, "sonia-tui": ours, "instant": everyday, "looked_up": looked_up}
    print(json.dumps(runs | ratios))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
