import errno
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import threading
import tracemalloc
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.app.session import chat_store
from sonia_tui.app.session.chat_format import from_document
from sonia_tui.app.session.chat_store import ChatStore
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.engines.events import Assistant, ToolUsed, User
from sonia_tui.engines.llm.contract import Prompt
from sonia_tui.engines.llm.messages import chat_messages
from sonia_tui.engines.llm.requests import RequestWriter
from sonia_tui.engines.llm.survey import Survey
from sonia_tui.tools.contract import ToolCall, ToolResult
from tests.support.chat_server import template_fault
from tests.support.outside import PROJECT
from tests.support.waiting import wait_until


@pytest.fixture
def events():
    return []


@pytest.fixture
def file(settings):
    settings.data_dir.mkdir()
    return settings.data_dir / "chat.json"


@pytest.fixture
def store(settings, events):
    store = ChatStore(settings, events.append)
    yield store
    store.close()


def on_disk(file):
    return from_document(json.loads(file.read_bytes()))


def read_only(*_, **__):
    raise OSError(errno.EROFS, os.strerror(errno.EROFS))


def call(id, arguments):
    return {"id": id, "type": "function", "function": {"name": "tool", "arguments": arguments}}


def test_a_restart_continues_and_reuses_no_id(store, file):
    chat = store.open()
    chat.add_user("Che ore sono? \udce9", "it")
    chat.add_tool(ToolCall("clock", {"zone": "è"}), ToolResult(False, "no clock"))
    chat.add_assistant("Non lo", interrupted=True, aside=True)
    forgotten = chat.add_user("Forget this.", "en")
    chat.rewind(4)
    store.close()
    assert "Forget" not in file.read_text()
    assert {path.stat().st_mode & 0o777 for path in file.parent.iterdir()} == {0o600}

    again = store.open()
    assert again.entries == chat.entries
    assert again.add_user("New.", "en").checkpoint > forgotten.checkpoint


def test_without_persistence_nothing_is_read_or_written(settings, file, events):
    stored = json.dumps({"v": 1, "entries": [{"id": 1, "msg": {"role": "user", "content": "Hi"}}]})
    file.write_text(stored)
    store = ChatStore(replace(settings, chat_persist=False), events.append)
    chat = store.open()
    assert not chat.entries
    chat.add_user("Secret.", "en")
    store.close()
    assert (list(file.parent.iterdir()), file.read_text()) == ([file], stored)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_original_sonias_file_opens_whatever_state_it_was_left_in(store, file, encoding):
    asked = [call("a", '{"n": 1}'), call("b", {"n": 2}), call("", '{"n'), call("lost", "{}")]
    messages = [
        {"role": "system", "content": "An old prompt."},
        {"role": "tool", "tool_call_id": "orphan", "content": "dropped"},
        {"role": "user", "content": [{"type": "text", "text": "Però?"}]},
        {"role": "assistant", "content": None, "tool_calls": asked},
        {"role": "tool", "tool_call_id": "b", "content": "two"},
        {"role": "tool", "tool_call_id": "a", "content": "one"},
        {"role": "tool", "tool_call_id": "a", "content": "dropped"},
        {"role": "tool", "tool_call_id": ""},
        {"role": "assistant", "content": "Done.", "tool_calls": []},
        {"role": "assistant", "tool_calls": [call("open", "")]},
    ]
    entries = [{"id": id, "msg": message} for id, message in enumerate(messages, 1)]
    file.write_text(json.dumps({"v": 1, "entries": entries}, ensure_ascii=False), encoding)
    chat = store.open()
    assert chat.lines() == (
        User("Però?", "en", 3),
        ToolUsed("tool", {"n": 2}, True, "two", 5),
        ToolUsed("tool", {"n": 1}, True, "one", 6),
        ToolUsed("tool", {}, True, "", 8),
        Assistant("Done.", 9),
    )
    assert chat.add_user("More?", "en").checkpoint == 11
    assert template_fault(chat_messages("", chat.entries, with_tools=True)) is None


@pytest.mark.parametrize(
    "damaged",
    [
        '{"v": 1, "entries": [{"id": 1, "ms',
        "[]",
        '{"v": 1, "entries": {}}',
        '{"v": 1, "entries": [{"id": 1, "msg": "Hi"}]}',
        '{"v": 1, "entries": [{"id": "one", "msg": {"role": "user"}}]}',
        '{"v": 1, "entries": [{"id": 1, "msg": {"role": "user", "content": 5}}]}',
        '{"entries": [{"id": 0, "msg": {"role": "user"}}]}',
    ],
)
def test_a_damaged_file_is_set_aside_and_reported(store, file, events, damaged):
    file.write_text(damaged)
    store.open().add_user("Hello.", "en")
    store.flush()
    assert file.with_name("chat.json.damaged-1").read_text() == damaged
    assert ["damaged-1" in event.text for event in events] == [True]
    assert len(on_disk(file).entries) == 1


@pytest.mark.parametrize("ending", [b"", b"\0" * 300, b" " * 300, b"\xc3\n]}\n"])
def test_a_write_that_a_power_cut_tore_costs_only_its_own_line(store, file, events, ending):
    chat = store.open()
    for words in ("One.", "Two.", "Three."):
        chat.add_user(words, "en")
        store.flush()
    store.close()
    file.write_bytes(torn := file.read_bytes()[:-30] + ending)
    assert store.open().entries == chat.entries[:2]
    store.flush()
    assert on_disk(file).entries == chat.entries[:2]
    assert file.with_name("chat.json.damaged-1").read_bytes() == torn
    assert ["entry 3" in event.text for event in events] == [True]


def test_a_slip_in_an_edit_costs_only_its_own_line(store, file):
    chat = store.open()
    for words in ("One.", "Two.", "Three."):
        chat.add_user(words, "en")
    store.close()
    file.write_text(file.read_text().replace("Two.", 'A "quotation"'))
    assert store.open().entries == chat.entries[::2]


def test_a_turn_writes_and_copies_only_its_own_lines(store, file):
    rows = [{"id": id, "msg": {"role": "user", "content": "Hi"}} for id in range(1, 20_001)]
    file.write_text(json.dumps({"v": 1, "entries": rows}))
    store.open().add_user("The first save sets the file out in lines.", "en")
    store.close()
    chat, inode = store.open(), file.stat().st_ino
    for _ in range(4):
        chat.add_user("A list that is full grows by an eighth, once.", "en")
    tracemalloc.start()
    chat.add_user("Però?", "it")
    chat.add_assistant("Sì.")
    store.flush()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(rows)  # less than a pointer to each
    assert file.stat().st_ino == inode
    assert on_disk(file).entries == chat.entries and len(chat.entries) == 20_007


@pytest.mark.parametrize("change", ["removed", "edited", "linked", "made public"])
def test_a_file_that_is_not_as_it_was_left_is_written_anew(store, file, change):
    chat = store.open()
    chat.add_user("One.", "en")
    store.flush()
    before, backup = file.read_bytes(), file.with_name("backup")
    {
        "removed": file.unlink,
        "edited": lambda: file.write_bytes(before.replace(b"\n", b"\r\n")),
        "linked": lambda: backup.hardlink_to(file),
        "made public": lambda: file.chmod(0o644),
    }[change]()
    chat.add_user("Two.", "en")
    store.flush()
    assert (on_disk(file).entries, file.stat().st_mode & 0o777) == (chat.entries, 0o600)
    assert change != "linked" or backup.read_bytes() == before


def test_a_damaged_file_that_cannot_be_copied_is_not_overwritten(store, file, monkeypatch):
    file.write_text("{")
    monkeypatch.setattr(tempfile, "mkstemp", read_only)
    store.open().add_user("Hello.", "en")
    store.close()
    assert file.read_text() == "{"


def test_a_newer_file_is_refused_and_left_alone(store, file):
    file.write_text('{"v": 2}')
    with pytest.raises(SoniaError, match="newer"):
        store.open()
    store.close()
    assert file.read_text() == '{"v": 2}'


def test_a_second_instance_is_told_who_has_the_folder(store, settings, events):
    store.open().add_user("Mine.", "en")
    second = ChatStore(settings, events.append)
    with pytest.raises(SoniaError, match=rf"process {os.getpid()}\).*--no-persist"):
        second.open()
    second.close()
    store.close()
    assert len(second.open().entries) == 1
    second.close()


@contextmanager
def no_room_past(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_gives_one_notice_and_saving_resumes(store, file, events, monkeypatch):
    monkeypatch.setattr(chat_store, "RETRY_SECONDS", 0.01)
    chat = store.open()
    chat.add_user("Before.", "en")
    store.flush()
    with no_room_past(500_000):
        for _ in range(3):
            chat.add_assistant("During. " * 70_000)
            store.flush()
        assert ["Free some space" in event.text for event in events] == [True]
        assert len(on_disk(file).entries) == 1
    wait_until(lambda: len(events) == 2)
    assert on_disk(file).entries == chat.entries


def test_a_folder_that_cannot_be_made_is_taken_once_it_can(store, settings, events, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Path, "mkdir", read_only)
        store.open().add_user("Hello.", "en")
        store.flush()
    store.flush()
    assert [event.level for event in events] == ["error", "info"]
    with pytest.raises(SoniaError, match="Another sonia-tui"):
        ChatStore(settings, events.append).open()


def test_changes_wait_for_no_disk_and_share_a_write(store, file, monkeypatch):
    disk, writes = threading.Event(), []
    monkeypatch.setattr(os, "fsync", lambda _: writes.append(disk.wait(60)))
    chat = store.open()
    for number in range(10_000):
        chat.add_user(f"Line {number}.", "en")
    disk.set()
    store.flush()
    assert writes in ([True], [True, True])
    assert on_disk(file).entries == chat.entries


def test_no_kill_loses_a_flushed_turn(settings):
    delays = [str(random.Random(seed).uniform(0, 0.012)) for seed in range(200)]
    command = [sys.executable, "-m", "tests.support.killed_chat", settings.data_dir, *delays]
    report = subprocess.run(command, cwd=PROJECT, stdout=subprocess.PIPE, check=True).stdout
    rounds = [json.loads(line) for line in report.splitlines()]
    assert len(rounds) == 200
    for each in rounds:
        assert each["signal"] == 9
        assert each["stored"] >= each["flushed"] > each["stored_before"]
    lines = on_disk(settings.data_dir / "chat.json").lines()
    assert [line.text for line in lines] == [str(number) for number in range(len(lines))]
    assert len(list(settings.data_dir.glob("*chat.json*"))) <= 2  # at most one unfinished draft


text = st.sampled_from(["Hello.", "Perché?", "word " * 40])
steps = st.one_of(
    st.tuples(st.sampled_from(["ask", "answer", "use tool"]), text),
    st.tuples(st.just("barge in"), text | st.just("")),
    st.tuples(st.just("rewind"), st.integers(0, 50)),
    st.tuples(st.sampled_from(["clear", "undo", "restart"]), st.none()),
)


def take(step, value, chat):
    if step == "ask":
        chat.add_user(value, "en")
    elif step in ("answer", "barge in"):
        chat.add_assistant(value, interrupted=step == "barge in")
    elif step == "use tool":
        chat.add_tool(ToolCall("tool", {"text": value}), ToolResult(len(value) < 9, value))
    elif step == "rewind" and chat.entries:
        chat.rewind(chat.entries[value % len(chat.entries)].id)
    elif step == "clear":
        chat.clear()
    elif step == "undo":
        with suppress(SoniaError):
            chat.undo()


@hypothesis.settings(max_examples=60)
@given(st.lists(steps, min_size=5, max_size=25))
def test_any_history_suits_a_strict_template_and_equals_the_one_on_disk(steps):
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), llm_max_tokens=50)
        writers = [
            RequestWriter(settings, Survey("m", context, calls_tools))
            for context, calls_tools in ((9000, True), (9000, False), (1000, True))
        ]
        store = ChatStore(settings, pytest.fail)
        chat, by_id = store.open(), {}
        chat.add_assistant("Good morning.")
        for step, value in steps:
            take(step, value, chat)
            if step == "restart":
                store.close()
                before, chat = chat, store.open()
                assert (chat.entries, chat.next_id) == (before.entries, before.next_id)
            store.flush()
            assert on_disk(Path(folder, "chat.json")).entries == chat.entries
            assert all(by_id.setdefault(entry.id, entry) == entry for entry in chat.entries)
            for writer in writers:
                messages = writer.reply(Prompt("Be brief.", chat.entries))["messages"]
                assert template_fault(messages) is None
        store.close()
