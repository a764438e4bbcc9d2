"""Recognisers and voices are chosen by their times. A model here is its name."""

import time
from types import SimpleNamespace

import pytest

from sonia_tui.config.catalogue import CATALOGUE, find_model
from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.models import records, trials
from sonia_tui.engines.models.choosing import choose, start_afresh, why_passed_over
from sonia_tui.engines.models.records import DAY_S
from tests.support.machines import pretend_machine

BASE, SMALL, NEMOTRON = "whisper-base", "whisper-small", "nemotron-3.5"
PIPER = "en_US-ljspeech-medium"


class Starts:
    def __init__(self, hub, settings):
        self.hub, self.settings, self.is_busy, self.days = hub, settings, False, 0

    def __call__(self, delays, role="recognition"):
        def delay(name):
            self.timed.append(name)
            if not delays[name]:
                raise SoniaError("It babbles.")
            return delays[name]

        def load(model, folder):
            self.loaded.append(model.id)
            return model.id

        self.timed, self.loaded, self.events = [], [], []
        held = choose(role, "", self.settings, self.events.append, load)
        return trials.best_by_trial(held, self.settings, self.events.append, load, delay)

    def why_not(self, name):
        return [e.detail for e in self.events if (e.model, e.stage) == (name, "skipped")][-1]


@pytest.fixture
def start(hub, settings, monkeypatch):
    starts = Starts(hub, settings)
    pretend_machine(monkeypatch, cores=4)
    for model in CATALOGUE:
        hub.stock(model)
    monkeypatch.setattr(trials.Load, "was_busy", lambda _: starts.is_busy)
    later = SimpleNamespace(time=lambda: time.time() + starts.days * DAY_S)
    monkeypatch.setattr(records, "time", later)
    monkeypatch.setattr(trials, "time", later)
    return starts


@pytest.mark.parametrize(("cores", "ms"), [(1, 234), (2, 234), (16, 125)])
def test_a_slow_machine_fetches_nothing_larger_whatever_its_cores(start, monkeypatch, cores, ms):
    pretend_machine(monkeypatch, cores)
    assert start({BASE: 0.039}) == BASE
    assert f"about {ms} ms" in start.why_not(SMALL)
    assert start({PIPER: 0.051}, "voice") == PIPER
    assert not any(word in str(start.hub.requests) for word in (SMALL, "nemotron", "Kokoro"))


def test_a_very_slow_machine_is_timed_only_twice(start):
    start({BASE: 2.0})
    assert start.timed == [BASE, BASE]


@pytest.mark.parametrize(
    ("role", "delays", "expected"),
    [
        ("recognition", {BASE: 0.1}, BASE),
        ("recognition", {BASE: 0.02, NEMOTRON: 0.12}, NEMOTRON),
        ("recognition", {BASE: 0.02, NEMOTRON: 0.5, SMALL: 0.07}, SMALL),
        ("recognition", {BASE: 0.02, NEMOTRON: 0.5, SMALL: 0.2}, BASE),
        ("recognition", {BASE: 0.02, NEMOTRON: None, SMALL: 0.07}, SMALL),
        ("voice", {PIPER: 0.01, "kokoro": 0.25}, "kokoro"),
        ("voice", {PIPER: 0.01, "kokoro": 0.6}, PIPER),
    ],
)
def test_the_best_that_is_quick_is_taken_and_the_next_start_loads_only_that(
    start, role, delays, expected
):
    assert start(delays, role) == expected
    assert (start.events[-1].model, start.events[-1].stage) == (expected, "ready")
    start.hub.requests.clear()
    assert start(delays, role) == expected
    assert (start.loaded, start.timed, start.hub.requests) == ([expected], [], [])


def test_memory_still_rules_a_model_out(start, monkeypatch):
    pretend_machine(monkeypatch, cores=8, memory=4)
    assert start({BASE: 0.01}) == BASE


@pytest.mark.parametrize("slow", [{BASE: 0.2}, {BASE: 0.02, NEMOTRON: 0.9, SMALL: 0.9}])
@pytest.mark.parametrize(("is_busy", "days"), [(True, 1), (False, 30)])
def test_no_slow_moment_stands_for_good(start, slow, is_busy, days):
    start.is_busy, quick = is_busy, {BASE: 0.02, NEMOTRON: 0.1}
    assert start(slow) == BASE
    start.is_busy, start.days = False, days - 0.1
    assert start(quick) == BASE
    start.days = days + 0.1
    assert start(quick) == NEMOTRON


def test_a_busy_moment_does_not_undo_a_trial_that_was_passed(start):
    start({BASE: 0.02, NEMOTRON: 0.5, SMALL: 0.07})
    start.is_busy, start.days = True, 31
    assert start({SMALL: 1.0, NEMOTRON: 3.0}) == start({}) == SMALL


def test_models_download_and_new_hardware_time_them_again(start, settings, monkeypatch):
    start({BASE: 0.2})
    start_afresh("recognition", "", settings)
    assert start({BASE: 0.02, NEMOTRON: 0.1}) == NEMOTRON
    monkeypatch.setattr(records, "hardware", lambda: "another")
    assert start({BASE: 0.2}) == BASE


def test_a_busy_hub_only_puts_the_trial_off(start):
    start.hub.status[find_model("voice", "kokoro").repo] = 503
    assert start({PIPER: 0.01}, "voice") == PIPER
    start.hub.status.clear()
    assert start({"kokoro": 0.25}, "voice") == "kokoro"


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"hardware": 1}', b"\xff"])
def test_a_damaged_record_is_no_record(start, settings, damage):
    start({BASE: 0.2})
    (settings.cache_dir / "records" / f"{BASE}.json").write_bytes(damage)
    assert "Not timed yet" in why_passed_over(find_model("recognition", SMALL), settings)
