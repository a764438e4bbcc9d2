import threading

import numpy as np
import pytest

from sonia_tui.config import limits
from sonia_tui.engines import commands
from sonia_tui.engines.cascade.listener import PRE_ROLL_FRAMES
from sonia_tui.engines.events import Assistant, Caption, Latency, Notice, ToolUsed, User
from tests.support.chat_server import Reply
from tests.support.tones import FRAME
from tests.support.waiting import wait_until


def silence_until_the_turn_ends(stage):
    began = stage.now
    stage.until(lambda: stage.all(User))
    return stage.now - began


def test_a_spoken_question_is_captioned_and_answered_aloud(stage):
    stage.begin().server.script("Paris, of course.")
    stage.say("What is the city of the Louvre?")
    assert any(text.startswith("What is") for text in stage.said(Caption))
    stage.until_replies(1)
    assert stage.said(User) == ["What is the city of the Louvre?"]
    assert stage.said(Assistant) == ["Paris, of course."]
    assert stage.said(Caption)[-1] == ""
    assert sum(level > 0.1 for level in stage.speaker_levels) > 20
    assert {"recognition", "first_token", "synthesis"} <= set(stage.all(Latency)[0].stages_ms)


def test_it_never_speaks_first_unless_asked_to_greet(stage):
    stage.begin().wait(2)
    assert not any(stage.speaker_levels)
    stage.session.close()
    stage.events.clear()
    stage.begin(greet=True).until_replies(1)
    assert "Sonia" in stage.said(Assistant)[0]


@pytest.mark.parametrize(
    ("words", "sound", "judge", "earliest", "latest"),
    [
        ("Is it serious?", 0.9, "LISTEN", 0.2, 0.3),
        ("Is it serious?", 0.1, "REPLY", 0.9, 1.1),
        ("Is it serious?", 0.1, "LISTEN", 2.5, 2.6),
        ("Tell me about the.", 0.9, "LISTEN", 2.5, 2.6),
    ],
)
def test_the_end_of_a_turn_is_judged_in_layers(stage, words, sound, judge, earliest, latest):
    stage.begin()
    stage.turn_model.probability, stage.server.judge = sound, lambda _: judge
    stage.say(words)
    assert earliest <= silence_until_the_turn_ends(stage) <= latest


@pytest.mark.parametrize(("words", "earliest"), [("Is it serious?", 0.2), ("Is it serious", 0.9)])
def test_without_smart_turn_punctuation_decides(stage, words, earliest):
    stage.turn_model = None
    stage.begin().say(words)
    assert earliest <= silence_until_the_turn_ends(stage) <= earliest + 0.2


@pytest.mark.parametrize(
    ("words", "expected"),
    [("Is it serious now?", ["words", "sound"]), ("What time is it please?", ["sound", "words"])],
)
def test_smart_turn_waits_for_a_slow_transcript_unless_it_is_a_command(stage, words, expected):
    def transcribe_slowly(audio):
        weighed.wait(30 if expected[0] == "sound" else 0.5)
        order.append("words")
        return transcribe(audio)

    def weigh(audio):
        order.append("sound")
        weighed.set()
        return 1.0

    order, weighed, transcribe = [], threading.Event(), stage.tones.transcribe
    stage.tones.transcribe, stage.turn_model.finished = transcribe_slowly, weigh
    stage.begin().say(words)
    for _ in range(6):  # unlike `wait`, this lets silence pass during recognition
        stage.deliver(np.zeros(FRAME, np.float32), 0.0)
    stage.until(lambda: stage.all(User))
    assert order == expected


def test_a_guess_made_in_a_pause_leaves_no_trace(stage):
    stage.begin().turn_model.probability = 0.1
    stage.server.script(Reply("Too early.", [("add_note", {"text": "x"})]), "Just right.")
    stage.say("Tell me a story.")
    stage.wait(0.6)
    assert len(stage.server.requests) == 1
    stage.turn_model.probability = 0.9
    stage.say("about dragons.")
    assert not any(stage.speaker_levels)
    stage.until_replies(1)
    assert stage.said(User) == ["Tell me a story. about dragons."]
    assert stage.said(Assistant) == ["Just right."]
    assert not stage.all(ToolUsed)


def test_going_on_just_after_the_reply_began_makes_one_question(stage):
    stage.begin().server.script("Once upon a time there was a king.", "Here be dragons.")
    stage.say("Tell me a story.")
    stage.until_spoken_for(0.2)
    stage.say("with dragons.")
    stage.until_replies(1)
    assert stage.said(Assistant) == ["Here be dragons."]
    _, question = stage.server.requests[-1]["messages"]
    assert question["content"].split() == "Tell me a story. with dragons.".split()


def test_recognition_gets_a_full_pre_roll_during_a_reply_too(stage):
    stage.begin().server.script("one two three four five six seven eight nine ten.")
    stage.wait(1)
    stage.say("Count for me.")
    stage.until_spoken_for(1)
    stage.say("No don't do that.")
    stage.until(lambda: len(stage.all(User)) == 2)
    assert len(stage.tones.transcribed) == 2
    for audio in stage.tones.transcribed:
        assert np.flatnonzero(audio)[0] // FRAME == PRE_ROLL_FRAMES


def test_each_reply_takes_the_language_of_its_turn(stage):
    stage.begin().tones.language = "it"
    stage.say("Come stai oggi?")
    stage.until_replies(1)
    stage.session.submit("And how are you feeling?")
    stage.until_replies(2)
    assert [line.language for line in stage.all(User)] == ["it", "en"]
    assert [language for _, language in stage.tones.spoken] == ["it", "en"]


def test_thinking_that_was_queued_is_flushed_when_it_turns_out_to_be_thinking(stage):
    deltas = ["I should plan this with care. ", "First greet them. ", "</think>", "Hi."]
    stage.begin().server.script(Reply(deltas, pace=0.02))
    stage.session.submit("Hello")
    wait_until(lambda: ("Hi.", "en") in stage.tones.spoken)
    stage.until_replies(1)
    assert stage.said(Assistant) == ["Hi."]
    assert sum(level > 0.1 for level in stage.speaker_levels) <= 10


def test_a_question_outlives_a_failure_and_can_be_retried(stage):
    stage.begin().server.script(Reply("Half an", cut=True), "A whole answer.")
    stage.say("Are you there?")
    stage.until(lambda: [notice for notice in stage.all(Notice) if notice.can_retry])
    stage.until(lambda: stage.activity == "listening")
    stage.session.send(commands.Retry())
    stage.until_replies(1)
    assert (stage.said(User), stage.said(Assistant)) == (["Are you there?"], ["A whole answer."])


def test_a_stopped_question_is_not_answered_with_the_next(stage):
    stage.begin().server.script(Reply(hold=threading.Event()))
    stage.session.submit("First?")
    wait_until(lambda: stage.server.requests)
    stage.session.submit("/stop")
    stage.session.submit("Second?")
    stage.until_replies(2)
    assert stage.server.requests[-1]["messages"][-1]["content"] == "Second?"
    wait_until(lambda: stage.server.hangups)


def test_an_endless_utterance_is_ended_at_the_limit(stage, monkeypatch):
    monkeypatch.setattr(limits, "UTTERANCE_SECONDS", 2)
    stage.begin().say("one two three four five six seven eight nine")
    stage.until(lambda: stage.all(User))
    assert stage.said(User)[0].startswith("one two three")
    assert any("2 seconds" in text for text in stage.said(Notice))


def test_when_behind_captions_give_way_and_dropped_audio_is_marked(stage):
    stage.begin().say("I would")
    captions, stalled = stage.tones.captions, threading.Event()
    stage.session.worker.inbox.put_job(stalled.wait)
    stage.deliver(stage.tones.sound(" ".join(f"w{n}" for n in range(25)) + " please."), 0.0)
    stalled.set()
    stage.until(lambda: stage.all(User))
    assert stage.tones.captions - captions <= 1
    assert stage.said(User)[0].endswith("please. […]")
    assert stage.session.worker.inbox.dropped_s > 1


def test_a_muted_microphone_hears_nothing(stage):
    stage.begin().session.submit("/mute")
    stage.say("Can you hear me?")
    stage.wait(3)
    assert not stage.tones.transcribed
    stage.session.submit("/unmute")
    stage.say("And now?")
    stage.until_replies(1)
    assert stage.said(User) == ["And now?"]


def test_push_to_talk_ends_the_turn_only_on_release(stage):
    stage.begin(listen_mode="push-to-talk").say("Not for you.")
    stage.session.send(commands.Mute(False))
    stage.say("First part.")
    stage.wait(3)
    stage.say("Second half")
    stage.session.send(commands.Mute(True))
    stage.until_replies(1)
    assert stage.said(User) == ["First part. Second half"]


def test_the_model_reads_a_caption_once_and_never_a_command(stage, monkeypatch):
    captions = []
    model = stage.begin().session.worker.engine.parts.model
    monkeypatch.setattr(model, "prefill", lambda _, __, caption: captions.append(caption))
    for text in "What time is it", "that cats", "like to sleep the most?":
        stage.say(text)
        stage.wait(0.1)
    stage.until_replies(1)
    captions = [caption for caption in captions if caption]
    assert len(captions) == len(set(captions)) > 0
    assert "What time is it" not in captions
