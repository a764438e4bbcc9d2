"""A paste is a draft, whether the terminal marks it or not."""

import subprocess

import pytest

from sonia_tui.app.tui.bursts import Burst, Piece
from tests.app.tui.pseudo_terminal import terminal
from tests.support.outside import program
from tests.support.running import SONIA
from tests.support.waiting import wait_until

LINES = ("translate this:", "wake me at 7", "thanks")


def keys_in(*parts):
    burst = Burst()
    for part in parts:
        burst.add(part)
    return "".join(piece.text for piece in burst.pieces() if not piece.is_pasted)


@pytest.mark.parametrize(
    ("burst", "keys"),
    [
        ("a\rb", ""), ("a\rb\r", ""), ("a\r\nb\r\n", ""), ("one\r\r", ""), ("\rone", ""),
        ("one\ttwo", ""), ("\x19one", ""), ("one\x19\r", ""), ("one\x1b[19~", ""), ("rx", ""),
        ("one\x1b[<0;5;5Mtwo", ""), ("\x1b[200~one\x1b[201~\x19\r\x1b[201~", ""),
        ("hello\r", "\r"), ("y\r", "y\r"), ("\r", "\r"), ("\x19", "\x19"), ("/he\t", "\t"),
        ("\x15helo\x7flo\r", "\x15\x7f\r"), ("\x07\x1b[Ar", "\x07\x1b[Ar"),
        ("\x1b[B\r\x1b[B\r", "\x1b[B\r\x1b[B\r"), ("\x1b[200~a\rb\x1b[201~\r", "\r"),
        ("a\rb\x1b[48;24;80;0;0t", "\x1b[48;24;80;0;0t"), ("hello\r\x1b[I", "\r\x1b[I"),
    ],
)  # fmt: skip
def test_what_acts_as_a_key(burst, keys):
    assert keys_in(burst) == keys_in(*burst) == keys


def test_a_mark_that_comes_in_parts_is_waited_for():
    burst = Burst()
    assert all(burst.add(part) for part in ("\x1b[20", "0~one\r", "two\x1b[2"))
    burst.add("01~")
    assert burst.pieces() == [Piece("one\rtwo", True)]


def test_in_tmux(server, tmp_path):
    def tmux(*arguments, stdin=b""):
        command = [program("tmux"), "-S", tmp_path / "tmux", "-f", "/dev/null", *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout.decode()

    def shows(text):
        wait_until(lambda: text in tmux("capture-pane", "-p"), 60)

    tmux("new-session", "-d", "-x", "100", "-y", "30", *SONIA, "--text")
    try:
        shows("Ready")
        pastes = [(flags, end) for flags in ([], ["-p"], ["-r"]) for end in ("\n", "\r\n")]
        for number, (flags, end) in enumerate(pastes):
            text = end.join([*LINES, f"{number}\x11"]) + end * (number % 2)
            tmux("load-buffer", "-", stdin=text.encode())
            tmux("paste-buffer", *flags)
            shows(f"{' '.join(LINES)} {number}")
            tmux("send-keys", "C-u")
            shows("Type a message")
        server.script("Answered")
        tmux("send-keys", "hello", "Enter")
        shows("Answered")
    finally:
        tmux("kill-server")
    assert [request["messages"][-1]["content"] for request in server.requests] == ["hello"]
    assert not (tmp_path / "data/alarms.json").exists()


def test_the_plain_front_end_joins_pasted_lines(server):
    with terminal("sonia_tui.app", "--text", "--plain") as term:
        term.shows("cascade")
        term.type("\r".join(LINES).encode())
        term.shows("Press Enter")
        term.type(b"\r")
        term.shows(f"You: {' '.join(LINES)}")
