"""Real commands over real files: no secret reaches the model, the events or the data folder."""

import json
import subprocess

import pytest

from tests.support.chat_server import Reply
from tests.support.running import Running, events_of, sonia
from tests.support.waiting import wait_until

SECRET = "Zx9Qm4Lr7Tb2Wc8Nd5Hy3Kf6Vg1Js0PaUe4R"


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SONIA_DATA_DIR", str(tmp_path / "kept"))
    servers = {"mcpServers": {"hub": {"command": "hub", "env": {"HUB_TOKEN": SECRET}}}}
    files = {
        "passwords.txt": f"bank\npassword: {SECRET}\n",
        "docker-compose.yml": f"db:\n  environment:\n    POSTGRES_PASSWORD: {SECRET}\n",
        "mcp.json": json.dumps(servers),
        ".env": f"PORT=80\nAPI_KEY={SECRET}\n",
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    for command in (
        "init -q",
        f"remote add origin https://bob:{SECRET}@example.org/app.git",
        "add .env",
        "-c user.name=Bob -c user.email=bob@example.org commit -qm first",
    ):
        subprocess.run(["git", *command.split()], check=True)
    return folder


def everything(app, server, project):
    files = [file for file in (project.parent / "kept").rglob("*") if file.is_file()]
    assert "chat.json" in [file.name for file in files]
    kept = [file.read_text(errors="replace") for file in files]
    return json.dumps([app.events, server.requests, kept])


def approve_until(app, kind, count):
    """Some of these files are sensitive by name. A yes must not let their secrets through."""
    answered = set()

    def has_come():
        for approval in app.all("approval"):
            if approval["id"] not in answered:
                answered.add(approval["id"])
                app.type("/approve")
        return len(app.all(kind)) >= count

    wait_until(has_come, 120)


def test_no_secret_that_a_command_prints_goes_any_further(server, project):
    commands = {
        "cat passwords.txt": "password: [secret]",
        "cat docker-compose.yml": "POSTGRES_PASSWORD: [secret]",
        "cat mcp.json": '"HUB_TOKEN": "[secret]"',
        "git remote -v": "https://bob:[secret]@example.org/app.git",
        "git log -p": "+PORT=80\n+API_KEY=[secret]",
    }
    with Running("--text") as app:
        for count, (command, shown) in enumerate(commands.items(), 1):
            server.script(Reply(calls=[("run_command", {"command": command})]), f"Seen {count}.")
            app.type(f"use the shell to run {command}")
            approve_until(app, "tool", count)
            app.expect("assistant", text=f"Seen {count}.")
            assert shown in app.all("tool")[-1]["result"]
            assert shown in server.requests[-1]["messages"][-1]["content"]
    assert SECRET not in everything(app, server, project)


def test_the_user_gets_their_own_words_back(server, project):
    lines = "note that the wifi password is hunter2\nread my notes\nsay that again\n"
    result = sonia("--text", "--json", stdin=lines, LLM_API_KEY="our-very-own-key")
    said = [event["text"] for event in events_of(result, "assistant")]
    assert len(said) == 3 and all("password is hunter2" in each for each in said)
    assert "password is hunter2" in (project.parent / "kept/notes.json").read_text()
