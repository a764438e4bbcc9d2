"""An agent behind the whole program: a scripted one through a pipe, and real ones by voice."""

import json
import os
import shlex
import shutil

import numpy as np
import pytest
import soundfile

from tests.support.chat_server import ChatServer, Reply
from tests.support.outside import program
from tests.support.running import Running, events_of, is_alive, sonia
from tests.support.scripted_agent import AFTER, BEFORE, command_line, logged
from tests.support.spoken import SMALL_FLAGS, silence, spoken
from tests.support.waiting import wait_until


@pytest.fixture(autouse=True)
def calc(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    (folder / "calc.py").write_text(BEFORE)
    return folder / "calc.py"


@pytest.fixture
def log(tmp_path):
    return tmp_path / "agent.log"


def test_a_piped_answer_waits_for_its_question_and_the_run_for_the_end(server, log, calc):
    result = sonia("--text", "--json", "--agent", command_line(log), stdin="/agent fix it\nyes\n")
    assert (result.returncode, result.stderr, calc.read_text()) == (0, "", AFTER)
    assert [event["kind"] for event in events_of(result, "request")] == ["agent", "answer"]
    assert [(e["kind"], e["state"]) for e in events_of(result, "task")][-1] == ("agent", "done")
    assert events_of(result, "assistant")[-1]["text"] == "The agent says: The sum is fixed."
    assert not server.requests


def test_her_model_is_not_given_the_agents_words(server, log):
    with Running("--text", "--agent", command_line(log)) as app:
        app.type("/agent fix it")
        app.expect("approval")
        app.type("/always")
        app.expect("assistant", text="The agent says: The sum is fixed.")
        app.type("tell me a joke")
        wait_until(lambda: server.requests)
    assert logged(log, "answer") == ["allow_always"]
    assert "sum is fixed" not in json.dumps(server.requests)


def test_once_the_pipe_is_empty_what_it_asks_is_refused(server, log, calc):
    result = sonia(
        "--text", "--plain", "--agent", command_line(log), stdin="ask the agent to fix it"
    )
    assert (logged(log, "answer"), calc.read_text()) == (["reject_once"], BEFORE)
    assert "The agent says: I left it alone." in result.stdout


def test_talk_goes_on_meanwhile_and_a_kill_leaves_no_process(server, log):
    with Running("--text", "--agent", command_line(log)) as app:
        app.type("ask the agent to toil")
        app.expect("agent", step="Fix the sum")
        app.type("what is it doing?")
        app.expect("tool", name="check_agent")
        family = app.children()
        assert set(logged(log, "pid")) < {each.pid for each in family}
        app.process.kill()
        wait_until(lambda: not any(map(is_alive, family)))


def qwen(home, url):
    quiet = {
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False},
        "security": {"auth": {"selectedType": "openai"}},
        "tools": {"approvalMode": "yolo"},  # so that it is she who makes it ask
    }
    (home / ".qwen").mkdir()
    (home / ".qwen/settings.json").write_text(json.dumps(quiet))
    variables = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "OPENAI_MODEL": "fake"}
    return variables, ("read_file", "edit", "file_path", "old_string", "new_string")


def opencode(home, url):
    local = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": url},
        "models": {"fake": {}},
    }
    config = {
        "provider": {"local": local}, "enabled_providers": ["local"], "model": "local/fake",
        "autoupdate": False, "share": "disabled", "snapshot": False,
    }  # fmt: skip
    off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    variables = {f"OPENCODE_DISABLE_{name}": "1" for name in off}
    variables |= {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true"}
    return variables, ("read", "edit", "filePath", "oldString", "newString")


def fixing(calc, read, edit, path, old, new):
    """A model that reads the file, edits it, and says so."""

    def reply(body):
        results = sum(message["role"] == "tool" for message in body["messages"])
        change = {path: str(calc), old: "a - b", new: "a + b"}
        calls = [(read, {path: str(calc)}), (edit, change)][results : results + 1]
        return Reply(calls=calls) if body.get("tools") and calls else Reply("That is all.")

    return reply


@pytest.mark.parametrize(
    ("answer", "text"), [("Yes, go ahead.", AFTER), ("No, thank you.", BEFORE)], ids=["yes", "no"]
)
@pytest.mark.parametrize("agent", [qwen, opencode])
def test_a_real_agent_asked_by_voice_edits_only_after_approval(
    server, tmp_path, calc, agent, answer, text
):
    if agent is opencode and not shutil.which("opencode"):
        pytest.skip("needs opencode on PATH: npm install --global opencode-ai@1.19.5")
    program(agent.__name__)
    (home := tmp_path / "home").mkdir()
    sounds = [spoken("Ask the agent to fix the failing test."), silence(14), spoken(answer)]
    soundfile.write(tmp_path / "q.wav", np.concatenate(sounds), 16_000)
    with ChatServer() as model:
        variables, names = agent(home, model.url)
        model.answer = fixing(calc, *names)
        variables |= {f"XDG_{kind}_HOME": f"{home}/{kind}" for kind in ("CONFIG", "DATA", "CACHE")}
        # Under the agent's own name, so that it is started as a known one, but in that home.
        settings = shlex.join(f"{k}={v}" for k, v in {**variables, "HOME": home}.items())
        wrapper = tmp_path / "bin" / agent.__name__
        wrapper.parent.mkdir()
        wrapper.write_text(f'#!/bin/sh\nexec env {settings} {program(agent.__name__)} "$@"\n')
        wrapper.chmod(0o700)
        files = ["--input", tmp_path / "q.wav", "--output", tmp_path / "a.wav"]
        path = f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}"
        result = sonia("--json", *files, *SMALL_FLAGS, "--agent", agent.__name__, PATH=path)
    assert [e["text"] for e in events_of(result, "notice") if e["level"] != "info"] == []
    [asked] = events_of(result, "approval")
    assert "+    return a + b" in asked["arguments"]["diff"]
    [closed] = events_of(result, "approval_closed")
    assert closed["outcome"] == ("approved" if text == AFTER else "denied")
    assert (calc.read_text(), events_of(result, "task")[-1]["state"]) == (text, "done")
