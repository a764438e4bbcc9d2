import json

import pytest

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.tools.events import Notice


@pytest.fixture
def path(settings):
    settings.data_dir.mkdir()
    return settings.data_dir / "notes.json"


@pytest.fixture
def with_notes(open_bench, path):
    def start(*notes):
        path.write_text(json.dumps(notes))
        return open_bench()

    return start


def stored(path):
    return json.loads(path.read_text())["notes"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_original_sonias_file_opens_as_it_is(open_bench, path, encoding):
    path.write_text('[\r\n  "Caffè",\r\n  "Call Bob"\r\n]\r\n', encoding=encoding)
    bench = open_bench()
    assert bench.say("read my notes").spoken == "You have 2 notes. Note 1: Caffè. Note 2: Call Bob."
    assert bench.say("Note that Zoë's key is RED.").spoken == "Noted: Zoë's key is RED."
    assert open_bench().call("list_notes").text == "1. Caffè\n2. Call Bob\n3. Zoë's key is RED"
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_misheard_removal_can_be_undone(with_notes, path):
    bench = with_notes("milk", "eggs", "tea")
    assert bench.say("delete note 2").spoken.startswith("Removed: eggs.")
    bench.say("cancella l'ultima nota")
    assert stored(path) == ["milk"]
    assert [bench.say("restore the note").ok for _ in range(3)] == [True, True, False]
    assert stored(path) == ["milk", "eggs", "tea"]


@pytest.mark.parametrize(
    "arguments",
    [{}, {"text": "buy"}, {"text": "?"}, {"index": 0}, {"index": 3}, {"index": 1, "text": "eggs"}],
)
def test_an_unclear_removal_removes_nothing(with_notes, arguments):
    bench = with_notes("buy milk", "buy eggs")
    assert not bench.call("remove_note", **arguments).ok
    assert bench.call("list_notes").text == "1. buy milk\n2. buy eggs"


@pytest.mark.parametrize(("approve", "left"), [(True, "You have no notes."), (False, "1. a\n2. b")])
def test_clearing_asks_first(with_notes, open_bench, approve, left):
    bench = with_notes("a", "b")
    result = bench.begin("clear_notes")
    assert "erase all 2 of your notes" in bench.announcement().text
    bench.toolbox.approvals.decide(approve, None)
    assert result.result(30).ok == approve
    assert open_bench().call("list_notes").text == left


def test_a_note_that_cannot_be_saved_is_not_claimed(bench, path):
    path.mkdir()
    result = bench.say("note that it rains")
    assert (result.ok, result.final) == (False, True)
    assert result.spoken.startswith("Cannot save")
    assert bench.say("read my notes").spoken == "You have no notes."


@pytest.mark.parametrize("content", ['["a", null]', '"text"', '["cut'])
def test_a_damaged_file_is_kept(open_bench, path, content):
    path.write_text(content)
    bench = open_bench()
    bench.say("note that it rains")
    assert "damaged" in bench.seen(Notice)[0].text
    assert path.with_name("notes.json.damaged-1").read_text() == content


def test_a_newer_file_is_refused(open_bench, path):
    path.write_text('{"v": 2}')
    with pytest.raises(SoniaError, match="newer"):
        open_bench()


def test_a_full_notebook_is_read_briefly_and_takes_no_more(with_notes):
    bench = with_notes(*(f"note {number}" for number in range(limits.NOTES)))
    result = bench.say("read my notes")
    assert len(result.spoken) < 400
    assert len(result.text) < limits.TOOL_OUTPUT_CHARACTERS_SHOWN + 100
    assert "is the limit" in bench.say("note that it rains").spoken
