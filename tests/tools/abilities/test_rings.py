import json

import pytest

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.system import storage
from sonia_tui.tools.events import Notice
from tests.support.waiting import wait_until


@pytest.fixture
def bench(rome, open_bench):
    return open_bench()


@pytest.fixture
def ringing(rome, bench):
    """An egg timer rings, while a pasta timer runs."""
    bench.hear("set an egg timer for 1 minute", "set a pasta timer for 1 hour")
    rome.passed += 60
    bench.toolbox.announced(bench.announcement())
    return bench


def test_a_ring_repeats_until_its_time_is_up(rome, ringing, settings):
    rome.passed += 10
    again = ringing.announcement(2)
    assert (again.text, again.is_repeat) == ("Time's up: egg.", True)
    ringing.toolbox.announced(again)
    rome.passed += settings.ring_seconds
    wait_until(lambda: ringing.states("t1") == ["running", "ringing", "done"])
    assert len(ringing.announcements) == 2
    assert "has just ended" in ringing.hear("cancel the timer")
    assert ringing.states("t2") == ["running"]


def test_one_that_was_never_heard_to_its_end_does_not_run_out(rome, bench):
    bench.hear("timer for 1 minute", "timer for 2 hours")
    rome.passed += 60
    bench.toolbox.announced(bench.announcement(), complete=False)
    rome.passed += 7140
    bench.announcement(2)
    assert bench.states("t1")[-1] == "ringing"


@pytest.mark.parametrize(
    "words",
    [
        "Stop.",
        "okay, thanks",
        "Sonia, turn it off",
        "Basta!",
        "cancel the timer",
        "stop the alarm",
        "ferma il timer",
    ],
)
def test_dismissing_touches_only_the_one_that_rings(ringing, words):
    assert ringing.hear(words) is not None
    assert ringing.announcement().withdrawn.cancelled
    assert ringing.states("t1")[-1] in ("done", "cancelled")
    assert ringing.states("t2") == ["running"]


@pytest.mark.parametrize("words", ["don't stop", "Sonia", "stop by the shop later"])
def test_other_words_leave_it_ringing(ringing, words):
    assert ringing.hear(words) is None
    assert ringing.states("t1")[-1] == "ringing"


@pytest.mark.parametrize(
    ("words", "until"),
    [
        ("snooze", "10:11"),
        ("five more minutes", "10:06"),
        ("posponi di due minuti", "10:03"),
        ("add 3 minutes to the timer", "10:04"),
    ],
)
def test_snoozing(ringing, words, until):
    ringing.hear(words)
    assert ringing.due() == [(f"03-24 {until}", "egg"), ("03-24 11:00", "pasta")]


def test_a_daily_alarm_outlives_a_snooze_and_a_cancel_while_it_rings(rome, open_bench):
    bench = open_bench()
    bench.hear("wake me every day at 7")
    rome.pass_until("2027-03-25 07:00")
    bench.announcement()
    bench.hear("snooze")
    bench.toolbox.close()
    rome.passed += 600
    bench = open_bench()
    assert bench.announcement().text == "This is your alarm: 7:10 AM."
    assert bench.hear("cancel the alarm").endswith("Its next ring is tomorrow, Friday, at 7 AM.")
    assert bench.due() == [("03-26 07:00", "7 AM")]


@pytest.fixture
def teas(bench):
    bench.hear(
        *(
            f"set a {name} timer for {n} minutes"
            for name, n in [("pasta", 9), ("tea", 5), ("tea", 3)]
        )
    )
    return bench


@pytest.mark.parametrize(
    ("turns", "left"),
    [
        (["cancel the tea timer", "the first one"], "03 tea, 09 pasta"),
        (["cancel the tea timer", "the last"], "05 tea, 09 pasta"),
        (["cancel the tea timer", "both"], "09 pasta"),
        (["cancel the tea timer", "the first one", "cancel the other one"], "09 pasta"),
        (["cancel the tea timer", "the first one", "cancel the first one"], "03 tea, 09 pasta"),
        (["add 10 minutes to the tea timer", "the first one"], "03 tea, 09 pasta, 15 tea"),
        (["add 10 minutes to the tea timer", "both of them"], "09 pasta, 13 tea, 15 tea"),
        (["annulla il timer tea", "il primo"], "03 tea, 09 pasta"),
        (["annulla il timer tea", "entrambi"], "09 pasta"),
        (["annulla il timer tea", "l'ultimo", "annulla l'altro"], "09 pasta"),
        (["timer status", "cancel the first one"], "05 tea, 09 pasta"),
        (["cancel the timer", "pasta"], "03 tea, 05 tea"),
        (["cancel the first tea timer"], "03 tea, 09 pasta"),
        (["cancel both tea timers"], "09 pasta"),
        (["cancel both timers"], "03 tea, 05 tea, 09 pasta"),
        (["cancel the pastor timer"], "03 tea, 05 tea, 09 pasta"),
        (["cancel the pastor timer", "yes"], "03 tea, 05 tea"),
        (["cancel the pastor timer", "no"], "03 tea, 05 tea, 09 pasta"),
        (["cancel the pizza timer"], "03 tea, 05 tea, 09 pasta"),
        (["cancel the toe timer"], "03 tea, 05 tea, 09 pasta"),
        (["timer status", "tell me a joke", "cancel it"], "03 tea, 05 tea, 09 pasta"),
    ],
)
def test_a_timer_is_picked_from_what_was_read_out_or_by_sound(teas, turns, left):
    teas.hear(*turns)
    assert ", ".join(f"{at[-2:]} {label}" for at, label in teas.due()) == left


@pytest.mark.parametrize(
    ("words", "file"), [("timer for 5 minutes", "timers"), ("wake me at 7", "alarms")]
)
def test_a_full_disk_is_told_and_the_change_is_saved_later(
    bench, settings, monkeypatch, words, file
):
    def full(path, text):
        raise SoniaError("Cannot save: no space left")

    with monkeypatch.context() as disk:
        disk.setattr(storage, "write_private", full)
        assert "could not save" in bench.hear(words)
    wait_until(lambda: len(bench.seen(Notice)) == 2)
    assert [notice.level for notice in bench.seen(Notice)] == ["warning", "info"]
    assert len(json.loads((settings.data_dir / f"{file}.json").read_text())[file]) == 1


def test_an_edit_of_the_file_and_a_new_timer_are_both_kept(bench, settings):
    bench.hear("set a tea timer for 5 minutes")
    path = settings.data_dir / "timers.json"
    stored = json.loads(path.read_text())
    stored["timers"].append(stored["timers"][0] | {"id": "t2", "label": "rice"})
    path.write_text(json.dumps(stored))
    bench.hear("set an egg timer for 6 minutes")
    labels = {timer["label"] for timer in json.loads(path.read_text())["timers"]}
    assert labels == {"tea", "rice", "egg"}
