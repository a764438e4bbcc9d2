import pytest

from sonia_tui.config import limits
from sonia_tui.tools.contract import Turn
from sonia_tui.tools.events import Notice
from sonia_tui.tools.shell.watches import provider
from tests.support.waiting import wait_until


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(provider, "SHORTEST_SECONDS", 1)


def after_checks(bench, count):
    wait_until(lambda: len(bench.states("w1")) > count)


def test_with_a_match_it_is_silent_and_then_tells_once(quick, bench, tmp_path):
    bench.call("start_watch", command="ls Done.txt", every=1, label="the export", match="done.txt")
    after_checks(bench, 1)
    assert bench.announcements == []  # though the error message names the file
    (tmp_path / "Done.txt").touch()
    assert bench.announcement().text == "Heads up: the export now shows done.txt."
    assert bench.states("w1")[-1] == "done"
    assert not bench.announcement().withdrawn.cancelled
    assert not bench.call("stop_watch").ok


def test_without_one_it_reports_each_value_and_builds_no_backlog(quick, bench, tmp_path):
    (tmp_path / "level").write_text("1")
    bench.call("start_watch", Turn("", "it"), command="cat level", every=1, label="livello")
    after_checks(bench, 2)
    assert [report.text for report in bench.announcements] == ["livello: 1"]
    (tmp_path / "level").write_text("2")
    bench.toolbox.announced(bench.announcement())
    assert bench.announcement(2).text == "livello: 2"

    bench.toolbox.cancel("w1")
    assert bench.announcement(2).withdrawn.cancelled
    assert bench.seen(Notice)[0].text == "Fatto. Ho smesso di controllare livello."


def test_only_a_read_every_five_seconds_or_more_is_accepted(open_bench, tmp_path):
    bench = open_bench(cmd_mode="auto")
    assert "read-only" in bench.call("start_watch", command="touch a", every=5).text
    assert "minimum of 5" in bench.call("start_watch", command="date", every=4).text
    assert bench.states("w1") == []


def test_it_stops_when_its_file_becomes_a_link_to_a_secret(quick, bench, tmp_path):
    (tmp_path / ".env").write_text("hidden")
    bench.call("start_watch", command="cat status", every=1, match="hidden")
    after_checks(bench, 1)
    (tmp_path / "status").symlink_to(".env")
    assert bench.announcement().text.startswith("I had to stop watching")
    assert bench.states("w1")[-1] == "failed"


def test_one_is_stopped_by_name_and_their_number_is_limited(bench, monkeypatch):
    monkeypatch.setattr(limits, "WATCHES", 2)
    labels = ("disk space", "the battery", "a third")
    started = [bench.call("start_watch", command="date", every=600, label=each) for each in labels]
    assert [result.ok for result in started] == [True, True, False]
    assert bench.call("stop_watch").spoken == "Which one? I am watching disk space and the battery."
    assert bench.call("stop_watch", label="Battery").ok
    assert (bench.states("w1")[-1], bench.states("w2")[-1]) == ("running", "cancelled")


def test_a_report_holds_no_secret(bench, tmp_path):
    (tmp_path / "status").write_text("password: tr0ub4dor-and-3")
    bench.call("start_watch", command="cat status", every=600, label="status")
    assert bench.announcement().text == "status: password: [secret]"
