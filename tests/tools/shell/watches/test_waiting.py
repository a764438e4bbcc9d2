import socket
import subprocess
from pathlib import Path

import pytest

from sonia_tui.tools.shell.watches import provider
from tests.support.waiting import wait_until

WORDINGS = """
Tell me when the build ends. = process build ends
let me know once the tests are done, please = process tests ends
Can you notify me when my download has finished? = process download ends
when the backup's finished, tell me = process backup ends
wait for train.py to finish = process train.py ends
tell me when process 4242 exits = process 4242 ends
keep an eye on the build and tell me when it's done = process build ends
tell me when the frobnicate process stops = process frobnicate ends
tell me when bash starts = process bash starts
Tell me when port 8,080 opens. = port 8080 starts
let me know when the server is up on port 3000 = port 3000 starts
tell me when something is listening on port 5432 = port 5432 starts
tell me when port 3000 is free = port 3000 ends
tell me when port 3000 stops listening = port 3000 ends
watch port 9000 = port 9000
tell me when dist/App.zip appears = file dist/App.zip starts
Tell me when the file report dot pdf is created. = file report.pdf starts
alert me if ~/build.log changes = file ~/build.log changes
watch notes.txt for changes = file notes.txt changes
tell me when the file LOCK is gone = file LOCK ends
avvisami quando finisce la compilazione = process compilazione ends
dimmi quando i test sono finiti = process test ends
avvisami quando la porta 8080 è aperta = port 8080 starts
fammi sapere quando compare il file esito.txt = file esito.txt starts
tell me when the film ends =
tell me when the second world war ended =
let me know when the pasta is done =
tell me when the shop opens =
tell me when it's done =
tell me when big.iso is finished =
dimmi quando finisce la partita =
"""


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(provider, "_LOOK_SECONDS", 0.02)


def test_plain_wordings_need_no_model(bench):
    def read(words):
        found = bench.instant(words, "en")
        return " ".join(found[0].arguments.values()) if found else ""

    cases = [line.partition(" =")[::2] for line in WORDINGS.strip().splitlines()]
    assert [(words, read(words)) for words, _ in cases] == [(w, c.strip()) for w, c in cases]


def test_a_job_is_found_by_its_script_and_its_end_is_told_once(bench):
    assert "I see no deploy running" in bench.hear("tell me when the deploy ends")
    Path("deploy.sh").write_text("echo; read line")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["bash", "deploy.sh"], **pipes) as job:
        job.stdout.readline()
        said = bench.hear("tell me when the deploy ends")
        assert (said, bench.announcements) == ("I'll tell you when deploy (bash) ends.", [])
    assert bench.announcement().text == "Heads up: deploy (bash) has ended."
    assert bench.states("w1") == ["running", "done"]


def test_a_port_is_watched_with_no_connection_to_it(bench):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        port = server.getsockname()[1]
        assert bench.hear(f"tell me when port {port} opens").startswith("I'll tell you")
        server.listen()
        assert bench.announcement().text == f"Heads up: port {port} is open now."
        assert "open already" in bench.hear(f"tell me when port {port} opens")
        bench.hear(f"watch port {port}")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert bench.announcement(2).text == f"Heads up: port {port} has closed."
    assert "1 to 65535" in bench.hear("watch port 70000")


def test_a_file_is_seen_to_appear_change_and_go(bench):
    file = Path("out.log")
    steps = {"appears": file.touch, "changes": lambda: file.write_text("x"), "is gone": file.unlink}
    for number, (verb, step) in enumerate(steps.items(), 1):
        assert bench.hear(f"tell me when out.log {verb}") == f"I'll tell you when out.log {verb}."
        step()
        wait_until(lambda: bench.states(f"w{number}")[-1] == "done")  # noqa: B023
    assert bench.announcement(3).text == "Heads up: out.log is gone."


def test_it_is_stopped_by_voice_and_absent_with_the_shell_off(bench, open_bench):
    bench.hear("tell me when a.txt appears", "tell me when b.txt appears", "stop watching b.txt")
    assert (bench.states("w1")[-1], bench.states("w2")[-1]) == ("running", "cancelled")
    assert bench.hear("stop watching", "stop watching") == "I am not watching anything."
    off = open_bench(cmd_mode="off", chat_persist=False)
    assert off.hear("tell me when a.txt appears") is None
