"""The real pi, against a scripted endpoint."""

import json
import os
import signal
import tempfile
import threading

import psutil
import pytest

from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.engines.events import Notice
from sonia_tui.tools.cancellation import Cancellation
from tests.engines.llm.talking import SYSTEM, TIMER, Background, Talk
from tests.support.chat_server import Reply, text_of
from tests.support.outside import program
from tests.support.waiting import wait_until


@pytest.fixture
def open_pi(open_model, server, tmp_path, monkeypatch):
    provider = {
        "baseUrl": server.url,
        "api": "openai-completions",
        "apiKey": "none",
        "models": [{"id": "fake"}],
    }
    for name in ("agent", "temporary", "work"):
        (tmp_path / name).mkdir()
    (tmp_path / "agent" / "models.json").write_text(json.dumps({"providers": {"test": provider}}))
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(tmp_path / "agent"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.chdir(tmp_path / "work")
    usual = {"llm_via_pi": True, "pi_command": program("pi"), "pi_model": "test/fake"}
    return lambda **changes: open_model(**usual | changes)


def history(server):
    return [text_of(message).strip() for message in server.requests[-1]["messages"][1:]]


def test_pi_sees_only_what_was_heard_and_kept(open_pi, server, tmp_path):
    talk = Talk(open_pi(), tools=[TIMER])
    server.script("<think>Hm.</think>Paris.", Reply("Rome, which was", hold=threading.Event()))
    assert talk.ask("France?") == "Paris."
    assert text_of(server.requests[0]["messages"][0]).startswith(SYSTEM)
    assert not server.requests[0].get("tools")

    cancellation = Cancellation()
    reading = Background(talk.begin("Italy?", cancellation))
    wait_until(lambda: reading.parts)
    cancellation.cancel()
    assert reading.outcome() is None
    wait_until(lambda: server.hangups)
    talk.conversation.add_assistant("Rome,", interrupted=True)
    talk.ask("Spain?")
    assert history(server) == ["France?", "Paris.", "Italy?", "Rome,", "Spain?"]

    talk.conversation.rewind(3)
    talk.ask("Or Malta?")
    assert history(server) == ["France?", "Paris.", "Italy?\nOr Malta?"]

    talk.conversation.clear()
    talk.system = "Speak like a sailor."
    talk.ask("/llama is a secret word")
    assert history(server) == ["/llama is a secret word"]
    assert text_of(server.requests[-1]["messages"][0]).startswith("Speak like a sailor.")

    assert not server.rejected
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    assert not [path for path in files if b"secret word" in path.read_bytes()]


def test_pi_recovers_from_a_failed_answer_and_from_being_killed(open_pi, server, tmp_path):
    model = open_pi()
    talk = Talk(model)
    server.script(Reply("out of memory", status=400), "Back.", Reply("So", hold=threading.Event()))
    with pytest.raises(SoniaError, match="out of memory"):
        talk.ask("Hello?")
    assert talk.retry() == "Back."

    reading = Background(talk.begin("And now?"))
    wait_until(lambda: reading.parts)
    os.kill(model.process.child.pid, signal.SIGKILL)
    assert "pi stopped" in str(reading.outcome())
    assert talk.retry() == "Okay."
    assert history(server) == ["Hello?", "Back.", "And now?"]

    model.close()
    assert not psutil.pid_exists(model.process.child.pid)
    assert not list((tmp_path / "temporary").glob("sonia-pi-*"))


def test_pis_own_retry_is_waited_for(open_pi, server, tmp_path):
    (tmp_path / "agent" / "settings.json").write_text('{"retry": {"baseDelayMs": 1}}')
    server.script(Reply("overloaded", status=503), Reply("Half a", cut=True), "Whole.")
    assert Talk(open_pi(pi_command=f"{program('pi')} -c")).ask("Hello?") == "Whole."


@pytest.mark.parametrize("opted_in", [False, True])
def test_pis_own_tools_run_only_after_opting_in(open_pi, server, events, tmp_path, opted_in):
    made = tmp_path / "work" / "made.txt"
    server.script(Reply("On it.", calls=[("write", {"path": str(made), "content": "x"})]), "Done.")
    talk = Talk(open_pi(pi_tools=opted_in))
    assert talk.ask("Make a file.").split() == ["On", "it.", "Done."]
    assert made.exists() == opted_in
    warnings = [e for e in events if isinstance(e, Notice) and "without asking" in e.text]
    assert len(warnings) == opted_in

    talk.ask("What did you do?")
    assert "tool" in [message["role"] for message in server.requests[-1]["messages"]]


def test_a_model_that_pi_lacks_is_named(open_pi):
    with pytest.raises(SoniaError, match="nowhere/nothing"):
        open_pi(pi_model="nowhere/nothing")


@pytest.mark.parametrize("command", ["./no-such-pi", "'unclosed", ""])
def test_a_missing_pi_says_how_to_install_it(open_model, command):
    with pytest.raises(UsageError, match="npm install"):
        open_model(llm_via_pi=True, pi_command=command)
