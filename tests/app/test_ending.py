import os
import select
import signal
import subprocess
import sys

import pytest

from tests.support.chat_server import ChatServer, Reply
from tests.support.running import SONIA, Running, is_alive
from tests.support.waiting import wait_until


@pytest.mark.parametrize(
    ("ending", "status", "stage"),
    [
        (signal.SIGINT, 130, "loading"),
        (signal.SIGTERM, 143, "ready"),
        (signal.SIGHUP, 129, "partial"),
        (signal.SIGKILL, -9, "ready"),
    ],
)
def test_a_signal_at_any_stage_leaves_no_child(ending, status, stage):
    with Running("--text", "--llm-model", "smollm2-135m") as app:
        app.type("Tell me a long story.")
        app.expect(stage)
        children = wait_until(app.children, 120)
        app.process.send_signal(ending)
        assert app.finish() == status
        wait_until(lambda: not any(map(is_alive, children)))
        assert app.process.stderr.read() == ""
        assert ending is signal.SIGKILL or app.events[-1]["type"] == "summary"


def test_a_signal_that_another_thread_catches_still_ends_it():
    script = """
import signal, threading
from sonia_tui.app.session.signals import unwind_on_signals
unwind_on_signals()
threading.Timer(0.2, lambda: signal.pthread_kill(threading.get_ident(), signal.SIGTERM)).start()
threading.Event().wait()
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=30).returncode == 143


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_signal_ends_it_though_nobody_reads_its_output(ending, status):
    reading, writing = os.pipe()
    with ChatServer() as server:
        server.default = Reply(["A long answer. " * 3000])
        command = [*SONIA, "--text", "--json", "--llm-base-url", server.url]
        app = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=writing)
        try:
            app.stdin.write(b"Why is the sky blue?\n" * 9)
            app.stdin.flush()
            wait_until(lambda: not select.select([], [writing], [], 0)[1], 120)
            app.send_signal(ending)
            assert app.wait(30) == status
        finally:
            app.kill()
            os.close(reading)
            os.close(writing)
