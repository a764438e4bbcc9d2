# ruff: noqa: E402
import io
import json
import pickle
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from tests.engines.duplex.mlx_extra import need_mlx

need_mlx()

import mlx.core as mx
import mlx.nn as nn

from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.engines.duplex.personaplex import bundle as bundling
from sonia_tui.engines.duplex.personaplex import choices
from sonia_tui.engines.duplex.personaplex.bundle import Sizes, find_bundle
from sonia_tui.engines.duplex.personaplex.generator import Sampler, penalised
from sonia_tui.engines.duplex.personaplex.model import Model, load_model, read_layout
from sonia_tui.engines.duplex.personaplex.speaker import Speaker
from sonia_tui.engines.duplex.personaplex.torch_file import read_torch_file
from sonia_tui.engines.duplex.personaplex.voices import read_voice
from tests.engines.duplex.personaplex import tiny


def found(folder):
    return find_bundle(str(folder), lambda event: None)


def all_logits(folder):
    """Of the text and of each codebook, after the same few steps."""
    bundle = found(folder)
    model = load_model(read_layout(folder, bundle.layout), bundle.sizes, folder)
    steps = np.random.default_rng(1).integers(0, 300, (4, 17), np.int32)
    hidden = model.advance(model.embed(steps), model.new_cache())[-1]
    logits = [model.text_linear(hidden)]
    model.agent_codes(hidden, mx.array(9), lambda n, own: logits.append(own) or mx.array(n))
    return model, [np.array(own.astype(mx.float32)) for own in logits]


def test_the_quantised_split_layout_computes_what_nvidias_does(bundles):
    (model, split), (_, nvidia) = all_logits(bundles["split"]), all_logits(bundles["nvidia"])
    assert isinstance(model.steps[7].transformer.layers[0].self_attn.in_proj, nn.QuantizedLinear)
    for ours, theirs in zip(split, nvidia, strict=True):
        assert np.corrcoef(ours, theirs)[0, 1] > 0.98  # one is rounded to 8 bits, one to bfloat16


def test_four_bits_load_with_a_warning(tmp_path, bundles):
    events = []
    find_bundle(str(bundles["split"]), events.append)
    assert not events
    folder = tiny.build_bundle(tmp_path, bits=4)
    find_bundle(str(folder), events.append)
    assert "speech degrades" in events[0].text
    assert all_logits(folder)[0].transformer.layers[0].self_attn.out_proj.bits == 4


def test_a_config_without_sizes_means_the_published_shapes():
    model = Model(Sizes.from_config({"model_type": "personaplex"}))  # lazy: nothing is allocated
    assert model.transformer.layers[31].gating.linear_out.weight.shape == (4096, 11264)
    assert model.steps[7].transformer.layers[5].gating.linear_out.weight.shape == (1024, 2816)
    assert model.text_emb.weight.shape == (32001, 4096)


@pytest.mark.parametrize(
    ("layout", "voices"), [("split", "voices/*.safetensors"), ("nvidia", "voices.tgz")]
)
def test_a_hub_model_is_asked_for_the_files_of_its_layout(bundles, monkeypatch, layout, voices):
    asked = []

    def download(repo, files, role, emit):
        asked.extend(files)
        return bundles[layout]

    monkeypatch.setattr(bundling, "download", download)
    find_bundle("someone/personaplex", print)
    present = {path.name for path in bundles[layout].iterdir() if path.is_file()}
    assert set(asked) == present | {voices}


def test_the_memory_needed_follows_the_models_size():
    names = (choices.DEFAULT_MODEL.replace("8bit", "4bit"), choices.DEFAULT_MODEL, "nvidia/x")
    four, eight, full = map(choices.memory_gb, names)
    assert 8 < four < eight < 16 < full < 24


def test_the_voice_is_natm0_unless_named_in_any_case():
    assert choices.chosen_voice(Settings()) == "NATM0"
    assert choices.chosen_voice(Settings(voice="varm4")) == "VARM4"
    with pytest.raises(UsageError, match=r"no voice NATM4.*NATF0, NATF1"):
        choices.chosen_voice(Settings(voice="NATM4"))


def test_a_voice_is_the_same_in_both_layouts(bundles):
    sizes = found(bundles["split"]).sizes
    split, nvidia = (read_voice(folder, "VARF2", sizes) for folder in bundles.values())
    np.testing.assert_allclose(nvidia.embeddings, split.embeddings, rtol=0.01, atol=0.001)
    np.testing.assert_array_equal(nvidia.next_step, split.next_step)
    with pytest.raises(SoniaError, match="holds no voice NATF0"):
        read_voice(bundles["nvidia"], "NATF0", sizes)
    with pytest.raises(SoniaError, match="not made for this model"):
        read_voice(bundles["split"], "VARF2", replace(sizes, dim=4096))


def test_code_pickled_in_a_voice_is_refused_and_not_run(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return shutil.os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "voices").mkdir()
    with zipfile.ZipFile(tmp_path / "voices" / "MINE.pt", "w") as archive:
        archive.writestr("voice/data.pkl", pickle.dumps({"embeddings": MakesAFolder()}))
    with pytest.raises(SoniaError, match=r"asks to run \w+\.mkdir"):
        read_voice(tmp_path, "MINE", Sizes())
    assert not (tmp_path / "ran").exists()


def test_a_tensor_that_reaches_past_its_storage_is_refused():
    saved, cut = zipfile.ZipFile(io.BytesIO(tiny.torch_saved({"a": np.arange(8)}))), io.BytesIO()
    with zipfile.ZipFile(cut, "w") as archive:
        archive.writestr("voice/data.pkl", saved.read("voice/data.pkl"))
        archive.writestr("voice/data/0", bytes(8))
    with pytest.raises(ValueError, match="buffer"):
        read_torch_file(cut)


@pytest.mark.parametrize("damage", ["missing", "cut"])
@pytest.mark.parametrize(
    ("layout", "name"),
    [
        ("split", "config.json"),
        ("split", "depformer.safetensors"),
        ("split", "mimi.safetensors"),
        ("split", "tokenizer_spm_32k_3.model"),
        ("nvidia", "voices.tgz"),
    ],
)
def test_a_missing_or_cut_file_is_named(bundles, tmp_path, layout, name, damage):
    path = shutil.copytree(bundles[layout], tmp_path / "model") / name
    if damage == "missing":
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(SoniaError, match=name):
        Speaker(found(path.parent), "NATM0", "Be kind.", Settings())


@pytest.mark.parametrize(
    ("sizes", "fault"),
    [({"num_layers": 2}, "6 missing"), ({"dim": "64"}, "dim = '64'"), ({"num_heads": 5}, "heads")],
)
def test_a_config_that_does_not_fit_the_weights_is_refused(bundles, tmp_path, sizes, fault):
    path = shutil.copytree(bundles["nvidia"], tmp_path / "model") / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | sizes))
    with pytest.raises(SoniaError, match=fault):
        Speaker(found(path.parent), "NATM0", "Be kind.", Settings())


def test_a_prompt_that_would_crowd_out_the_conversation_is_refused(bundles):
    with pytest.raises(UsageError, match="at most 1500"):
        Speaker(found(bundles["split"]), "NATM0", "tea " * 2000, Settings())


def test_top_k_and_temperature_shape_the_picks():
    def picks(temperature, top_k):
        sampler = Sampler(seed=1)
        return {sampler.pick(mx.arange(6.0), temperature, top_k).item() for _ in range(100)}

    assert picks(0, 0) == picks(0.01, 0) == picks(100, 1) == {5}
    assert picks(100, 3) == {3, 4, 5}
    assert picks(100, 0) == picks(100, 999) == set(range(6))


def test_the_penalty_lowers_recent_ids_of_either_sign():
    assert penalised(mx.array([4.0, -4.0, 4.0]), {0, 1}, 2).tolist() == [2, -8, 4]


def test_a_half_precision_bundle_runs_in_bfloat16_with_its_scales_as_stored(bundles):
    import mlx.core as mx
    from mlx.utils import tree_flatten

    from sonia_tui.engines.duplex.personaplex.bundle import find_bundle
    from sonia_tui.engines.duplex.personaplex.model import load_model, read_layout

    bundle = find_bundle(str(bundles["split"]), print)
    model = load_model(read_layout(bundle.folder, bundle.layout), bundle.sizes, bundle.folder)
    types = {name: tensor.dtype for name, tensor in tree_flatten(model.parameters())}
    packing = {name for name in types if name.endswith((".scales", ".biases"))}
    assert packing and {name for name in types if types[name] == mx.float16} == packing
    hidden = model.advance(mx.full((2, 64), 1e6), model.new_cache())
    assert hidden.dtype == mx.bfloat16 and mx.isfinite(hidden).all()

    layer = model.transformer.layers[0].self_attn.in_proj
    inputs = 1e6 * mx.random.normal((3, 64), key=mx.random.key(0)).astype(mx.bfloat16)
    weight = mx.dequantize(layer.weight, layer.scales, layer.biases, group_size=64, bits=8)
    exact = inputs.astype(mx.float32) @ weight.astype(mx.float32).T
    assert mx.abs(layer(inputs) - exact).max() < 0.02 * mx.abs(exact).max()


def test_the_prompt_is_the_role_alone(load):
    rig = load(system_prompt_text="")
    speaker = rig.engine.speaker
    text = speaker.tokenizer.decode(speaker.generator._prompt[:, 0].tolist())
    assert text.startswith("<system> You are Sonia") and text.endswith("sentences. <system>")
