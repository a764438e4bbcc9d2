import json
import time

import pytest

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import words_in
from sonia_tui.tools.calling.approval import log
from sonia_tui.tools.contract import Announcement, Turn
from sonia_tui.tools.events import Approval, ApprovalClosed, Notice
from tests.support.waiting import wait_until

WRITE = "echo x >> out.txt"


def ask(bench, command=WRITE, turn=None):
    """The waiting call, and its question."""
    number = len(bench.announcements) + 1
    return bench.begin("run_command", turn, command=command), bench.announcement(number)


def outcomes(bench):
    return [closed.outcome for closed in bench.seen(ApprovalClosed)]


def test_a_spoken_yes_runs_the_action_once(bench, tmp_path):
    result, question = ask(bench)
    [shown] = bench.seen(Approval)
    assert (shown.tool, shown.arguments) == ("run_command", {"command": WRITE})
    assert "echo x greater-than greater-than out.txt" in question.text
    assert bench.toolbox.approvals.is_waiting
    assert not (tmp_path / "out.txt").exists()

    bench.toolbox.announced(question)
    assert bench.answer_aloud("Yes.")
    assert not bench.answer_aloud("Yes.")
    assert result.result(30).ok
    assert (tmp_path / "out.txt").read_text() == "x\n"
    assert outcomes(bench) == ["approved"]


def test_an_early_yes_brings_the_question_back(bench):
    _, question = ask(bench)
    bench.toolbox.announced(question, complete=False)
    assert bench.answer_aloud("yes")
    assert bench.announcement(2).text == question.text
    assert "/approve" in bench.seen(Notice)[0].text
    bench.toolbox.announced(question)  # a report on the first asking says nothing of the second
    bench.answer_aloud("yes")
    assert bench.toolbox.approvals.is_waiting


def test_a_late_yes_hears_why_and_the_key_still_works(bench):
    result, question = ask(bench)
    bench.toolbox.announced(question)
    assert bench.toolbox.answer("Yes.", time.monotonic() + 11)
    assert bench.announcement(2).text.startswith("That came too long after")
    assert bench.announcement(2).text.endswith(question.text)
    bench.toolbox.approvals.decide(True, None)
    assert result.result(30).ok


@pytest.mark.parametrize(
    ("end", "outcome"),
    [
        (lambda box, turn: box.approvals.decide(False, None), "denied"),
        (lambda box, turn: box.answer("No.", time.monotonic()), "denied"),
        (lambda box, turn: box.answer("yes, but wait", None), "dropped"),
        (lambda box, turn: box.approvals.drop(), "dropped"),
        (lambda box, turn: turn.cancellation.cancel(), "dropped"),
        (lambda box, turn: box.close(), "dropped"),
    ],
)
def test_every_other_ending_is_final_and_changes_nothing(bench, tmp_path, end, outcome):
    turn = Turn("scrivi", "it")
    result, question = ask(bench, turn=turn)
    end(bench.toolbox, turn)
    assert not bench.toolbox.approvals.is_waiting
    assert question.withdrawn.cancelled
    assert outcomes(bench) == [outcome]
    ended = result.result(30)
    assert (ended.ok, ended.final) == (False, True)
    assert "Non l'ho fatto" in ended.spoken
    assert not (tmp_path / "out.txt").exists()


def test_it_lapses_while_the_laptop_sleeps(bench, monkeypatch):
    result, _ = ask(bench)
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert result.result(30).final
    assert outcomes(bench) == ["lapsed"]
    with pytest.raises(SoniaError, match="Nothing is waiting"):
        bench.toolbox.approvals.decide(True, None)


def test_a_click_on_an_older_approval_does_not_approve_the_newer(bench):
    older, _ = ask(bench)
    newer, _ = ask(bench, "touch other.txt")
    assert not older.result(30).ok
    with pytest.raises(SoniaError, match="a1 is not waiting"):
        bench.toolbox.approvals.decide(True, "a1")
    bench.toolbox.approvals.decide(True, "a2")
    assert newer.result(30).ok


def test_a_watch_that_says_yes_is_not_heard_while_an_approval_waits(bench):
    ask(bench)
    bench.call("start_watch", command="echo yes", every=600, label="ready")
    wait_until(lambda: len(bench.states("w1")) == 2)
    assert len(bench.announcements) == 1
    bench.toolbox.approvals.decide(False, None)
    assert bench.announcement(2).text == "ready: yes"


def test_a_report_that_holds_the_word_waits_and_the_log_never_has_it(bench, settings):
    result, question = ask(bench, "echo $HOME")
    word = bench.seen(Approval)[0].word
    assert word and word not in question.text
    bench.toolbox.announce(Announcement("r1", "report", f"Confirm {word.upper()}", "en"))
    assert len(bench.announcements) == 1
    assert bench.toolbox.answer("yes", None)
    assert result.result(30).ok and bench.announcement(2).id == "r1"
    assert word not in (settings.data_dir / "approvals.jsonl").read_text()


def test_an_action_that_names_every_word_is_left_to_the_keys(bench):
    result, question = ask(bench, f"echo $HOME {' '.join(words_in('en', 'approval_words'))}")
    assert bench.seen(Approval)[0].word is None and "keyboard" in question.text
    bench.toolbox.announced(question)
    assert bench.answer_aloud("Yes.") and bench.toolbox.approvals.is_waiting
    bench.toolbox.approvals.decide(True, None)
    assert result.result(30).ok


def test_the_log_is_private_and_holds_outcomes_but_no_key(open_bench, settings):
    bench = open_bench(llm_api_key="sk-private")
    result, _ = ask(bench, "touch sk-private")
    bench.toolbox.approvals.decide(True, None)
    result.result(30)
    path = settings.data_dir / "approvals.jsonl"
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    assert [line["event"] for line in lines] == ["asked", "approved", "succeeded"]
    assert lines[0]["arguments"] == {"command": "touch [key]"}
    assert path.stat().st_mode & 0o777 == 0o600


def test_the_log_is_bounded(settings, monkeypatch):
    monkeypatch.setattr(log, "FILE_BYTES", 1000)
    for number in range(100):
        log.ApprovalLog(settings, print).write(f"a{number}", "denied")
    assert [path.stat().st_size <= 1000 for path in settings.data_dir.iterdir()] == [True, True]
    assert '"a99"' in (settings.data_dir / "approvals.jsonl").read_text()


def test_a_log_that_cannot_be_written_is_reported_and_blocks_nothing(bench, settings):
    (settings.data_dir / "approvals.jsonl").mkdir(parents=True)
    result, _ = ask(bench)
    bench.toolbox.approvals.decide(True, None)
    assert result.result(30).ok
    assert wait_until(lambda: bench.seen(Notice))[0].text.startswith("Cannot save")
