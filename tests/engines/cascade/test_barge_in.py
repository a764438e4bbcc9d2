import threading

import pytest

from sonia_tui.engines.events import Assistant, Metrics, Transcript, User
from tests.support.chat_server import Reply

STORY = "Once upon a time there lived an old king, who had three daughters and one very small dog."


def telling_a_story(stage, seconds=1.2, **settings):
    stage.begin(**settings).server.script(STORY)
    stage.say("Tell me something.")
    stage.until_spoken_for(seconds)


def test_speech_pauses_playback_at_once(stage):
    telling_a_story(stage)
    stage.say("Hey")
    assert stage.activity == "paused"
    assert not any(stage.speaker_levels[-3:])


@pytest.mark.parametrize(
    "backchannel", ["Mm-hm.", "M M hum.", "Yeah.", "Okay, got it.", "Sì, certo.", "cough"]
)
def test_a_backchannel_resumes_the_reply(stage, backchannel):
    telling_a_story(stage)
    stage.say(backchannel)
    stage.until_replies(1)
    stage.wait(3)
    assert stage.all(Assistant) == [Assistant(STORY, 2, interrupted=False)]
    assert len(stage.all(User)) == 1


def test_three_words_cancel_the_reply_and_history_keeps_what_was_heard(stage):
    telling_a_story(stage)
    stage.say("What about queens?")
    stage.until_replies(2)
    heard = stage.all(Assistant)[0]
    assert heard.interrupted
    assert heard.text in ("Once upon a time there", "Once upon a time there lived")
    contents = [message["content"] for message in stage.server.requests[-1]["messages"][1:]]
    assert contents == ["Tell me something.", heard.text, "What about queens?"]
    stage.wait(0.6)
    assert (stage.all(Metrics)[-1].barge_ins, stage.all(Metrics)[-1].playback_gaps) == (1, 0)


@pytest.mark.parametrize("word", ["Stop.", "Basta!", "Sonia, stop."])
def test_stop_ends_the_reply_and_gets_none(stage, word):
    telling_a_story(stage)
    stage.say(word)
    stage.wait(3)
    assert [line.interrupted for line in stage.all(Assistant)] == [True]
    assert len(stage.all(User)) == 1
    assert stage.activity == "listening"


def test_a_short_command_interrupts(stage):
    telling_a_story(stage)
    stage.say("Cancel timer.")
    stage.until_replies(2)
    assert stage.said(User)[-1] == "Cancel timer."


@pytest.mark.parametrize(("decibels", "delay_s"), [(-10, 0.12), (-6, 0.06), (-6, 0.3)])
def test_its_own_echo_neither_cuts_a_reply_nor_makes_a_turn(stage, decibels, delay_s):
    stage.leak(decibels, delay_s)
    telling_a_story(stage)
    stage.until_replies(1)
    stage.wait(3)
    assert stage.all(Assistant) == [Assistant(STORY, 2, interrupted=False)]
    assert len(stage.all(User)) == 1


def test_an_echo_that_starts_in_mid_reply_is_learnt(stage):
    telling_a_story(stage)
    stage.leak(-10, 0.12)
    stage.until_replies(1)
    stage.wait(3)
    assert stage.all(Assistant) == [Assistant(STORY, 2, interrupted=False)]
    assert len(stage.all(User)) == 1


def test_it_yields_through_an_echo(stage):
    stage.leak(-10, 0.12)
    telling_a_story(stage)
    stage.say("What about queens?")
    stage.until_replies(2)
    assert stage.all(Assistant)[0].interrupted
    assert stage.said(User)[1].endswith("What about queens?")


def test_a_late_echo_is_no_turn_but_a_short_answer_is(stage):
    stage.begin().server.script("Would you like some more of that?")
    stage.say("Tell me something.")
    stage.until_replies(1)
    stage.wait(1)
    stage.say("more of that?", level=0.1)
    stage.wait(0.5)
    stage.say("Yes.")
    stage.until_replies(2)
    assert stage.said(User) == ["Tell me something.", "Yes."]


def test_an_answer_may_repeat_the_last_word_of_the_question(stage):
    stage.begin().server.script("Tea or coffee?")
    stage.say("Offer me something.")
    stage.until_replies(1)
    stage.wait(0.7)
    stage.say("Coffee.")
    stage.until_replies(2)
    assert stage.said(User)[-1] == "Coffee."


def test_half_duplex_is_deaf_while_it_speaks(stage):
    telling_a_story(stage, listen_mode="half-duplex")
    stage.say("What about queens?")
    stage.until_replies(1)
    assert stage.all(Assistant) == [Assistant(STORY, 2, interrupted=False)]


def test_a_typed_message_interrupts(stage):
    telling_a_story(stage)
    stage.session.submit("Never mind the king")
    stage.until_replies(2)
    assert [line.interrupted for line in stage.all(Assistant)] == [True, False]


def test_speaking_while_it_thinks_joins_the_questions(stage):
    stage.model_is_slow = True
    stage.begin().server.script(Reply(hold=threading.Event()))
    stage.say("How tall is Everest?")
    stage.until(lambda: stage.all(User) and stage.server.requests)
    stage.wait(1)
    stage.say("In feet, I mean.")
    stage.until_replies(1)
    assert len(stage.server.requests[-1]["messages"]) == 2


def test_rewinding_stops_the_reply_and_drops_it(stage):
    telling_a_story(stage)
    stage.session.submit("/rewind 1")
    stage.wait(1)
    assert stage.all(Transcript)[-1].lines == (User("Tell me something.", "en", 1),)
    assert not any(stage.speaker_levels[-20:])
    assert stage.activity == "listening"


def test_a_command_like_the_start_of_the_last_reply_is_no_echo(stage):
    stage.begin().say("Set a timer for 5 minutes.")
    stage.until_replies(1)
    assert stage.said(Assistant) == ["Timer set for 5 minutes."]
    stage.wait(0.3)
    stage.say("Timer status.")
    stage.wait(1)
    assert stage.said(User)[-1] == "Timer status."
