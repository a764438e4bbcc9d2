"""One bad entry in a stored file costs that entry."""

import json
import tempfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.app.session.chat_store import ChatStore
from sonia_tui.config.system.salvage import Salvage
from sonia_tui.tools.events import Notice, Task

LATER = 4_000_000_000
RULE = {"first": "2090-01-02T07:00:00", "unit": "week", "step": 1, "weekdays": [0, 1], "zone": ""}


def alarm(number, label, **changes):
    record = {
        "id": f"al{number}", "label": label, "seconds": 0, "language": "en", "paused_with": None,
        "due_at": LATER, "kind": "alarm", "rule": RULE, "next": RULE["first"], "since": 1,
        "snoozed": False,
    } | changes  # fmt: skip
    return {name: value for name, value in record.items() if value is not ...}


def alarms(**changes):
    return json.dumps({"alarms": [alarm(1, "one"), alarm(2, "two") | changes, alarm(3, "three")]})


@pytest.fixture
def write(settings):
    def write(name, text):
        settings.data_dir.mkdir(exist_ok=True)
        path = settings.data_dir / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


def labels(bench):
    return [task.label for task in bench.seen(Task)]


@pytest.mark.parametrize(
    "changes",
    [
        {"due_at": str(LATER), "seconds": "0", "since": "1.5"},
        {"rule": RULE | {"step": "1", "weekdays": ["0"]}},
        {"label": ...}, {"label": None}, {"language": ...}, {"kind": ...}, {"id": ...},
        {"id": "al3"}, {"language": "EN", "kind": " Alarm", "rule": RULE | {"step": 1.0}},
    ],
)  # fmt: skip
def test_what_a_person_may_write_is_read(open_bench, write, changes):
    written = alarm(2, **{"label": "two"} | changes)
    write("alarms.json", json.dumps({"alarms": [alarm(1, "one"), written, alarm(3, "three")]}))
    bench = open_bench()
    assert labels(bench) == ["one", "7 AM" if "label" in changes else "two", "three"]
    assert len({task.id for task in bench.seen(Task)}) == 3 and not bench.seen(Notice)


@pytest.mark.parametrize(
    "text",
    [
        alarms(due_at="soon"), alarms(seconds=float("inf")), alarms(id=2), alarms(rule=7),
        alarms(kind="timer"), alarms(snoozed="false"), alarms(lable="typo"),
        alarms().replace('"two"', "two"), alarms().replace('"two"', '"two'),
        alarms().replace('"two",', '"two"'),
        alarms().replace('"two"', '"two è"').encode("cp1252"),
        json.dumps(json.loads(alarms()), indent=2).replace('"two"', "“two”"),
    ],
    ids=range(12),
)  # fmt: skip
def test_a_bad_alarm_is_named_and_the_others_are_kept(open_bench, write, text):
    path = write("alarms.json", text)
    original = path.read_bytes()
    bench = open_bench()
    assert labels(bench) == ["one", "three"]
    [notice] = bench.seen(Notice)
    assert all(part in notice.text for part in (str(path), "entry 2", "two", "damaged-1"))
    assert path.with_name("alarms.json.damaged-1").read_bytes() == original
    bench.toolbox.close()
    again = open_bench()
    assert labels(again) == ["one", "three"] and not again.seen(Notice)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ('{"v": "1", "notes": ["a", {"b": 1}, 1234, null, "c"]}', ["a", "1234", "c"]),
        ('{"notes": ["a", "say "hi" to Bo", "c"]}', ["a", "c"]),
        ('{"notes": ["a", "C:\\docs", "c",]}', ["a", "c"]),
        ('{"notes": [\n"a"\n"b",\nc,\n"d"\n]}', ["a", "b", "d"]),
        ('{"v": 1 "notes": ["a", "b", "cut sh', ["a", "b"]),
        ('["a", "b",]', ["a", "b"]),
    ],
)
def test_notes(open_bench, write, text, kept):
    path = write("notes.json", text)
    open_bench().say("note that it rains")
    assert json.loads(path.read_text()) == {"v": 1, "notes": [*kept, "it rains"]}
    assert path.with_name("notes.json.damaged-1").read_text() == text


@pytest.mark.parametrize("bad", ["null", "oops"])
def test_lists(open_bench, write, bad):
    lists = f'{{"party": ["cake", {bad}, "hats"], "gifts": {bad}, "trip": ["map"]}}'
    write("lists.json", f'{{"lists": {lists}, "undo": [{{"name": "party"}}]}}')
    bench = open_bench()
    assert [*bench.lists("en").values()] == [["cake", "hats"], ["map"]]
    [notice] = bench.seen(Notice)
    assert all(part in notice.text for part in ("party entry 2", "gifts", "undo entry 1"))


def test_the_original_sonias_chat_on_one_line(settings, write):
    rows = [
        {"id": id, "msg": {"role": "user", "content": f"<{id}>"}} for id in (1, "2", 3, 1, 4, 5)
    ]
    rows[2]["msg"]["role"] = "me"
    write("chat.json", json.dumps({"next_id": "x", "entries": rows}).replace("<4>", '"'))
    store = ChatStore(settings, (notices := []).append)
    assert [line.text for line in store.open().lines()] == ["<1>", "<2>", "<5>"]
    store.close()
    assert all(f"entry {number}" in notices[0].text for number in (3, 4, 5))


def test_without_persistence_the_good_entries_are_read_and_the_file_stays(open_bench, write):
    path = write("notes.json", text := '["it rains", null]')
    bench = open_bench(chat_persist=False)
    assert "it rains" in bench.say("read my notes").spoken
    assert ([*path.parent.iterdir()], path.read_text()) == ([path], text)


def test_a_damaged_file_is_written_over_only_once_a_copy_is_safe(open_bench, write, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    path = write("notes.json", text := '["a", null]')
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "mkstemp", full)
        bench = open_bench()
        assert not bench.say("note that it rains").ok
    assert bench.say("note that it snows").ok
    assert json.loads(path.read_text())["notes"] == ["a", "it snows"]
    assert path.with_name("notes.json.damaged-1").read_text() == text


@given(st.text('{}[]",:a1 \n\\', max_size=60))
def test_salvage_ends_on_anything(text):
    with suppress(ValueError):
        assert isinstance(Salvage(text.encode()).document, list | dict)
