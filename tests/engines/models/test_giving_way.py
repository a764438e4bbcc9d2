"""A model that proves too slow in use gives way at the next start."""

import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from sonia_tui.config.catalogue import CATALOGUE, find_model, models_for
from sonia_tui.engines.events import Latency, Notice, Ready, Requested, ToolUsed
from sonia_tui.engines.models import load, records
from sonia_tui.engines.models.choosing import choose, start_afresh
from sonia_tui.engines.models.records import DAY_S, Record, keep_record
from sonia_tui.engines.worker import pace
from sonia_tui.engines.worker.pace import TURNS, Pace
from tests.support.machines import pretend_machine

GRANITE, LEAST = "granite-4.0-350m", "smollm2-135m"
CHAT = (Requested("chat"),)


class Use:
    def __init__(self, settings):
        self.settings, self.is_busy, self.passed_s = settings, False, 0

    def start(self, role="language", wanted=""):
        events = []
        model = choose(role, wanted, self.settings, events.append, lambda *_: None)[0]
        self.notices = [event.text for event in events if isinstance(event, Notice)]
        self.pace = Pace()
        self.pace.notice(Ready("cascade", {role: model.id}), self.settings)
        return model.id

    def turns(self, count, lap="first_token", ms=5000, before=CHAT, every_s=20):
        for _ in range(count):
            self.passed_s += every_s
            for event in (*before, Latency(ms, {lap: ms})):
                self.pace.notice(event, self.settings)
            for thread in threading.enumerate():
                if thread.name == "pace":
                    thread.join()


@pytest.fixture
def use(hub, settings, monkeypatch):
    use = Use(settings)
    pretend_machine(monkeypatch, cores=2)
    for model in CATALOGUE:
        hub.stock(model)
    monkeypatch.setattr(pace.Load, "was_busy", lambda _: use.is_busy)
    later = SimpleNamespace(time=lambda: time.time() + use.passed_s)
    monkeypatch.setattr(records, "time", later)
    monkeypatch.setattr(pace, "time", later)
    return use


@pytest.mark.parametrize(
    ("role", "lap", "slow", "quicker", "flag"),
    [
        ("language", "first_token", GRANITE, LEAST, "--llm-model"),
        ("recognition", "recognition", "whisper-small", "whisper-base", "--asr-model"),
        ("voice", "synthesis", "kokoro", "en_US-ljspeech-medium", "--tts-model"),
    ],
)
def test_it_gives_way_after_enough_turns_and_she_says_so_once(use, role, lap, slow, quicker, flag):
    keep_record(find_model(role, slow), use.settings, Record(trial=0.05))
    assert use.start(role) == slow
    use.turns(TURNS - 1, lap)
    assert use.start(role) == slow
    use.turns(2, lap)
    assert use.start(role) == quicker
    [notice] = use.notices
    assert all(part in notice for part in ("5000 ms", quicker, f"{flag} {slow}", "models download"))
    assert (use.start(role), use.notices) == (quicker, [])


@pytest.fixture
def benched(use):
    use.start()
    use.turns(TURNS)
    return use


def test_one_that_was_named_never_does(benched):
    assert (benched.start(wanted=GRANITE), benched.notices) == (GRANITE, [])


def test_nor_does_the_last_one_left(benched, hub):
    hub.status[models_for("language")[-1].repo] = 503
    assert (benched.start(), benched.notices) == (GRANITE, [])
    hub.status.clear()
    assert benched.start() == LEAST
    benched.turns(TURNS)
    assert benched.start() == LEAST


def test_models_download_brings_it_back(benched):
    start_afresh("language", "", benched.settings)
    assert benched.start() == GRANITE


def test_after_a_week_it_is_back_with_a_clean_sheet(benched):
    benched.passed_s += 7 * DAY_S
    assert benched.start() == GRANITE
    benched.turns(2)
    assert benched.start() == GRANITE


def test_some_slow_turns_are_forgiven(use):
    use.start()
    for _ in range(TURNS):
        use.turns(1)
        use.turns(2, ms=300)
    assert use.start() == GRANITE


def test_a_busy_afternoon_costs_nothing_but_a_machine_that_stays_busy_does(use):
    use.is_busy = True
    use.start()
    use.turns(3 * TURNS, every_s=400)
    assert use.start() == GRANITE
    use.turns(TURNS, every_s=4000)
    assert use.start() == LEAST


@pytest.mark.parametrize(
    "before", [(Requested("fact"),), (*CHAT, ToolUsed("slow", {}, True, "", 0))]
)
def test_a_searchs_or_a_tools_time_is_not_the_models(use, before):
    use.start()
    use.turns(TURNS, before=before)
    assert use.start() == GRANITE


def test_nor_is_that_of_a_server_with_a_model_of_the_same_name(use, settings):
    use.start()
    use.settings = replace(settings, llm_base_url="http://model.invalid")
    use.turns(TURNS)
    use.settings = settings
    assert use.start() == GRANITE


@pytest.mark.parametrize(("ours", "is_busy"), [(1000, False), (0, True)])
def test_only_other_programs_make_the_machine_busy(monkeypatch, ours, is_busy):
    times = SimpleNamespace(user=0, nice=0, system=0)
    monkeypatch.setattr(load.psutil, "cpu_times", lambda: times)
    monkeypatch.setattr(load.psutil.Process, "children", lambda *_, **__: [])
    monkeypatch.setattr(load.psutil.Process, "cpu_times", lambda _: (times.user and ours, 0, 0, 0))
    watch = load.Load()
    times.user = 1000
    assert watch.was_busy() == is_busy
