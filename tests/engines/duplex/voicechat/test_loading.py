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
from tests.engines.duplex.voicechat.tiny import PIECES, build_tiny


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
    from sonia_tui.engines.models import hub

    monkeypatch.setattr(hub, "list_files", lambda repo: list(files.BUNDLE_FILES[:4]))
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


def test_the_engine_imports_without_mlx():
    code = f"import sys; sys.modules['mlx'] = None; import {VoiceChatEngine.__module__}"
    subprocess.run([sys.executable, "-P", "-c", code], check=True)
