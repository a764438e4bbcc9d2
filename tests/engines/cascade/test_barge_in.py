import threading

import pytest

from sonia_tui.engines.events import Assistant, Metrics, Transcript, User
from tests.support.chat_server import Reply

STORY = "Once upon a time there lived an old king, who had three daughters and one very small dog."


def telling_a_story(scene, seconds=1.2, **settings):
    scene.begin(**settings).server.script(STORY)
    scene.say("Tell me something.")
    scene.until_spoken_for(seconds)


def test_speech_pauses_playback_at_once(scene):
    telling_a_story(scene)
    scene.say("Hey")
    assert scene.activity == "paused"
    assert not any(scene.speaker_levels[-3:])


@pytest.mark.parametrize(
    "backchannel", ["Mm-hm.", "M M hum.", "Yeah.", "Okay, got it.", "Sì, certo.", "cough"]
)
def test_a_backchannel_resumes_the_reply(scene, backchannel):
    telling_a_story(scene)
    scene.say(backchannel)
    scene.until_replies(1)
    scene.wait(3)
    assert scene.all(Assistant) == [Assistant(STORY, 2, interrupted=False)]
    assert len(scene.all(User)) == 1


def test_three_words_cancel_the_reply_and_history_keeps_what_was_heard(scene):
    telling_a_story(scene)
    scene.say("What about queens?")
    scene.until_replies(2)
    heard = scene.all(Assistant)[0]
    assert heard.interrupted
    assert heard.text in ("Once upon a time there", "Once upon a time there lived")
    contents = [message["content"] for message in scene.server.requests[-1]["messages"][1:]]
    assert contents == ["Tell me something.", heard.text, "What about queens?"]
    scene.wait(0.6)
    assert (scene.all(Metrics)[-1].barge_ins, scene.all(Metrics)[-1].playback_gaps) == (1, 0)


@pytest.mark.parametrize("word", ["Stop.", "Basta!", "Sonia, stop."])
def test_stop_ends_the_reply_and_gets_none(scene, word):
    telling_a_story(scene)
    scene.say(word)
    scene.wait(3)
    assert [line.interrupted for line in scene.all(Assistant)] == [True]
    assert len(scene.all(User)) == 1
    assert scene.activity == "listening"


def test_a_short_command_interrupts(scene):
    telling_a_story(scene)
    scene.say("Cancel timer.")
    scene.until_replies(2)
    assert scene.said(User)[-1] == "Cancel timer."


@pytest.mark.parametrize(("decibels", "delay_s"), [(-10, 0.12), (-6, 0.06), (-6, 0.3)])
def test_its_own_echo_neither_cuts_a_reply_nor_makes_a_turn(scene, decibels, delay_s):
    scene.leak(decibels, delay_s)
    telling_a_story(scene)
    scene.until_replies(1)
    scene.wait(3)
    assert scene.all(Assistant) == [Assistant(STORY, 2, interrupted=False)]
    assert len(scene.all(User)) == 1


def test_an_echo_that_starts_in_mid_reply_is_learnt(scene):
    telling_a_story(scene)
    scene.leak(-10, 0.12)
    scene.until_replies(1)
    scene.wait(3)
    assert scene.all(Assistant) == [Assistant(STORY, 2, interrupted=False)]
    assert len(scene.all(User)) == 1


def test_it_yields_through_an_echo(scene):
    scene.leak(-10, 0.12)
    telling_a_story(scene)
    scene.say("What about queens?")
    scene.until_replies(2)
    assert scene.all(Assistant)[0].interrupted
    assert scene.said(User)[1].endswith("What about queens?")


def test_a_late_echo_is_no_turn_but_a_short_answer_is(scene):
    scene.begin().server.script("Would you like some more of that?")
    scene.say("Tell me something.")
    scene.until_replies(1)
    scene.wait(1)
    scene.say("more of that?", level=0.1)
    scene.wait(0.5)
    scene.say("Yes.")
    scene.until_replies(2)
    assert scene.said(User) == ["Tell me something.", "Yes."]


def test_an_answer_may_repeat_the_last_word_of_the_question(scene):
    scene.begin().server.script("Tea or coffee?")
    scene.say("Offer me something.")
    scene.until_replies(1)
    scene.wait(0.7)
    scene.say("Coffee.")
    scene.until_replies(2)
    assert scene.said(User)[-1] == "Coffee."


def test_half_duplex_is_deaf_while_it_speaks(scene):
    telling_a_story(scene, listen_mode="half-duplex")
    scene.say("What about queens?")
    scene.until_replies(1)
    assert scene.all(Assistant) == [Assistant(STORY, 2, interrupted=False)]


def test_a_typed_message_interrupts(scene):
    telling_a_story(scene)
    scene.session.submit("Never mind the king")
    scene.until_replies(2)
    assert [line.interrupted for line in scene.all(Assistant)] == [True, False]


def test_speaking_while_it_thinks_joins_the_questions(scene):
    scene.model_is_slow = True
    scene.begin().server.script(Reply(hold=threading.Event()))
    scene.say("How tall is Everest?")
    scene.until(lambda: scene.all(User) and scene.server.requests)
    scene.wait(1)
    scene.say("In feet, I mean.")
    scene.until_replies(1)
    assert len(scene.server.requests[-1]["messages"]) == 2


def test_rewinding_stops_the_reply_and_drops_it(scene):
    telling_a_story(scene)
    scene.session.submit("/rewind 1")
    scene.wait(1)
    assert scene.all(Transcript)[-1].lines == (User("Tell me something.", "en", 1),)
    assert not any(scene.speaker_levels[-20:])
    assert scene.activity == "listening"


def test_a_command_like_the_start_of_the_last_reply_is_no_echo(scene):
    scene.begin().say("Set a timer for 5 minutes.")
    scene.until_replies(1)
    assert scene.said(Assistant) == ["Timer set for 5 minutes."]
    scene.wait(0.3)
    scene.say("Timer status.")
    scene.wait(1)
    assert scene.said(User)[-1] == "Timer status."
