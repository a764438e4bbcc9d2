"""What version 0.1.0 stored. `data/` holds files that it wrote."""

import json
import shutil
from pathlib import Path

from sonia_tui.config.settings.loading import load_settings
from tests.support.chat_server import ChatServer
from tests.support.running import events_of, sonia

DATA = Path(__file__).parent / "data"


def test_stored_files_open_whole(tmp_path):
    shutil.copytree(DATA / "stored", tmp_path / "data")
    shutil.copytree(DATA / "config", tmp_path / "config")
    approvals = (tmp_path / "data/approvals.jsonl").read_text()
    turns = "read my notes\ntimer status\nwake me at 7\nset an egg timer for 1 minute\n"
    with ChatServer() as server:
        result = sonia("--text", "--json", "--llm-base-url", server.url, stdin=turns)
    [on_quitting] = events_of(result, "notice")
    assert result.returncode == 0 and "will not ring" in on_quitting["text"]
    [restored] = events_of(result, "transcript")
    assert restored["lines"][0]["text"] == "note that the key is under the pot"
    assert len(restored["lines"]) == 19
    said = " ".join(event["text"] for event in events_of(result, "assistant"))
    assert "under the pot" in said and "il caffè" in said
    assert "on the pasta timer, which is paused" in said
    assert "Timer perso: il timer bucato" in said or "on the bucato timer" in said
    timers = json.loads((tmp_path / "data/timers.json").read_text())
    fields = {"id", "label", "seconds", "language", "paused_with", "due_at"}
    assert timers["v"] == 1 and all(timer.keys() == fields for timer in timers["timers"])
    assert (tmp_path / "data/approvals.jsonl").read_text() == approvals
    assert json.loads((tmp_path / "data/skills.json").read_text())["active"] == ["garden"]
    settings = load_settings({}, None).settings
    assert (settings.speed, settings.keymap) == (1.1, {"mute": "f5"})
