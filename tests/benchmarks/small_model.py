"""Granite on onnxruntime, against its own unrounded weights and against llama.cpp.

python -m tests.benchmarks.small_model
"""

import json
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import numpy as np

from sonia_tui.config.catalogue import find_model
from sonia_tui.config.settings import Settings
from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.llm.contract import Prompt
from sonia_tui.engines.llm.embedded import as_gguf
from sonia_tui.engines.llm.opening import open_language_model
from sonia_tui.engines.llm.small import conversion
from sonia_tui.engines.llm.small.network import Network
from sonia_tui.engines.llm.small.vocabulary import Vocabulary
from sonia_tui.engines.models.download import download
from sonia_tui.tools.cancellation import Cancellation
from tests.engines.llm.fill_cases import TUNING, UNSEEN, is_right, real_specs

GRANITE = find_model("language", "granite-4.0-350m")
SYSTEM = "You are a friendly voice assistant."
TURNS = [
    "Tell me about Lisbon.", "My train was cancelled twice today.", "Tell a story about an owl.",
    "How do I keep basil alive?", "Perché il mare è salato?", "Why do leaves turn red?",
    "We adopted a puppy on Sunday!", "Describe a bicycle as a JSON object.",
    "Who painted the Sistine Chapel?", "Give me a riddle.", "I can't sleep.", "What is a comet?",
]  # fmt: skip


def unrounded(graph, value, keys, factor=1):
    weights = np.concatenate([graph._stored[key].read() for key in keys]) * np.float32(factor)
    return graph.add("MatMul", value, graph._on_disk(weights.T))


def same_tokens(source, folder):
    """Of the float32 model's likeliest replies: how many tokens the rounded one gives too."""
    conversion.convert(source, folder / "int8")
    with patch.object(conversion._Decoder, "_product", unrounded):
        conversion.convert(source, folder / "float32")
    exact, rounded = (Network(source, folder / name, 2, 256) for name in ("float32", "int8"))
    vocabulary, same = Vocabulary(source), []
    for words in TURNS:
        messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": words}]
        past = exact.new_past()
        reply = [int(exact.read(past, vocabulary.prompt(messages, True), 1).argmax())]
        while len(reply) < 40 and reply[-1] != vocabulary.end:
            reply.append(int(exact.read(past, reply[-1:], 1).argmax()))
        same += list(rounded.read(rounded.new_past(), past.tokens, len(reply)).argmax(1) == reply)
    return f"{sum(same)} of {len(same)}"


def timed(name, specs):
    began, firsts, laters, fills = time.perf_counter(), [], [], []
    settings = Settings(llm_model=name, llm_max_tokens=16)
    with closing(open_language_model(settings, lambda _: None, Cancellation())) as model:
        model.prefill(Prompt(SYSTEM, []), Cancellation())  # the first request loads the graph
        loaded = time.perf_counter()
        for words in TURNS:
            prompt = Prompt(SYSTEM, [Entry(0, {"role": "user", "content": words})])
            times = [time.perf_counter()]
            times += (time.perf_counter() for _ in model.reply(prompt, Cancellation()))
            firsts.append(times[1] - times[0])
            laters += list(np.diff(times[1:]))
        for language, tool, words, patterns, *context in (*TUNING, *UNSEEN):
            asked = time.perf_counter()
            call = model.fill(specs[tool], words, language, Cancellation(), *context)
            fills.append((time.perf_counter() - asked, call and is_right(call.arguments, patterns)))
    times = {"load": [loaded - began], "first_token": firsts, "token": laters}
    times["arguments"] = [seconds for seconds, _ in fills]
    figures = {f"{key}_ms": round(1000 * statistics.median(each)) for key, each in times.items()}
    return figures | {"arguments_right": f"{sum(bool(ok) for _, ok in fills)} of {len(fills)}"}


if __name__ == "__main__":
    source, specs = download(GRANITE.repo, GRANITE.files, "language", lambda _: None), real_specs()
    for name, model in ("onnxruntime", GRANITE.id), ("llama.cpp", as_gguf(source, Settings())):
        print(name, json.dumps(timed(str(model), specs)), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        print("same token as float32:", same_tokens(source, Path(scratch)))
