import json
import shutil
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.duplex.voicechat import files
from sonia_tui.engines.duplex.voicechat.engine import VoiceChatEngine
from tests.engines.duplex.voicechat.scripted import Toolbox
from tests.engines.duplex.voicechat.tiny import PIECES, build_tiny, config
from tests.support.hub import hub  # noqa: F401


def load(settings, model):
    settings = replace(settings, model=str(model))
    context = EngineContext(settings, Conversation(), Toolbox(), print, print, None, True, True)
    return VoiceChatEngine(context).load()


@pytest.fixture
def bundle(checkpoints, tmp_path):
    return shutil.copytree(checkpoints["bundle"], tmp_path / "bundle")


def rewrite(path, change):
    import mlx.core as mx

    weights = mx.load(str(path))
    mx.eval(weights)
    change(weights)
    mx.save_safetensors(str(path), weights)


def test_both_layouts_give_the_same_network(checkpoints, tmp_path):
    from mlx.utils import tree_flatten

    from sonia_tui.engines.duplex.voicechat.model import load_network

    first, second = (
        load_network(build_tiny(tmp_path / layout, layout, quantised=False), print)[0]
        for layout in checkpoints
    )
    for part in ("llm", "encoder", "decoder", "joint", "codec", "tts", "rnnt_vocabulary"):
        assert getattr(first.config, part) == getattr(second.config, part)
    ours, theirs = (dict(tree_flatten(each.parameters())) for each in (first, second))
    assert ours.keys() == theirs.keys()
    for name, tensor in ours.items():
        np.testing.assert_allclose(
            np.array(tensor), np.array(theirs[name]), atol=1e-6, err_msg=name
        )


def test_an_understanding_only_bundle_is_refused_by_what_it_lacks(settings, bundle):
    shutil.rmtree(bundle / "tts")
    with pytest.raises(SoniaError, match=r"lacks tts/config\.json, tts/model\.safetensors"):
        load(settings, bundle)


def test_an_understanding_only_repository_is_refused_before_its_download(monkeypatch):
    names = list(files.BUNDLE_FILES[:4])
    monkeypatch.setattr("sonia_tui.engines.models.hub.list_files", lambda repo: names)
    monkeypatch.setattr(files, "download", lambda *_: pytest.fail("downloaded"))
    with pytest.raises(SoniaError, match=r"lacks tts/config\.json"):
        files.fetch_checkpoint("someone/ears-only", print)


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("llm", lambda weights: weights.pop("function_head.weight"), "lacks function_head"),
        ("llm", lambda weights: weights.pop("backbone.norm_f.weight"), r"1 missing \(.*norm_f"),
        ("encoder", lambda weights: weights.pop("joint.enc.weight"), r"lacks .*joint\.enc"),
        ("tts", lambda weights: weights.update(stray=weights["tts_model.tts_model.bos_emb"]),
         r"1 unexpected \(stray"),
        ("tts", lambda weights: weights["tts_model.codec_silence_tokens"].__isub__(1),
         "turns silence into noise"),
    ],
)  # fmt: skip
def test_wrong_weights_are_refused_by_name(settings, bundle, part, change, message):
    rewrite(bundle / part / "model.safetensors", change)
    with pytest.raises(SoniaError, match=message):
        load(settings, bundle)


@pytest.mark.parametrize("content", ["", "{}", "[1]"])
@pytest.mark.parametrize("name", [*files.BUNDLE_FILES, files.VOCABULARY])
def test_a_damaged_file_gives_a_message(settings, bundle, name, content):
    (bundle / name).write_text(content)
    with pytest.raises(SoniaError, match="bundle"):
        load(settings, bundle)


def test_another_kind_of_model_is_told_the_layouts(settings, checkpoints, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "llama"}')
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(SoniaError, match="neither layout"):
        load(settings, tmp_path)


def test_the_vocabulary_comes_from_its_publisher(bundle, tmp_path, monkeypatch):
    from sonia_tui.engines.duplex.voicechat.model import load_network

    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    snapshot = tmp_path / "models--nvidia--NVIDIA-NemotronLabs-VoiceChat-11B" / "snapshots" / "a"
    shutil.move(bundle / "rnnt_tokenizer", snapshot / "rnnt_tokenizer")
    (snapshot / files.VOCABULARY).write_text(json.dumps(PIECES[::-1]))
    assert load_network(bundle, print)[0].config.rnnt_vocabulary == PIECES[::-1]


@pytest.mark.parametrize(
    ("model", "installed_gb", "message"),
    [
        ("", 8, "needs 12 GB"),
        ("aufklarer/VoiceChat-11B-Perception-MLX-int8", 16, "needs 17 GB"),
    ],
)
def test_a_machine_that_cannot_run_it_is_told_before_any_download(
    settings, checkpoints, monkeypatch, model, installed_gb, message
):
    memory = SimpleNamespace(total=installed_gb * 2**30)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(files, "fetch_checkpoint", lambda *_: pytest.fail("downloaded"))
    with pytest.raises(SoniaError, match=message):
        load(settings, model)


@pytest.mark.parametrize(("installed_gb", "warnings"), [(16, 1), (23.9, 0)])
def test_less_memory_than_its_measured_peak_is_warned_of(
    settings, checkpoints, monkeypatch, installed_gb, warnings
):
    memory, events = SimpleNamespace(total=installed_gb * 2**30), []
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    VoiceChatEngine.check_machine(settings, events.append)
    assert ["up to 24 GB" in notice.text for notice in events] == [True] * warnings


def test_stored_flag_tables_and_scales_are_kept_as_they_are(bundle):
    import mlx.core as mx
    from mlx.utils import tree_flatten

    from sonia_tui.engines.duplex.voicechat.model import load_network

    stored = mx.load(str(bundle / "tts/model.safetensors"))
    tables = {
        name: mx.arange(len(table)) % 2
        for name, table in stored.items()
        if name.endswith(("is_continuation", "special_flags"))
    }
    rewrite(bundle / "tts/model.safetensors", lambda weights: weights.update(tables))
    loaded = dict(tree_flatten(load_network(bundle, print)[0].parameters()))
    assert [loaded[name].tolist() == table.tolist() for name, table in tables.items()] == [True] * 2
    voice = {name: each.dtype for name, each in loaded.items() if name.startswith("tts_model.")}
    packing = {name for name in voice if name.endswith((".scales", ".biases"))}
    assert packing and {name for name in voice if voice[name] == mx.float16} == packing


@pytest.mark.parametrize("layout", ["bundle", "mlx-audio"])
def test_a_refusal_by_another_repository_comes_before_the_weights(
    settings,
    checkpoints,
    hub,  # noqa: F811
    layout,
):
    folder = checkpoints[layout]
    paths = [path for path in folder.rglob("*") if path.is_file() and "vocab" not in path.name]
    stock = hub.repos["someone/tiny"] = {str(p.relative_to(folder)): p.read_bytes() for p in paths}
    if layout == "mlx-audio":
        stock["config.json"] = json.dumps(config(files.PUBLISHER)).encode()
    hub.status[files.PUBLISHER] = 403
    with pytest.raises(SoniaError, match="refused nvidia/"):
        load(settings, "someone/tiny")
    assert hub.sent < 10_000


def test_the_engine_imports_without_mlx():
    code = f"import sys; sys.modules['mlx'] = None; import {VoiceChatEngine.__module__}"
    subprocess.run([sys.executable, "-P", "-c", code], check=True)
