"""Questions, answers, corrections and two requests at once, with the real classifier."""

import time

import pytest

from sonia_tui.tools.provider import topic
from sonia_tui.tools.understanding import following


@pytest.mark.parametrize(
    ("turns", "due"),
    [
        (["I need a timer for the rice", "ten minutes"], [("03-24 10:10", "rice")]),
        (["start a timer", "um, let's say 12"], [("03-24 10:12", "")]),
        (["set a timer", "fifty minutes", "no, fifteen"], [("03-24 10:15", "")]),
        (["set a timer for 2 hours", "sorry, I meant 3"], [("03-24 13:00", "")]),
        (["set a timer for ten, no, fifteen minutes"], [("03-24 10:15", "")]),
        (["set a timer for 5 minutes", "add 10 minutes", "no, 2"], [("03-24 10:07", "")]),
        (["set an alarm", "how about 7 pm", "no, eight"], [("03-24 20:00", "")]),
        (["wake me tomorrow at 6", "actually 6:30"], [("03-25 06:30", "")]),
        (["set a reminder", "to ring the vet", "tomorrow at 9"], [("03-25 09:00", "ring the vet")]),
        (["metti un timer", "dieci minuti", "no, quindici"], [("03-24 10:15", "")]),
        (["mi serve una sveglia", "domani alle sette", "anzi alle otto"], [("03-25 08:00", "")]),
        (["set a timer", "never mind", "ten minutes"], []),
        (["set a timer", "no", "ten minutes"], []),
        (["set a timer", "who wrote Hamlet", "ten minutes"], []),
        (["set a timer", "is 10 minutes enough for rice"], []),
        (["set a timer for 5 minutes", "who wrote Hamlet", "no, fifteen"], [("03-24 10:05", "")]),
    ],
)
def test_a_value_is_asked_for_and_may_be_corrected_or_dropped(sonia, turns, due):
    sonia.hear(*turns)
    found = sonia.due()
    assert [at for at, _ in found] == [at for at, _ in due]
    assert all(label in got for (_, got), (_, label) in zip(found, due, strict=True))


def test_the_question_has_no_effect_and_ends_with_the_conversation_or_a_minute(sonia, monkeypatch):
    assert sonia.hear("set a timer") == "For how long?"
    assert (sonia.request.kind, sonia.request.missing) == ("timer", "seconds")
    sonia.toolbox.forget()
    assert sonia.hear("ten minutes") is None
    sonia.toolbox.understand("set a timer", "en")  # a caption
    assert sonia.hear("ten minutes") is None
    monkeypatch.setattr(topic, "TOPIC_SECONDS", 0)
    monkeypatch.setattr(following, "TOPIC_SECONDS", 0)
    sonia.hear("set a timer")
    time.sleep(0.01)
    assert sonia.hear("ten minutes") is None


@pytest.mark.parametrize(("answer", "timers"), [("yes", 1), ("sure", 1), ("no", 0), ("hello", 0)])
def test_unsure_of_a_change_she_asks(sonia, answer, timers):
    assert sonia.hear("Could a timer be set for nine minutes?") == (
        "Do you want me to set a timer for 9 minutes?"
    )
    assert not sonia.due()
    sonia.hear(answer)
    assert len(sonia.due()) == timers


def test_items_and_notes_are_asked_for(sonia):
    assert sonia.hear("add something to my shopping list") == "What shall I add?"
    assert "oranges" in sonia.hear("apples and pears", "no, oranges")
    assert sonia.lists("en") == {"shopping list": ["oranges"]}
    assert sonia.hear("make a note", "call the plumber") == "Noted: call the plumber."
    assert sonia.hear("add something to my shopping list", "tell me a joke") is None


def test_a_correction_takes_nothing_off_that_was_there_before(sonia):
    sonia.hear("add milk to my shopping list", "add milk to my shopping list", "no, oat milk")
    assert sonia.lists("en") == {"shopping list": ["milk", "oat milk"]}


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("set a timer for 5 minutes and add milk to my list", ["set_timer", "add_to_list"]),
        ("what time is it, and what's 12 times 7", ["get_datetime", "calculate"]),
        (
            "remind me at 5 to buy flour and set a timer for 9 minutes",
            ["set_reminder", "set_timer"],
        ),
        ("set a timer for 5 minutes and another for 10 minutes", ["set_timer", "set_timer"]),
        (
            "flip a coin, then roll a die and tell me the time",
            ["flip_coin", "roll_dice", "get_datetime"],
        ),
        ("metti un timer di 5 minuti e aggiungi il pane alla lista", ["set_timer", "add_to_list"]),
        ("remind me to buy eggs and call mum at 5 pm", ["set_reminder"]),
        ("add salt and pepper to my shopping list", ["add_to_list"]),
        ("flip a coin and tell me the result", ["flip_coin"]),
    ],
)
def test_two_requests_in_one_sentence_both_happen(sonia, words, names):
    sonia.hear(words)
    request = sonia.request
    assert ([call.name for call in request.calls], request.reply, request.rest) == (names, "", "")


def test_the_half_that_is_not_hers_is_refused_or_left_for_the_model(sonia):
    said = sonia.hear("set a timer for 5 minutes and turn off the lights")
    assert said.startswith("Timer set for 5 minutes. I can't control")
    sonia.hear("set a timer for 6 minutes and tell me a joke")
    assert sonia.request.rest == "tell me a joke"


@pytest.mark.parametrize("before", ["wake me at 7", "remind me at 9 pm to call the bank"])
def test_the_time_is_the_clocks_whatever_came_before(sonia, before):
    sonia.hear(before, "What time is it?")
    assert [call.name for call in sonia.request.calls] == ["get_datetime"]
