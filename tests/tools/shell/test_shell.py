import re
import subprocess
import sys
import uuid
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from sonia_tui.config import limits
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Turn
from sonia_tui.tools.shell.runner import run_shell
from tests.support.waiting import wait_until

WITH_A_CHILD = "sleep 120 & echo $! > pid; wait"


def approved(bench, command, turn=None):
    result = bench.begin("run_command", turn, command=command)
    if (
        wait_until(lambda: bench.toolbox.approvals.is_waiting or result.done())
        and not result.done()
    ):
        bench.toolbox.approvals.decide(True, None)
    return result


def child(folder):
    path = folder / "pid"
    return int(wait_until(lambda: path.exists() and path.read_text()))


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_read_runs_unasked_and_shows_as_a_task(bench):
    result = bench.call("run_command", command="echo hello")
    assert (result.ok, result.text, result.spoken) == (True, "hello", "Done. It printed: hello")
    assert (bench.states("c1"), bench.announcements) == (["running", "done"], [])


def test_a_failure_gives_its_status_and_its_errors(bench):
    result = approved(bench, "echo oops >&2; exit 3").result(30)
    assert (result.ok, result.text) == (False, "The command failed, with status 3.\noops")
    assert bench.states("c1") == ["running", "failed"]


def test_stdin_is_closed_and_odd_bytes_do_no_harm(settings):
    finished = run_shell(r"cat; printf '\xff'; wait", settings, Cancellation())
    assert (finished.ending, finished.output) == ("exited", "\ufffd")


def test_keys_reach_neither_the_command_nor_its_result(settings, monkeypatch, tmp_path):
    for name in ("LLM_API_KEY", "SONIA_JUDGE_API_KEY"):
        monkeypatch.setenv(name, "unused-key")
    monkeypatch.setenv("OTHER_NAME", "Bearer sk-private")
    monkeypatch.setenv("ORDINARY", "kept")
    command = "echo $LLM_API_KEY$SONIA_JUDGE_API_KEY$OTHER_NAME$ORDINARY sk-private"
    finished = run_shell(command, replace(settings, llm_api_key="sk-private"), Cancellation())
    assert finished.output == "kept [key]"


def test_long_output_keeps_both_ends(bench):
    text = approved(bench, "seq 20000").result(30).text
    assert (text[:2], text[-5:]) == ("1\n", "20000")
    assert "characters left out" in text
    assert len(text) < limits.TOOL_OUTPUT_CHARACTERS_SHOWN + 100


def test_endless_output_is_stopped(bench):
    assert "more than 200 MB" in approved(bench, "yes").result(30).spoken
    assert "more than 1 MB" in bench.call("run_command", command="cat /dev/zero").spoken


@pytest.mark.parametrize("command", ["echo " + "a" * limits.COMMAND_CHARACTERS, "echo \0", " "])
def test_an_impossible_command_is_refused_unasked(bench, command):
    assert bench.call("run_command", command=command).spoken.startswith("That command is")
    assert bench.events == []


@pytest.mark.parametrize("command", ["sleep 120", "exec >&- 2>&-; sleep 120"])
def test_a_slow_command_times_out(settings, command):
    hurried = replace(settings, cmd_timeout_seconds=0.1)
    assert run_shell(command, hurried, Cancellation()).ending == "timed_out"


def test_a_slow_read_that_nobody_approved_is_stopped(open_bench):
    result = open_bench(cmd_timeout_seconds=0.1).call("run_command", command="sleep 120")
    assert not result.ok and "took more than" in result.spoken


@pytest.mark.parametrize(
    ("last", "state", "words"),
    [("true", "done", "has finished."), ("exit 2", "failed", "failed, with status 2.")],
)
def test_an_approved_long_command_goes_on_and_reports_its_end(open_bench, last, state, words):
    bench = open_bench(cmd_timeout_seconds=0.1)
    command = f"until test -e go; do sleep 0.02; done; seq 500000; {last}"
    result = approved(bench, command).result(30)
    assert result.final and "still running" in result.spoken and bench.states("c1") == ["running"]
    assert bench.hear("tell me when it's done") == "I'll tell you when it ends."
    Path("go").touch()
    assert bench.announcement(2).text.endswith(f"{words} Its last line: 500000")
    assert bench.states("c1") == ["running", state]


def test_one_in_the_background_can_be_cancelled(open_bench, tmp_path):
    bench = open_bench(cmd_timeout_seconds=0.1)
    approved(bench, WITH_A_CHILD).result(30)
    pid = child(tmp_path)
    bench.toolbox.cancel("c1")
    assert "did not finish" in bench.announcement(2).text
    wait_until(lambda: has_ended(pid))


@pytest.mark.parametrize("command", ["pgrep -f {}", "pgrep -f {} | cat"])
def test_pgrep_finds_no_shell_of_ours(bench, command):
    name = f"absent-{uuid.uuid4()}"
    assert not re.search(r"\d\d", bench.call("run_command", command=command.format(name)).text)


def test_a_background_job_ends_with_its_command(bench, tmp_path):
    assert approved(bench, "sleep 120 & echo $! > pid").result(30).ok
    wait_until(lambda: has_ended(child(tmp_path)))


@pytest.mark.parametrize("stop", [lambda box: box.cancel("c1"), lambda box: box.close()])
def test_stopping_ends_the_whole_process_group(bench, tmp_path, stop):
    result = approved(bench, WITH_A_CHILD, Turn("", "it"))
    pid = child(tmp_path)
    assert bench.say("what time is it").ok
    stop(bench.toolbox)
    assert result.result(30).final
    assert result.result().spoken.startswith("Interrotto")
    assert bench.states("c1") == ["running", "cancelled"]
    wait_until(lambda: has_ended(pid))


def test_a_command_does_not_outlive_a_killed_app(tmp_path):
    script = (
        "from sonia_tui.tools.shell.runner import *\n"
        f"run_shell({WITH_A_CHILD!r}, Settings(cmd_timeout_seconds=120), Cancellation())"
    )
    with subprocess.Popen([sys.executable, "-P", "-c", script], cwd=tmp_path) as app:
        pid = child(tmp_path)
        app.kill()
    wait_until(lambda: has_ended(pid))
