"""How the user keeps a turn open."""

import pytest

from sonia_tui.engines.events import Assistant, Caption, Task, User
from sonia_tui.engines.hearing.holding import HELD_S, before_holding


@pytest.mark.parametrize(
    ("words", "language", "before"),
    [
        ("Hold on.", "en", ""),
        ("Um, wait, let me think...", "en", ""),
        ("Set a timer for... hang on a sec", "en", "Set a timer for"),
        ("Add milk and, let me think.", "en", "Add milk and"),
        ("Metti un timer di, aspetta un attimo", "it", "Metti un timer di"),
        ("Tell him to hold on.", "en", None),
        ("How long is the wait?", "en", None),
        ("Sit tight and hold on.", "en", None),
        ("Ricordamelo tra un attimo", "it", None),
        ("I can't wait!", "en", None),
        ("Hold on to the rail.", "en", None),
        ("Mia sorella mi aspetta.", "it", None),
    ],
)
def test_a_request_to_wait_is_said_aside(words, language, before):
    assert before_holding(words, language) == before


@pytest.mark.parametrize(("patience", "seconds"), [("patient", 1.25), ("very-patient", 2.5)])
def test_patience_lengthens_the_shortest_pause(scene, patience, seconds):
    scene.begin(patience=patience).say("Is it serious?")
    began = scene.now
    scene.until(lambda: scene.all(User))
    assert seconds <= scene.now - began <= seconds + 0.15


def test_after_hold_on_the_rest_joins_the_same_turn(scene):
    scene.begin().say("Set a timer for, hold on.")
    scene.wait(12)
    assert not scene.all(User) and not any(scene.speaker_levels)
    assert scene.said(Caption)[-1] == "Set a timer for"
    scene.say("ten minutes.")
    scene.until_replies(1)
    assert scene.said(User) == ["Set a timer for ten minutes."] and len(scene.all(Task)) == 1


def test_words_that_nothing_follows_are_answered_in_the_end(scene):
    scene.begin().say("Let me think.")
    scene.wait(HELD_S + 3)
    assert not scene.all(User)
    scene.say("What time is it? Hold on.")
    scene.wait(HELD_S + 3)
    assert scene.said(User) == ["What time is it?"]


def test_only_over_or_a_key_ends_a_turn(scene):
    scene.begin(patience="over").server.script("Good.", "Fine.")
    scene.say("I went out.")
    scene.wait(HELD_S + 5)
    assert not scene.all(User)
    scene.say("It was sunny, over.")
    scene.until_replies(1)
    scene.say("Then it rained.")
    scene.wait(3)
    scene.session.submit("/over")
    scene.until_replies(2)
    assert scene.said(User) == ["I went out. It was sunny", "Then it rained."]


@pytest.mark.parametrize("line", ["/stop", "/clear", "/mute"])
def test_held_words_can_be_dropped(scene, line):
    scene.begin(patience="over").say("Set a timer for ten minutes.")
    scene.wait(3)
    scene.session.submit(line)
    scene.wait(1)
    scene.session.submit("/over")
    scene.wait(2)
    assert not scene.all(Task) and not scene.all(Assistant) and scene.said(Caption)[-1] == ""
