from dataclasses import replace

import pytest

from sonia_tui.app.cli.subcommands.models import run
from sonia_tui.config.catalogue import ALL_ROLES, PIPER_VOICES, find_model, models_for
from sonia_tui.config.strings import set_locale
from sonia_tui.engines.models.choosing import choose
from tests.support.hub import hub  # noqa: F401
from tests.support.machines import pretend_machine


@pytest.fixture(autouse=True)
def small_machine(monkeypatch):
    pretend_machine(monkeypatch, cores=2)


@pytest.fixture
def empty(hub, settings, tmp_path):  # noqa: F811
    """Settings with nothing cached, and a hub whose files are not really models."""
    for role in ALL_ROLES:
        hub.stock(models_for(role)[0 if role == "turn" else -1])
    hub.stock(find_model("language", "granite-4.0-350m"))
    return replace(settings, cache_dir=tmp_path / "cache")


@pytest.fixture
def weights(empty):
    return {
        role: choose(role, "", empty, lambda _: None, lambda model, at: at / model.files[0])[1]
        for role in ALL_ROLES
    }


def test_list_shows_what_runs_and_why_the_rest_does_not(empty, capsys):
    assert run(replace(empty, asr_url="http://speech.invalid", llm_model="my/own"), "list") == 0
    output = capsys.readouterr().out
    marked = [line.split()[1] for line in output.splitlines() if line.startswith("→")]
    assert marked == [
        "provided",
        "smart-turn-v3.2",
        "my/own",
        "en_US-ljspeech-medium",
        "all-minilm-l6-v2",
        "ms-marco-minilm-l6",
        "tinyroberta-squad2",
    ]
    assert "2741 MB  Apache-2.0    12 GB" in output
    assert "969 MB  Apache-2.0    8 GB" in output
    assert "ms to begin an answer on this machine; its limit is 250." in output
    assert "Not timed yet." in output


def test_check_fails_with_nothing_downloaded(empty, capsys):
    assert run(empty, "check") == 1
    output = capsys.readouterr().out
    assert "✓" not in output
    assert "models download" in output


def test_an_end_of_turn_model_that_is_turned_off_is_not_missed(empty, weights, capsys):
    weights["turn"].unlink()
    assert run(replace(empty, turn_model="None"), "check") == 0
    assert "turned off" in capsys.readouterr().out


def test_check_marks_each_file_missing_damaged_or_whole(empty, weights, capsys):
    assert run(empty, "check") == 0
    assert capsys.readouterr().out.count("✓") == 14
    weights["turn"].write_bytes(b"rot")
    weights["language"].unlink()
    assert run(empty, "check") == 1
    faults = [line for line in capsys.readouterr().out.splitlines() if "✗" in line]
    assert faults == ["  ✗ smart-turn-v3.2-cpu.onnx: damaged", "  ✗ model.safetensors: missing"]


def test_the_italian_voice_is_required_only_of_those_who_speak_italian(empty, weights, capsys):
    set_locale("it")
    assert run(replace(empty, locale="it"), "check") == 1
    assert f"✗ {PIPER_VOICES['it'].files[0]}: mancante" in capsys.readouterr().out


def test_download_goes_on_past_a_role_that_fails(empty, capsys):
    assert run(empty, "download") == 1
    output = capsys.readouterr().out
    assert "whisper-base: 100% of" in output
    assert "Voice: no model could be loaded" in output
    assert "smart-turn-v3.2-pipecat: ready" in output


@pytest.mark.slow
def test_after_download_of_the_real_models_check_passes(settings, capsys):
    assert run(settings, "download") == 0
    assert capsys.readouterr().out.count(": ready") >= len(ALL_ROLES)
    assert run(settings, "check") == 0
