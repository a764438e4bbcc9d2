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


def silence_until_the_turn_ends(scene):
    began = scene.now
    scene.until(lambda: scene.all(User))
    return scene.now - began


def test_a_spoken_question_is_captioned_and_answered_aloud(scene):
    scene.begin().server.script("Paris, of course.")
    scene.say("What is the city of the Louvre?")
    assert any(text.startswith("What is") for text in scene.said(Caption))
    scene.until_replies(1)
    assert scene.said(User) == ["What is the city of the Louvre?"]
    assert scene.said(Assistant) == ["Paris, of course."]
    assert scene.said(Caption)[-1] == ""
    assert sum(level > 0.1 for level in scene.speaker_levels) > 20
    assert {"recognition", "first_token", "synthesis"} <= set(scene.all(Latency)[0].stages_ms)


def test_it_never_speaks_first_unless_asked_to_greet(scene):
    scene.begin().wait(2)
    assert not any(scene.speaker_levels)
    scene.session.close()
    scene.events.clear()
    scene.begin(greet=True).until_replies(1)
    assert "Sonia" in scene.said(Assistant)[0]


@pytest.mark.parametrize(
    ("words", "sound", "judge", "earliest", "latest"),
    [
        ("Is it serious?", 0.9, "LISTEN", 0.2, 0.3),
        ("Is it serious?", 0.1, "REPLY", 0.9, 1.1),
        ("Is it serious?", 0.1, "LISTEN", 2.5, 2.6),
        ("Tell me about the.", 0.9, "LISTEN", 2.5, 2.6),
    ],
)
def test_the_end_of_a_turn_is_judged_in_layers(scene, words, sound, judge, earliest, latest):
    scene.begin()
    scene.turn_model.probability, scene.server.judge = sound, lambda _: judge
    scene.say(words)
    assert earliest <= silence_until_the_turn_ends(scene) <= latest


@pytest.mark.parametrize(
    ("words", "earliest"),
    [("Is it serious?", 0.2), ("Is it serious", 0.8), ("I was wondering", 0.9)],
)
def test_without_smart_turn_punctuation_decides(scene, words, earliest):
    scene.turn_model = None
    scene.begin().say(words)
    assert earliest <= silence_until_the_turn_ends(scene) <= earliest + 0.2


@pytest.mark.parametrize(
    ("words", "expected"),
    [("Is it serious now?", ["words", "sound"]), ("What time is it please?", ["sound", "words"])],
)
def test_smart_turn_waits_for_a_slow_transcript_unless_it_is_a_command(scene, words, expected):
    def transcribe_slowly(audio):
        weighed.wait(30 if expected[0] == "sound" else 0.5)
        order.append("words")
        return transcribe(audio)

    def weigh(audio):
        order.append("sound")
        weighed.set()
        return 1.0

    order, weighed, transcribe = [], threading.Event(), scene.tones.transcribe
    scene.tones.transcribe, scene.turn_model.finished = transcribe_slowly, weigh
    scene.begin().say(words)
    for _ in range(6):  # unlike `wait`, this lets silence pass during recognition
        scene.deliver(np.zeros(FRAME, np.float32), 0.0)
    scene.until(lambda: scene.all(User))
    assert order == expected


def test_a_guess_made_in_a_pause_leaves_no_trace(scene):
    scene.begin().turn_model.probability = 0.1
    scene.server.script(Reply("Too early.", [("add_note", {"text": "x"})]), "Just right.")
    scene.say("Tell me a story.")
    scene.wait(0.6)
    assert len(scene.server.requests) == 1
    scene.turn_model.probability = 0.9
    scene.say("about dragons.")
    assert not any(scene.speaker_levels)
    scene.until_replies(1)
    assert scene.said(User) == ["Tell me a story. about dragons."]
    assert scene.said(Assistant) == ["Just right."]
    assert not scene.all(ToolUsed)


def test_going_on_just_after_the_reply_began_makes_one_question(scene):
    scene.begin().server.script("Once upon a time there was a king.", "Here be dragons.")
    scene.say("Tell me a story.")
    scene.until_spoken_for(0.2)
    scene.say("with dragons.")
    scene.until_replies(1)
    assert scene.said(Assistant) == ["Here be dragons."]
    _, question = scene.server.requests[-1]["messages"]
    assert question["content"].split() == "Tell me a story. with dragons.".split()


def test_recognition_gets_a_full_pre_roll_during_a_reply_too(scene):
    scene.begin().server.script("one two three four five six seven eight nine ten.")
    scene.wait(1)
    scene.say("Count for me.")
    scene.until_spoken_for(1)
    scene.say("No don't do that.")
    scene.until(lambda: len(scene.all(User)) == 2)
    assert len(scene.tones.transcribed) == 2
    for audio in scene.tones.transcribed:
        assert np.flatnonzero(audio)[0] // FRAME == PRE_ROLL_FRAMES


def test_each_reply_takes_the_language_of_its_turn(scene):
    scene.begin().tones.language = "it"
    scene.say("Come stai oggi?")
    scene.until_replies(1)
    scene.session.submit("And how are you feeling?")
    scene.until_replies(2)
    assert [line.language for line in scene.all(User)] == ["it", "en"]
    assert [language for _, language in scene.tones.spoken] == ["it", "en"]


def test_thinking_that_was_queued_is_flushed_when_it_turns_out_to_be_thinking(scene):
    deltas = ["I should plan this with care. ", "First greet them. ", "</think>", "Hi."]
    scene.begin().server.script(Reply(deltas, pace=0.02))
    scene.session.submit("Hello")
    wait_until(lambda: ("Hi.", "en") in scene.tones.spoken)
    scene.until_replies(1)
    assert scene.said(Assistant) == ["Hi."]
    assert sum(level > 0.1 for level in scene.speaker_levels) <= 10


def test_a_question_outlives_a_failure_and_can_be_retried(scene):
    scene.begin().server.script(Reply("Half an", cut=True), "A whole answer.")
    scene.say("Are you there?")
    scene.until(lambda: [notice for notice in scene.all(Notice) if notice.can_retry])
    scene.until(lambda: scene.activity == "listening")
    scene.session.send(commands.Retry())
    scene.until_replies(1)
    assert (scene.said(User), scene.said(Assistant)) == (["Are you there?"], ["A whole answer."])


def test_a_stopped_question_is_not_answered_with_the_next(scene):
    scene.begin().server.script(Reply(hold=threading.Event()))
    scene.session.submit("First?")
    wait_until(lambda: scene.server.requests)
    scene.session.submit("/stop")
    scene.session.submit("Second?")
    scene.until_replies(2)
    assert scene.server.requests[-1]["messages"][-1]["content"] == "Second?"
    wait_until(lambda: scene.server.hangups)


def test_an_endless_utterance_is_ended_at_the_limit(scene, monkeypatch):
    monkeypatch.setattr(limits, "UTTERANCE_SECONDS", 2)
    scene.begin().say("one two three four five six seven eight nine")
    scene.until(lambda: scene.all(User))
    assert scene.said(User)[0].startswith("one two three")
    assert any("2 seconds" in text for text in scene.said(Notice))


def test_when_behind_captions_give_way_and_dropped_audio_is_marked(scene):
    scene.begin().say("I would")
    captions, stalled = scene.tones.captions, threading.Event()
    scene.session.worker.inbox.put_job(stalled.wait)
    scene.deliver(scene.tones.sound(" ".join(f"w{n}" for n in range(25)) + " please."), 0.0)
    stalled.set()
    scene.until(lambda: scene.all(User))
    assert scene.tones.captions - captions <= 1
    assert scene.said(User)[0].endswith("please. […]")
    assert scene.session.worker.inbox.dropped_s > 1


def test_a_muted_microphone_hears_nothing(scene):
    scene.begin().session.submit("/mute")
    scene.say("Can you hear me?")
    scene.wait(3)
    assert not scene.tones.transcribed
    scene.session.submit("/unmute")
    scene.say("And now?")
    scene.until_replies(1)
    assert scene.said(User) == ["And now?"]


def test_push_to_talk_ends_the_turn_only_on_release(scene):
    scene.begin(listen_mode="push-to-talk").say("Not for you.")
    scene.session.send(commands.Mute(False))
    scene.say("First part.")
    scene.wait(3)
    scene.say("Second half")
    scene.session.send(commands.Mute(True))
    scene.until_replies(1)
    assert scene.said(User) == ["First part. Second half"]


def test_the_model_reads_a_caption_once_and_never_a_command(scene, monkeypatch):
    captions = []
    model = scene.begin().session.worker.engine.parts.model
    monkeypatch.setattr(model, "prefill", lambda _, __, caption: captions.append(caption))
    for text in "What time is it", "that cats", "like to sleep the most?":
        scene.say(text)
        scene.wait(0.1)
    scene.until_replies(1)
    captions = [caption for caption in captions if caption]
    assert len(captions) == len(set(captions)) > 0
    assert "What time is it" not in captions
