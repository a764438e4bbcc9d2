"""Alarms and lists in the app as a user runs it."""

import os
import sys

import pytest
import soundfile

from tests.support.chat_server import ChatServer
from tests.support.running import Running, events_of, sonia
from tests.support.spoken import SMALL_FLAGS, spoken
from tests.support.waiting import wait_until


@pytest.fixture
def flags():
    with ChatServer() as server:
        yield ["--llm-base-url", server.url]


def test_what_was_confirmed_survives_a_kill(flags):
    with Running("--text", *flags) as app:
        app.type("wake me every weekday at 7")
        app.type("add milk to my shopping list")
        app.expect("assistant", 2)
        app.process.kill()
    result = sonia("--text", "--json", *flags, stdin="read my shopping list\n")
    assert events_of(result, "task")[0]["due_at"] == app.all("task")[0]["due_at"]
    assert "milk" in events_of(result, "assistant")[0]["text"]


@pytest.mark.skipif(sys.platform != "linux", reason="macOS has no notify-send")
def test_a_ring_reaches_the_desktop_as_text(flags, tmp_path):
    program, shown = tmp_path / "notify-send", tmp_path / "shown"
    program.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > {shown}.new; mv {shown}.new {shown}\n')
    program.chmod(0o755)
    with Running("--text", *flags, PATH=f"{tmp_path}:{os.environ['PATH']}") as app:
        app.type("remind me in 1 second to check <b>$HOME</b>")
        app.expect("task", kind="reminder", state="ringing")
        wait_until(shown.exists)
        app.expect("assistant", 2)
        app.type("stop")
        app.expect("task", state="done")
    assert shown.read_text().splitlines()[-1] == "check &lt;b&gt;$HOME&lt;/b&gt;"


def test_an_alarm_is_set_from_a_recording(flags, tmp_path):
    soundfile.write(tmp_path / "q.wav", spoken("Wake me up tomorrow at half past six."), 16_000)
    result = sonia("--json", "--input", tmp_path / "q.wav", *flags, *SMALL_FLAGS)
    [task] = events_of(result, "task")
    assert (task["kind"], task["label"]) == ("alarm", "6:30 AM")
