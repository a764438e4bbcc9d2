"""Dictation into a note. tests/tools/shell/test_desk.py has the clipboard."""

import pytest

from sonia_tui.tools.contract import Turn


def test_every_turn_is_written_word_for_word(bench):
    turns = ("Set a timer for 5 minutes.", "undo", "Tell him not to stop dictation", "Yes.")
    bench.hear("Take a note: milk", "Take dictation.", *turns)
    assert "in your notes" in bench.hear("Okay, stop dictation.")
    assert bench.notes() == ["milk", " ".join(turns)]
    assert not bench.due()
    assert "Timer set" in bench.hear(turns[0])


@pytest.mark.parametrize(
    "turns",
    [
        ("take dictation dear Ben", "see you stop dictation"),
        ("Could you start dictation, please?", "dear Ben", "see you", "End of dictation."),
        ("Start dictation.", "dear Ben", "see you", "Start dictation."),
        ("Inizia la dettatura: dear Ben", "see you", "Fine dettatura."),
    ],
)
def test_the_first_and_last_turns_may_hold_text(bench, turns):
    bench.hear(*turns, "what time is it")
    assert bench.notes() == ["dear Ben see you"]


def test_each_turn_is_on_disk_even_if_it_is_interrupted(bench, open_bench):
    bench.hear("take dictation", "first")
    turn = Turn("second", "en")
    turn.cancellation.cancel()
    bench.toolbox.call(bench.toolbox.understand("second", "en").calls[0], turn)
    assert open_bench().notes() == ["first second"]


def test_another_programs_words_are_not_written(bench):
    bench.hear("take dictation")
    bench.toolbox.host.is_the_users_turn = lambda: False
    assert "Timer set" in bench.hear("set a timer for 5 minutes")
    assert not bench.notes()
