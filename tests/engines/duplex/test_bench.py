"""The bench's arithmetic, with a scripted engine on a virtual clock."""

import json
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from sonia_tui.app.bench.duplex_onsets import measure_onset
from sonia_tui.app.bench.duplex_pacing import Clock
from sonia_tui.app.cli.subcommands import duplex_bench
from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.contract import Capabilities, Engine
from sonia_tui.engines.events import Partial

RATE = 16_000
FRAME = 1_280
QUESTION_FRAMES = 130
REPLY = range(135, 145)


def tone(samples, level=0.1, hertz=200):
    return (level * np.sin(2 * np.pi * hertz * np.arange(samples) / RATE)).astype(np.float32)


class Scripted(Engine):
    """Takes 40 ms a frame, unless `costs` says otherwise, and speaks during `REPLY`."""

    capabilities = Capabilities(RATE, FRAME, RATE, frozenset(), 8, continuous=True)
    activity = "listening"

    def load(self):
        self.context.player.set_prebuffer(3 * FRAME, 8 * FRAME)
        self.index = -1
        return {"duplex": "scripted"}

    def hear(self, frame):
        self.index += 1 + frame.skipped
        cost = self.costs.get(self.index, 0.04)
        self.laps_ms = {"think": cost * 750, "decode": cost * 250}
        self.clock.sleep(cost * 0.75)
        if self.index in REPLY:
            self.context.emit(Partial("Hello"))
        self.clock.sleep(cost * 0.25)
        sound = tone(FRAME) * (self.index in REPLY)
        sound[100] += self.click * (self.index == REPLY[0])
        self.context.player.play(sound)

    @property
    def expects_more(self):
        return self.index < REPLY[-1] + self.lingers

    def stop(self):
        pass

    def extra_metrics(self):
        steps = {5: 1, 6: 2, 7: 3, 8: 3, 20: 1, 21: 2}.get(self.index)
        function = {"function_steps": steps, "function_ms": steps * 10} if steps else {}
        return {"refinement_steps": 8 if self.index < 100 else 2, **function}


@pytest.fixture
def bench(settings, tmp_path, monkeypatch):
    clip, output = tmp_path / "question.wav", tmp_path / "report.json"
    soundfile.write(clip, tone(QUESTION_FRAMES * FRAME), RATE)

    def bench(costs=(), click=0.0, lingers=0, allowed=None):
        slept = [0.0]
        clock = Clock(lambda: slept[0], lambda seconds: slept.append(slept.pop() + seconds))
        script = {"clock": clock, "costs": dict(costs), "click": click, "lingers": lingers}
        monkeypatch.setattr(duplex_bench, "Clock", lambda: clock)
        monkeypatch.setattr(duplex_bench, "engine_class", lambda _: type("E", (Scripted,), script))
        chosen = replace(settings, maximum_suspect_onset_transients=allowed)
        return duplex_bench.run(chosen, [clip], output), json.loads(output.read_text())

    return bench


def test_an_engine_that_keeps_up(bench, settings):
    status, report = bench()
    assert (status, report["frames"], report["playback_gaps"]) == (0, 145, 0)
    assert (report["rtf"], report["rtf_by_window"]) == (0.5, [0.5, 0.5])
    assert {stage: ms["p95"] for stage, ms in report["frame_ms"].items()} == {
        "total": 40,
        "think": 30,
        "decode": 10,
    }
    assert set(report["microphone"].values()) == {0}
    assert report["frames_by_refinement_steps"] == {"8": 100, "2": 45}
    assert [call["function_ms"] for call in report["functions"]] == [30, 20]
    assert report["peak_memory_mb"]["resident"] > 10
    [exchange] = report["exchanges"]
    assert (exchange["first_text_ms"], exchange["first_audio_ms"]) == (30, 40)
    assert exchange["reply_ms"] == pytest.approx(6 * 80 + 40, abs=1)
    assert not settings.data_dir.exists()


def test_a_stall_queues_and_drops_microphone_frames_as_it_would_live(bench):
    _, report = bench(costs={50: 1.0})  # 12 frames arrive meanwhile, and 8 may wait
    assert report["microphone"] == {
        "slow_frames": 1,
        "most_waiting_frames": 7,
        "most_behind_s": 0.56,
        "dropped_frames": 4,
        "dropped_s": 0.32,
    }
    assert (report["frames"], report["playback_gaps"]) == (141, 1)
    assert report["rtf_by_window"] == [0.6, 0.5]


def test_an_endless_reply_is_cut_after_30_seconds(bench):
    assert bench(lingers=10_000)[1]["frames"] == QUESTION_FRAMES + 375


@pytest.mark.parametrize(("allowed", "status"), [(None, 0), (2, 0), (1, 1), (0, 1)])
def test_onset_clicks_fail_the_run_only_past_the_maximum(bench, allowed, status):
    result, report = bench(click=0.5, allowed=allowed)
    assert (result, report["suspect_onset_transients"]) == (status, 2)  # up, and down again


def test_a_missing_folder_or_clip_is_refused_before_any_model_loads(settings, tmp_path):
    settings = replace(settings, engine="personaplex")
    with pytest.raises(SoniaError, match="no folder"):
        duplex_bench.run(settings, [], tmp_path / "absent" / "report.json")
    with pytest.raises(SoniaError, match=r"absent\.wav"):
        duplex_bench.run(settings, [tmp_path / "absent.wav"], None)


@pytest.mark.parametrize(
    ("level", "at_ms", "jump", "clicks"),
    [
        (0.1, 50, 0.3, 2),  # in the lead-in
        (0.1, 145, 0.3, 2),  # in the first 50 ms
        (0.1, 160, 0.3, 0),  # later
        (0.01, 120, 0.045, 0),  # far above the speech's jumps, but not above 0.05
        (0.6, 120, 0.2, 0),  # above 0.05, but not 6 times the speech's jumps
    ],
)
def test_what_counts_as_an_onset_click(level, at_ms, jump, clicks):
    sound = np.pad(tone(RATE, level), (RATE // 10, 5 * RATE))
    sound[at_ms * RATE // 1000] += jump
    assert measure_onset(sound, RATE).suspect_transients == clicks


def test_silence_has_no_onset():
    assert measure_onset(np.zeros(RATE, np.float32), RATE) is None
    assert measure_onset(np.zeros(0, np.float32), RATE) is None
