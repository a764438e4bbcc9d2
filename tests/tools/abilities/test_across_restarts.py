"""What goes on by itself: sequences, bounded repeats, the stopwatch, and older files."""

import json
import shutil
from pathlib import Path

from sonia_tui.tools.events import Task

RELEASED = Path(__file__).parents[2] / "released/data/4eff234"


def restarted(bench, open_bench):
    bench.toolbox.close()
    return open_bench()


def test_the_next_timer_of_a_sequence_starts_when_one_rings(rome, open_bench):
    bench = open_bench()
    bench.hear("a 25 minute focus timer and then a 5 minute break")
    assert bench.due() == [("03-24 10:25", "focus")]
    bench = restarted(bench, open_bench)
    rome.pass_until("2027-03-24 10:25")
    assert "focus" in bench.announcement().text
    assert bench.due() == [("03-24 10:30", "break")]


def test_cancelling_a_timer_cancels_what_was_to_follow(rome, bench):
    bench.hear("start 2 pomodoros", "cancel the timer")
    assert bench.due() == []


def test_a_repeat_keeps_its_exception_and_stops_at_its_end(rome, open_bench, settings):
    bench = open_bench()
    bench.hear("wake me at 7 every day except March 26 until Saturday")
    assert json.loads((settings.data_dir / "alarms.json").read_text())["v"] == 2
    rings = []
    while due := bench.due():
        rings.append(due[0][0])
        bench = restarted(bench, open_bench)
        rome.pass_until(f"2027-{due[0][0]}")
        bench.announcement()
        bench.hear("cancel the alarm")  # only the ring
    assert rings == ["03-25 07:00", "03-27 07:00"]


def test_the_stopwatch_runs_through_a_restart(rome, open_bench):
    bench = open_bench()
    bench.hear("start a stopwatch")
    rome.passed += 90
    bench = restarted(bench, open_bench)
    [task] = bench.seen(Task)
    assert (task.kind, task.started_at) == ("stopwatch", rome.wall() - 90)
    assert "1 minute and 30 seconds" in bench.hear("stop the stopwatch")
    rome.passed += 600
    bench.hear("resume the stopwatch")
    rome.passed += 30
    assert "at 2 minutes" in bench.hear("how long on the stopwatch")
    assert "at 2 minutes" in bench.hear("reset the stopwatch", "undo")


def test_the_first_formats_of_alarms_and_lists_open_whole(rome, open_bench, settings):
    shutil.copytree(RELEASED, settings.data_dir, dirs_exist_ok=True)
    bench = open_bench()
    assert bench.due() == [
        ("03-24 13:00", "drink"), ("03-25 07:00", "7 AM"), ("03-25 14:00", "2 PM"),
        ("03-26 17:00", "call Anna"), ("03-30 20:00", "put the bins out"),
        ("03-31 09:00", "pay the rent"), ("05-04 10:00", "chiamare Ugo"),
    ]  # fmt: skip
    bench.hear("undo the last change to my list", "wake me tomorrow at 6")
    assert bench.lists("en") == {
        "shopping list": ["milk", "eggs", "tè verde"], "packing list": ["hat"],
    }  # fmt: skip
    before, after = (
        json.loads((f / "alarms.json").read_text()) for f in (RELEASED, settings.data_dir)
    )
    assert after["v"] == 1 and after["alarms"][:-1] == before["alarms"]
