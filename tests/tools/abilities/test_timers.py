import json
import time

import pytest

from sonia_tui.config import limits
from sonia_tui.tools.events import Notice, Task
from tests.support.waiting import wait_until


def test_a_timer_rings_on_the_real_clock_in_the_language_that_set_it(bench):
    began = time.monotonic()
    assert bench.say("imposta un timer di un secondo").spoken.startswith("Timer di un secondo")
    ring = bench.announcement()
    assert time.monotonic() - began >= 1
    assert (ring.kind, ring.language) == ("ring", "it")
    assert "il timer di un secondo" in ring.text


def test_a_timer_is_done_once_its_ring_was_dismissed(clocks, bench):
    bench.say("set a pasta timer for 9 minutes")
    clocks.passed = 540
    assert bench.announcement().text == "Time's up: pasta."
    bench.toolbox.announced(bench.announcement())
    assert bench.toolbox.answer("stop", None)
    assert bench.states("t1") == ["running", "ringing", "done"]
    assert bench.say("timer status").spoken == "No timer is running."


def test_cancelling_silences_that_ring_alone(clocks, bench):
    bench.say("timer di un minuto")
    bench.say("timer for an hour")
    clocks.passed = 60
    ring = bench.announcement()
    bench.toolbox.cancel("T1")
    assert ring.withdrawn.cancelled
    assert bench.seen(Notice)[0].text == "Ho annullato il timer di un minuto."
    assert (bench.states("t1")[-1], bench.states("t2")) == ("cancelled", ["running"])


def test_a_spoken_cancel_means_the_one_that_is_ringing(clocks, bench):
    bench.say("timer for an hour")
    bench.say("timer for a minute")
    clocks.passed = 60
    bench.announcement()
    assert bench.say("stop the timer").spoken == "I cancelled the timer for 1 minute."


def test_timers_are_told_apart_and_never_guessed(clocks, bench):
    for words in ("timer for 5 minutes", "set a green tea timer for 3 minutes", "timer for 1 hour"):
        bench.say(words)
    clocks.passed = 30
    assert bench.say("timer status").spoken.startswith(
        "You have 3 timers. 2 minutes and 30 seconds left, on the green tea timer."
    )
    assert bench.say("cancel the timer").spoken.endswith("Which one?")
    assert bench.say("cancel the pasta timer").spoken.startswith("I can't find that one.")
    assert bench.say("cancel the 10 minute timer").spoken.startswith("I can't find that one.")
    assert bench.say("cancel the Tea timer").spoken.endswith("remove the green tea timer?")
    assert bench.say("cancel the Green Tea timer").ok
    assert "un'ora" in bench.say("annulla l'ultimo timer").spoken
    assert bench.say("annulla il timer di cinque minuti").ok
    assert bench.say("cancel all timers").spoken == "No timer is running."


@pytest.mark.parametrize(
    "answer", ["The five-minute one.", "the timer for 5 minutes", "the first one", "il primo"]
)
def test_which_one_is_answered_with_just_a_name(clocks, bench, answer):
    bench.say("timer for 5 minutes")
    bench.say("timer for an hour")
    assert bench.instant(answer, "en") is None
    bench.say("cancel the timer")
    bench.say(answer)
    assert (bench.states("t1")[-1], bench.states("t2")[-1]) == ("cancelled", "running")
    assert bench.instant(answer, "en") is None


def test_a_length_is_matched_whole(bench):
    bench.say("timer for 1 hour and 5 minutes")
    assert not bench.say("cancel the 5 minute timer").ok


def test_pausing_resuming_and_adding_time(clocks, open_bench):
    bench = open_bench()
    bench.say("timer for 5 minutes")
    clocks.passed = 60
    bench.say("pause the timer")
    bench.toolbox.close()
    clocks.passed = 9000
    bench = open_bench()
    assert bench.seen(Task) == [Task("t1", "timer", "5 minutes (paused)", "running")]
    assert "4 minutes left" in bench.say("resume the timer").spoken
    assert "6 minutes left" in bench.say("add 2 minutes to the timer").spoken
    assert not bench.say("take 10 minutes off the timer").ok
    assert bench.seen(Task)[-1].due_at == clocks.wall() + 360


def test_timers_survive_a_restart_and_one_that_fell_due_is_missed(clocks, open_bench, settings):
    first = open_bench()
    first.say("timer di un minuto")
    first.say("timer for an hour")
    first.toolbox.close()
    assert (settings.data_dir / "timers.json").stat().st_mode & 0o777 == 0o600
    clocks.passed = 600
    bench = open_bench()
    assert bench.announcement().text == "Timer perso: il timer di un minuto è scaduto 9 minuti fa."
    bench.toolbox.announced(bench.announcement())
    assert bench.states("t1") == ["missed"]
    assert bench.say("timer status").spoken.startswith("50 minutes left")
    bench.say("timer for 5 minutes")
    assert bench.states("t3") == ["running"]


def test_a_ring_that_was_never_said_returns_as_missed(clocks, open_bench):
    first = open_bench()
    first.say("timer for a minute")
    clocks.passed = 60
    first.announcement()
    first.toolbox.close()
    assert open_bench().announcement().text.startswith("You missed a timer")


def test_one_that_fell_due_during_sleep_is_missed(clocks, bench):
    bench.say("timer for a minute")
    clocks.passed = 7260
    assert bench.announcement().text.endswith("ended 2 hours ago.")


@pytest.mark.parametrize("jump", [3600, -3600])
def test_setting_the_clock_keeps_a_timers_length(clocks, bench, settings, jump):
    bench.say("timer for 5 minutes")
    clocks.set_by = jump
    path, due_at = settings.data_dir / "timers.json", clocks.wall() + 300
    wait_until(lambda: bench.seen(Task)[-1].due_at == due_at)
    wait_until(lambda: path.exists() and str(due_at) in path.read_text())
    assert bench.announcements == []


@pytest.mark.parametrize(
    "wrong", [{"due_at": "soon"}, {"due_at": float("nan")}, {"language": "xx"}, {"id": "t"}]
)
def test_a_damaged_file_is_set_aside(open_bench, settings, wrong):
    record = {"id": "t1", "label": "", "seconds": 5, "language": "en", "due_at": 1} | wrong
    settings.data_dir.mkdir()
    (settings.data_dir / "timers.json").write_text(json.dumps({"v": 1, "timers": [record]}))
    assert "timers.json.damaged-1" in open_bench().seen(Notice)[0].text


def test_a_timer_that_cannot_be_saved_still_runs(bench, settings):
    (settings.data_dir / "timers.json").mkdir(parents=True)
    assert bench.say("timer for 1 second").ok
    assert bench.announcement().kind == "ring"
    assert bench.seen(Notice)[0].text.startswith("Cannot save")


def test_limits_are_refused_in_words(bench):
    for words in ("timer for 0 seconds", "timer for 8 days"):
        assert "between 1 second and 7 days" in bench.say(words).spoken
    results = [bench.call("set_timer", seconds=600) for _ in range(limits.TIMERS + 1)]
    assert [result.ok for result in results] == [True] * limits.TIMERS + [False]
    assert "100 timers is the limit" in results[-1].spoken
