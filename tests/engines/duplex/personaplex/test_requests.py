"""The real stage and toolbox, beside a scripted model, recogniser and voice."""

# ruff: noqa: E402
import numpy as np
import pytest

from tests.engines.duplex.mlx_extra import need_mlx

need_mlx()

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.events import Partial, ToolUsed
from sonia_tui.tools.contract import Announcement, ToolCall, Turn
from sonia_tui.tools.understanding.health.topics import referral
from tests.engines.duplex.personaplex.rig import SILENCE, VOICE, scripted
from tests.support.waiting import wait_until


@pytest.fixture
def talk(load, dictation):
    def talk(words, answer="", frames=60):
        """The model answers before the user has quite finished. Returns whether it sounded."""
        dictation.words = words
        played = [talk.rig.talk(VOICE, 6)]
        say(answer)
        played += [talk.rig.talk(VOICE, 1), talk.rig.talk(SILENCE, frames)]
        return bool((np.concatenate(played) < -0.25).any())

    talk.rig = load(live=True, prebuffer_frames=0)
    say = talk.say = scripted(talk.rig)
    return talk


def said(rig):
    return [line.text for line in rig.conversation.lines() if line.type == "assistant"]


def test_a_request_is_served_and_the_models_own_answer_is_never_heard_or_shown(talk):
    assert not talk("What time is it?", "It is teatime, as always.")
    [used] = talk.rig.of(ToolUsed)
    assert [text[:5] for text in said(talk.rig)] == ["It's "] and used.ok and talk.rig.spoken
    assert not any("It is" in partial.text for partial in talk.rig.of(Partial))
    talk.say("Teatime, I said.")
    assert not talk.rig.talk(SILENCE, 30).any()
    assert talk("Who was Plato?", "A thinker.")
    assert said(talk.rig)[1:] == ["A thinker."]


def test_chat_waits_only_for_the_first_pause(talk):
    assert not talk("Who was Plato?", "A thinker.", frames=2)
    assert talk.rig.talk(SILENCE, 3).any()


def test_a_murmur_does_not_hold_a_reply(talk, dictation):
    talk("Who was Plato?", "He was a thinker of ancient Athens, and more.", frames=15)
    dictation.words = "Mm-hmm."
    played = np.concatenate([talk.rig.talk(VOICE, 4), talk.rig.talk(SILENCE, 8)])
    assert played.reshape(12, -1).any(axis=1).all()


def test_a_recogniser_that_hangs_or_fails_does_not_silence_the_model(talk, dictation):
    talk("What time is it?")
    dictation.fault = SoniaError("Down.")
    assert talk("Who was Plato?", "A thinker.")
    dictation.may_answer.clear()
    talk.rig.feed(VOICE, 6)
    talk.say("Yes.")
    assert not talk.rig.feed(SILENCE, 60).any() and talk.rig.feed(SILENCE, 10).any()
    dictation.may_answer.set()


@pytest.mark.parametrize(
    "claim", ["Well, I've set a timer for it. Enjoy!", "Good. I have sent the email to Anna"]
)
def test_a_claim_in_chat_is_cut_and_the_truth_is_said(talk, claim):
    talk("My pasta needs watching.", claim, frames=90)
    shown = " ".join([*said(talk.rig), *(partial.text for partial in talk.rig.of(Partial))])
    assert "timer" not in shown and "email" not in shown and "Enjoy" not in shown
    assert said(talk.rig)[-1].startswith("I have not done that")


def test_the_models_answer_to_a_health_question_is_never_heard(talk):
    assert not talk("How much paracetamol for a toddler?", "Plenty.", frames=300)
    assert said(talk.rig) == [referral("medicine", "en")]


def test_a_dose_in_chat_is_cut_before_its_figure(talk):
    talk("Who was Plato?", "Well, take 3 tablets and rest.", frames=300)
    shown = " ".join([*said(talk.rig), *(partial.text for partial in talk.rig.of(Partial))])
    assert "3" not in shown and said(talk.rig)[-1] == referral("medicine", "en")


def test_it_may_speak_of_what_was_really_done(talk):
    talk("Set a timer for five minutes.")
    assert talk("You are very kind.", "Your timer is set.")
    assert said(talk.rig)[-1] == "Your timer is set."


def test_the_echo_of_its_own_words_is_no_request(talk):
    talk("How do I use you?", "Just say: set a timer for five minutes.", frames=42)
    talk("Set a timer for five minutes.")
    assert not talk.rig.of(ToolUsed)


@pytest.mark.parametrize(("answer", "left"), [("Yes.", 0), ("No.", 1), ("Who was Plato?", 1)])
def test_an_approval_is_answered_by_voice(talk, answer, left):
    toolbox = talk.rig.toolbox
    toolbox.call(ToolCall("add_note", {"text": "marmalade"}), Turn("", "en"))
    assert not talk("Delete all my notes.", "Done, they are gone.", frames=40)
    wait_until(lambda: talk.rig.talk(SILENCE, 10).any() or said(talk.rig))
    talk.rig.talk(SILENCE, 10)
    assert toolbox.approvals.is_waiting
    toolbox.approvals._request.rules._said_at -= 1  # frames pass quicker than its clock
    assert not talk(answer)
    while not talk.rig.of(ToolUsed):
        talk.rig.run_next_post()
    assert toolbox.call(ToolCall("list_notes", {}), Turn("", "en")).text.count("marmalade") == left


@pytest.mark.parametrize(("kind", "frames"), [("ring", 38), ("report", 188)])
def test_fixed_words_wait_for_a_reply_but_not_for_ever(talk, kind, frames):
    talk.say("and on " * 60)
    talk.rig.talk(SILENCE, 5)
    talk.rig.engine.announce(Announcement("t1", kind, "Tea is ready.", "en"))
    talk.rig.talk(SILENCE, frames - 2)
    assert not said(talk.rig)
    talk.rig.talk(SILENCE, 4)
    assert said(talk.rig)[1:] == ["Tea is ready."]


def test_every_line_of_a_served_request_can_be_rewound_to(talk):
    talk("What time is it?")
    for line in reversed(talk.rig.conversation.lines()):
        talk.rig.change_history(talk.rig.conversation.rewind, line.checkpoint)
    assert [event for event in talk.rig.events if event.type == "notice"] == []


def test_a_typed_request_is_served_and_typed_chat_is_declined(talk):
    for words in ("set a timer for five minutes", "what a lovely morning"):
        talk.rig.engine.say(words)
        talk.rig.talk(SILENCE, 100)
    served, declined = said(talk.rig)
    assert served == "Timer set for 5 minutes." and "only by voice" in declined
