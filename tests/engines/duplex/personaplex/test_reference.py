"""Our frame loop against the outputs of NVIDIA's own generator, on the same tiny weights."""
# ruff: noqa: E402

from dataclasses import replace

import numpy as np
import pytest

from tests.engines.duplex.mlx_extra import need_mlx
from tests.support.outside import shared

need_mlx()

import mlx.core as mx

from sonia_tui.config.settings import Settings
from sonia_tui.engines.duplex.personaplex import generator as generating
from sonia_tui.engines.duplex.personaplex.bundle import NVIDIA, Sizes
from sonia_tui.engines.duplex.personaplex.generator import Generator
from sonia_tui.engines.duplex.personaplex.model import load_model, read_layout
from sonia_tui.engines.duplex.personaplex.voices import read_voice
from sonia_tui.engines.duplex.weights import read_config

GREEDY = Settings(text_temperature=0, audio_temperature=0, repetition_penalty=1)
CASES = ("base", "other_user", "other_voice", "other_prompt", "short_context")


def reference(case):
    folder = shared("personaplex-tiny")
    with np.load(folder / "golden.npz") as arrays:
        prefix = f"{case}__"
        golden = {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
    sizes = Sizes.from_config(read_config(folder / "config.json"))
    sizes = replace(sizes, context=int(golden["context"]))
    weights = {key: value.astype(mx.float32) for key, value in read_layout(folder, NVIDIA).items()}
    model = load_model(weights, sizes, folder)
    voice = read_voice(folder, str(golden["voice"]), sizes)
    return golden, model, Generator(model, voice, golden["prompt_tokens"].tolist(), seed=None)


def converse(generator, user_codes):
    logits, frames = [], []
    for codes in user_codes:
        logits.append(np.array(generator.think()))
        frames.append(generator.speak(GREEDY))
        generator.listen(codes)
    return logits, [frame.text for frame in frames], [frame.codes for frame in frames]


@pytest.mark.parametrize(
    ("case", "batch"), [*((case, 128) for case in CASES), ("short_context", 7)]
)
def test_every_token_code_and_logit_matches(case, batch, monkeypatch):
    monkeypatch.setattr(generating, "PREFILL_STEPS", batch)
    golden, model, generator = reference(case)

    prompt_logits = model.text_linear(mx.concatenate(list(generator.start())))
    logits, text, codes = converse(generator, golden["user_codes"])

    np.testing.assert_allclose(prompt_logits, golden["prompt_text_logits"], rtol=0, atol=0.001)
    np.testing.assert_allclose(logits, golden["text_logits"], rtol=0, atol=0.001)
    np.testing.assert_array_equal(text, golden["text_tokens"])
    np.testing.assert_array_equal(codes, golden["agent_codes"])


@pytest.mark.parametrize("frame", [0, 17])
def test_a_restored_memory_goes_on_as_if_nothing_had_followed_it(frame):
    golden, _, generator = reference("base")
    list(generator.start())
    converse(generator, golden["user_codes"][:30])

    list(generator.start(generator.memory(frames_ago=30 - frame)))
    logits, text, codes = converse(generator, golden["user_codes"][frame:])

    np.testing.assert_allclose(logits, golden["text_logits"][frame:], rtol=0, atol=0.001)
    np.testing.assert_array_equal(text, golden["text_tokens"][frame:])
    np.testing.assert_array_equal(codes, golden["agent_codes"][frame:])


def test_the_cache_and_the_memory_stop_growing_at_the_context():
    golden, model, generator = reference("short_context")
    list(generator.start())
    converse(generator, golden["user_codes"])

    assert len(generator.memory()) == model.window == 23
    assert {layer.keys.shape[2] for layer in generator._cache} == {23}
