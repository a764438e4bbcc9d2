"""What /clear leaves on disk, found by searching every file for a planted word."""

import errno
import json
import os
import resource
import tempfile
from pathlib import Path

import pytest

from sonia_tui.app.session.chat_store import ChatStore
from sonia_tui.app.session.export import export_conversation
from sonia_tui.app.session.traces import Traces
from sonia_tui.engines.commands import Cleared
from sonia_tui.engines.events import User
from tests.support.running import Running, events_of, sonia
from tests.support.workbench import Workbench

WORD = "quokka"


def holding(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.name for path in files if WORD.encode() in path.read_bytes().lower()}


def told(result):
    return " ".join(event["text"] for event in events_of(result, "notice"))


def test_clear_names_all_that_remains_and_traces_erases_it(server, settings, tmp_path, monkeypatch):
    data = settings.data_dir
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("SONIA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    export = export_conversation([User(WORD, "en", 1)], settings)
    (data / "exports/mine.md").write_text("# Not an export\n")
    (data / "chat.json").write_text(f'{{"entries": [{WORD}]}}')
    for left in (".chat.json.k1ll3d_x", ".lists.json.k1ll3d_x.draft", "approvals.1.jsonl"):
        (data / left).write_text(WORD)
    turns = [
        f"tell me of the {WORD}", f"/run touch {WORD}", "/deny", "note that it rains",
        f"add {WORD} and milk to my shopping list", f"remove {WORD} from my shopping list",
        f"set a {WORD} timer for 5 minutes", "/cancel t1", "wake me at 7", "/clear",
    ]  # fmt: skip
    result = sonia("--text", "--json", stdin="\n".join(turns))
    [offer] = [e["text"] for e in events_of(result, "notice") if "/clear traces" in e["text"]]
    left = {
        "chat.json.damaged-1",
        "approvals.jsonl",
        "approvals.1.jsonl",
        "lists.json",
        export.name,
    }
    assert holding(tmp_path) == left and all(name in offer for name in left)

    turns = [f"/run touch {WORD}", "/clear traces", "read my notes", "what's on my shopping list"]
    result = sonia("--text", "--json", stdin="\n".join(turns))
    assert holding(tmp_path) == set() and "Erased for good" in told(result)
    said = " ".join(event["text"] for event in events_of(result, "assistant"))
    assert "it rains" in said and "milk" in said and (data / "exports/mine.md").exists()
    assert len(json.loads((data / "alarms.json").read_text())["alarms"]) == 1


def test_with_nothing_left_nothing_is_offered(server, tmp_path):
    result = sonia("--text", "--json", stdin=f"a {WORD}\nadd milk to my shopping list\n/clear\n")
    assert (holding(tmp_path), told(result)) == (set(), "")


def test_without_persistence_an_earlier_chat_is_named_and_erased_unless_in_use(server, tmp_path):
    with Running("--text") as other:
        other.type(f"a {WORD}")
        other.expect("assistant")
        result = sonia("--text", "--json", "--no-persist", stdin="/clear traces\n")
        assert "Another sonia-tui" in told(result)
    result = sonia("--text", "--transcript", "--no-persist", stdin="/clear\n")
    assert "(chat.json)" in result.stderr and holding(tmp_path) == {"chat.json"}
    sonia("--text", "--no-persist", stdin="/clear traces\n")
    assert holding(tmp_path) == set()


@pytest.fixture
def talked(settings):
    store = ChatStore(settings, lambda event: None)
    chat = store.open()
    chat.add_user(WORD, "en")
    store.flush()
    yield chat, store, Traces(settings.data_dir, store, Workbench(settings).toolbox.providers)
    store.close()


def test_a_full_disk_erases_all_the_same_and_undo_still_works(talked, tmp_path):
    chat, store, traces = talked
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        chat.clear()
        chat.add_user("Next.", "en")
        notices = traces.after(Cleared(False))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (notices, holding(tmp_path)) == ([], set())
    chat.undo()
    store.flush()
    assert holding(tmp_path) == {"chat.json"}


def test_a_read_only_disk_gets_the_truth(talked, tmp_path, monkeypatch):
    def read_only(*_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    chat, _, traces = talked
    with monkeypatch.context() as patch:
        for owner, name in ((tempfile, "mkstemp"), (Path, "unlink"), (os, "truncate")):
            patch.setattr(owner, name, read_only)
        chat.clear()
        [notice] = traces.after(Cleared(False))
        assert notice.level == "error" and "still holds the conversation" in notice.text
    assert (traces.after(Cleared(False)), holding(tmp_path)) == ([], set())


def test_the_original_of_damaged_notes_is_named_and_never_erased(talked, settings):
    (original := settings.data_dir / "notes.json.damaged-1").write_text("my only notes")
    [notice] = talked[2].after(Cleared(True))
    assert original.name in notice.text and original.exists()
