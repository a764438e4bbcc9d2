from pathlib import Path

import pytest

LINES = Path(__file__).with_name("whole_sentences.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("line", [line for line in LINES if line and not line.startswith("#")])
def test_she_acts_on_all_the_words_or_asks(sonia, rome, line):
    rome.set_to("2027-01-02 10:00")
    sonia.language = "it" if line.startswith("it: ") else "en"
    turns, expected = line.removeprefix("it: ").replace("\\n", "\n").split(" => ")
    assert expected in sonia.hear(*turns.split(" | "))


def test_a_long_note_is_saved_whole(sonia):
    text = "the gate sticks when it rains, so lift it. " * 30 + "Then cancel all alarms"
    sonia.hear(f"take a note: {text}")
    assert list(sonia.notes()) == [text]


@pytest.mark.parametrize("when", ["at 7 unless it rains", "the Tuesday of Zorblat at 7"])
def test_a_models_time_with_unread_words_sets_nothing(sonia, when):
    assert not sonia.call("set_alarm", when=when).ok
    assert not sonia.due()
