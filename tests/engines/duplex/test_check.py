"""`models check`, on tiny bundles and on an engine that answers properly."""

import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from sonia_tui.app.cli.subcommands import duplex_check, models
from sonia_tui.engines.contract import Capabilities
from sonia_tui.engines.duplex.engine import DuplexEngine, Needs
from sonia_tui.engines.duplex.voicechat import files
from tests.engines.duplex.mlx_extra import need_mlx
from tests.engines.duplex.voicechat.tiny import build_tiny
from tests.support.hub import hub  # noqa: F401
from tests.support.spoken import SMALL, heard, spoken

need_mlx()

ANSWER = "The tower stands in Paris."


def marks(report):
    return {line[2:].partition(":")[0]: line[0] for line in report.splitlines() if line[0] in "✓✗"}


class Geographer(DuplexEngine):
    capabilities = Capabilities(16_000, 1_280, 16_000, frozenset(), 8)
    activity, expects_more = "listening", False

    @classmethod
    def check_machine(cls, settings, emit):
        pass

    @classmethod
    def needs(cls, settings, emit):
        return Needs(settings.model, [])

    def load(self):
        self.frames = []

    def hear(self, frame):
        self.frames.append(frame.samples)
        if len(self.frames) == 36:
            self.context.player.play(self.voice())

    def stop(self):
        self.context.conversation.add_user(heard(np.concatenate(self.frames)), "en")
        self.context.conversation.add_assistant(ANSWER)


@pytest.mark.parametrize(
    ("voice", "fault"),
    [
        (lambda _: spoken(ANSWER), ""),
        (lambda _: np.full(800, np.nan, np.float32), "✗ Said: Its sound holds NaN"),
        (lambda _: 1 / 0, "✗ Frames: ZeroDivisionError: division by zero (test_check.py:"),
    ],
)
def test_the_first_check_that_went_wrong_is_named(
    settings, tmp_path, capsys, monkeypatch, voice, fault
):
    monkeypatch.setattr(Geographer, "voice", voice, raising=False)
    status = duplex_check.run(Geographer, replace(settings, model=str(tmp_path), **SMALL))
    report = capsys.readouterr().out
    assert status == bool(fault) and fault in report
    if fault:
        assert f"went wrong: {fault[2:].partition(':')[0]}." in report
    else:
        assert set(marks(report).values()) == {"✓"} and "Paris" in report.partition("Said:")[2]


@pytest.mark.parametrize(("engine", "first"), [("voicechat", "Heard"), ("personaplex", "Wrote")])
@pytest.mark.slow
def test_random_weights_load_and_run_but_do_not_pass(settings, tmp_path, capsys, engine, first):
    from tests.engines.duplex.personaplex.tiny import build_bundle

    bundle = (build_tiny if engine == "voicechat" else build_bundle)(tmp_path / "bundle")
    settings = replace(settings, engine=engine, model=str(bundle), max_steps=15, **SMALL)
    assert models.run(settings, "check") == 1
    report = capsys.readouterr().out
    assert f"First check that went wrong: {first}." in report and len(marks(report)) == 10
    assert all(word in report for word in ("mlx-audio 0.", "Python 3.", "Peak memory", "p95"))
    assert len(report.splitlines()) < 20 and not settings.data_dir.exists()


@pytest.mark.parametrize(
    ("lack", "check", "cause"),
    [("memory", "Machine", "needs 12 GB"), ("disk", "Files", "MB free"),
     ("access", "Files", "refused nvidia/"), ("file", "Files", "lacks tts/")],
)  # fmt: skip
def test_what_is_lacking_is_found_before_the_large_download(
    settings,
    capsys,
    monkeypatch,
    hub,  # noqa: F811
    lack,
    check,
    cause,
):
    names = [name for name in files.BUNDLE_FILES if lack != "file" or "tts" not in name]
    hub.repos[files.DEFAULT_MODEL] = dict.fromkeys(names, b"weights" * 1000)
    hub.repos[files.PUBLISHER] = {files.VOCABULARY: b"[]"}
    memory = SimpleNamespace(total=(8 if lack == "memory" else 32) * 2**30)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    if lack == "disk":
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5000))
    if lack == "access":
        hub.status[files.PUBLISHER] = 403
    assert models.run(replace(settings, engine="voicechat"), "check") == 1
    report = capsys.readouterr().out
    assert list(marks(report).items())[-1] == (check, "✗") and cause in report
    assert hub.sent < 100
