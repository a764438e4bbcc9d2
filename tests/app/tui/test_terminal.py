"""The real app in a real pseudo-terminal."""

import json
import os
import re
import signal
import sys
import termios

import pytest

from tests.app.tui.pseudo_terminal import terminal
from tests.support.chat_server import Reply
from tests.support.outside import PROJECT
from tests.support.waiting import wait_until

ENTER_SCREEN, LEAVE_SCREEN = "\x1b[?1049h", "\x1b[?1049l"
APP = "tests.app.tui.noisy_app"


def converse(term):
    term.shows("Listening")
    term.type(b"hello\r")
    term.shows("Answered")


@pytest.mark.parametrize(
    ("ending", "status"),
    [(b"\x11", 0), (b"\x03", 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129)],
)
def test_every_ending_restores_the_terminal_and_leaves_a_plain_snapshot(ending, status):
    with terminal(APP) as term:
        converse(term)
        if isinstance(ending, bytes):
            term.type(ending)
        else:
            term.process.send_signal(ending)
        assert term.status() == status
        assert termios.tcgetattr(term.far) == term.modes
        output = term.output
    snapshot = output.rpartition(LEAVE_SCREEN)[2].partition("You: hello")[2]
    assert "Answered" in snapshot and "RTF 0.50×" in snapshot
    assert "\x1b" not in snapshot and "sk-secret" not in snapshot
    assert "ALSA" not in output
    assert "\x1b]52" not in output and "\x1b]8" not in output


def test_a_signal_while_the_screen_opens_ends_it_cleanly():
    with terminal(APP) as term:
        term.shows(ENTER_SCREEN)
        term.process.terminate()
        assert term.status() == 143
        assert LEAVE_SCREEN in term.output and "Traceback" not in term.output


def test_a_thread_that_dies_is_reported_on_the_screen():
    with terminal(APP) as term:
        converse(term)
        assert wait_until(lambda: "stopped on an error" in term.output)


def test_a_server_that_logs_a_megabyte_works_and_leaves_the_screen_alone(server, tmp_path):
    served = {
        "command": sys.executable,
        "args": [str(PROJECT / "tests/support/mcp_server.py"), "--noisy"],
        "env": {"CALL_LOG": str(tmp_path / "calls")},
        "enabledTools": ["save"], "readOnlyTools": ["save"],
    }  # fmt: skip
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"noisy": served}}))
    server.script(Reply(calls=[("save", {})]), "Answered")
    with terminal("sonia_tui.app", "--text", "--mcp-config", tmp_path / "mcp.json") as term:
        term.shows("Ready")
        term.type(b"hello\r")
        term.shows("Answered")
        assert "log line" not in term.output
    assert "saved" in server.requests[-1]["messages"][-1]["content"]


def test_it_ends_when_its_terminal_has_gone():
    with terminal(APP) as term:
        converse(term)
        with open(os.devnull) as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), term.near)
        term.process.send_signal(signal.SIGHUP)
        assert term.process.wait(30) == 129


@pytest.mark.parametrize(("no_color", "coloured"), [("1", False), ("", True)])
def test_no_color_sends_no_colour_at_all(no_color, coloured):
    with terminal(APP, NO_COLOR=no_color) as term:
        converse(term)
        assert bool(re.search(r"\x1b\[(\d+;)*([349][0-8]|10[0-7])[;m]", term.output)) == coloured
