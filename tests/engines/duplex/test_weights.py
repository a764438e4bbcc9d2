# ruff: noqa: E402
from pathlib import Path

import pytest

from tests.engines.duplex.mlx_extra import need_mlx

need_mlx()

import mlx.core as mx
import mlx.nn as nn
from mlx.utils import tree_flatten

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.duplex.weights import load_strictly, read_config, read_weights


def network():
    return nn.Sequential(nn.Embedding(8, 128), nn.Linear(128, 128), nn.Linear(128, 4))


def weights_of(model):
    return dict(tree_flatten(model.parameters()))


@pytest.mark.parametrize(("bits", "group_size"), [(4, 64), (5, 32), (8, 128)])
def test_each_layer_is_quantised_as_its_tensors_say(bits, group_size):
    packing = {"layers.0": {"bits": 8}, "layers.1": {"bits": bits, "group_size": group_size}}
    saved, loaded = network(), network()
    nn.quantize(saved, class_predicate=lambda path, _: packing.get(path, False))

    load_strictly(loaded, weights_of(saved), Path("model"))

    assert mx.array_equal(loaded(mx.arange(8)), saved(mx.arange(8)))
    assert type(loaded.layers[2]) is nn.Linear


def test_missing_extra_and_misshapen_tensors_are_all_named():
    weights = weights_of(network()) | {"stray": mx.ones(1), "layers.2.bias": mx.ones(5)}
    del weights["layers.1.bias"]
    with pytest.raises(SoniaError) as raised:
        load_strictly(network(), weights, Path("model"))
    for fault in ("1 missing (layers.1.bias)", "1 unexpected (stray)", "bias (5,) ≠ (4,)"):
        assert fault in str(raised.value)


@pytest.mark.parametrize("kept", [0, 0.01, 0.9])
def test_a_cut_download_is_one_clear_error(tmp_path, kept):
    path = tmp_path / "model.safetensors"
    mx.save_safetensors(str(path), weights_of(network()))
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(SoniaError, match="Download the model again"):
        load_strictly(network(), read_weights(path), path)


def test_a_config_may_have_a_bom_but_must_be_an_object(tmp_path):
    path = tmp_path / "config.json"
    path.write_text('{"dim": 4}\r\n', encoding="utf-8-sig")
    assert read_config(path) == {"dim": 4}
    for damaged in ("[]", "{", "[" * 100_000):
        path.write_text(damaged)
        with pytest.raises(SoniaError, match=r"Cannot read .*config\.json"):
            read_config(path)
