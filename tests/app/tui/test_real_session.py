"""The whole program but sound, driven by keys. Only the language model is scripted."""

import json
import tomllib
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from sonia_tui.app.session.session import Session, no_sound
from sonia_tui.app.tui import controls
from sonia_tui.config.settings.paths import config_file
from tests.app.tui.stage import using
from tests.support.chat_server import ChatServer, Reply


@pytest.fixture
def server():
    with ChatServer() as server:
        yield server


@asynccontextmanager
async def chatting(settings, server):
    session = Session(replace(settings, llm_base_url=server.url), no_sound)
    try:
        async with using(session, (100, 36)) as user:
            await user.sees("Ready")
            yield user
    finally:
        session.close()


def stored(settings):
    entries = json.loads((settings.data_dir / "chat.json").read_text())["entries"]
    return [entry["msg"]["content"] for entry in entries]


async def test_rewind_clear_and_undo_reach_the_model_the_file_and_the_next_start(settings, server):
    server.script("Paris.", "Rome.", "Oslo.")
    async with chatting(settings, server) as user:
        await user.enters("France")
        await user.until(lambda: len(user.app.main.conversation.lines) == 2)
        await user.enters("Italy")
        await user.until(lambda: len(user.app.main.conversation.lines) == 4)
        await user.press("ctrl+g", "up", "up", "r")
        await user.sees("Rewound")
        assert "Rome." not in user.screen
        await user.enters("Norway")
        await user.until(lambda: len(user.app.main.conversation.lines) == 4)
        assert "Italy" not in json.dumps(server.requests[-1]["messages"])
        await user.press("f8")
        await user.until(lambda: stored(settings) == [])
        await user.no_longer_sees("Paris.")
        await user.press("ctrl+z")
        await user.sees("Paris.", "Oslo.")
    assert stored(settings) == ["France", "Paris.", "Norway", "Oslo."]
    async with chatting(settings, server) as user:
        await user.sees("France", "Oslo.")


async def test_settings_apply_live_and_are_saved_unless_they_are_wrong(settings, server):
    async with chatting(settings, server) as user:
        await user.opens_settings()
        await user.press("enter", "down", "enter")
        await user.sees("Impostazioni")
        await user.clicks(server.url)
        await user.press("end", "ctrl+u", "?", "enter")
        await user.sees("llm_base_url")
        await user.press("escape")
        await user.sees("Conversazione")
        assert user.session.settings.llm_base_url == server.url
    assert tomllib.loads(config_file().read_text()) == {"locale": "it"}


async def test_keys_retry_a_question_approve_its_command_and_cancel_a_timer(
    settings, server, tmp_path, monkeypatch
):
    monkeypatch.setattr(controls, "TYPING_PAUSE_S", 0)
    monkeypatch.setattr(controls, "READING_S", 0)
    made = tmp_path / "made"
    touch = Reply(calls=[("run_command", {"command": f"touch {made}", "reason": "As asked"})])
    server.script(Reply("Bad key", status=401), touch, "Created.")
    async with chatting(settings, server) as user:
        await user.enters("make it")
        await user.sees("^r Retry")
        await user.press("ctrl+r")
        await user.sees("^y Approve", "touch ")
        assert not made.exists()
        await user.press("ctrl+y")
        await user.sees("Created.")
        assert made.exists()
        await user.enters("set a timer for 5 minutes")
        await user.sees("● t1")
        await user.press("ctrl+x", "x")
        await user.no_longer_sees("● t1")
