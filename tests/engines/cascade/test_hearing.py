"""What happens between a first transcript and the turn. Recognisers are scripted here."""

from dataclasses import replace

import pytest

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.events import Assistant, Latency, Notice, User
from sonia_tui.engines.hearing import second_hearing
from sonia_tui.engines.hearing.phrases import reads_finished
from sonia_tui.engines.models.machine import Machine
from sonia_tui.engines.models.records import Record
from sonia_tui.engines.speech.contract import Heard
from sonia_tui.engines.worker import pace
from sonia_tui.tools.calling.approval.answers import Answer, read_answer
from tests.support.tones import FRAME, LoudnessDetector, Tones
from tests.support.waiting import wait_until

BETTER = "What the larger one heard."


@pytest.fixture
def larger(scene, monkeypatch):
    """The first recogniser has `scene.doubt` of everything."""
    opened, second, transcribe = [], Tones(), scene.tones.transcribe
    second.transcribe = lambda _: Heard(BETTER, scene.tones.language, 1.0)
    scene.tones.name = "whisper-base"
    scene.tones.transcribe = lambda audio: replace(transcribe(audio), closure=1, doubt=scene.doubt)
    monkeypatch.setattr(second_hearing, "this_machine", lambda: Machine(2, 2, 8))
    monkeypatch.setattr(second_hearing, "record_of", lambda *_: Record(trial=0.08))
    monkeypatch.setattr(second_hearing, "warm_up", lambda *_: 0.1)
    monkeypatch.setattr(
        second_hearing, "open_recogniser", lambda s, *_: opened.append(s.asr_model) or second
    )
    return opened


def turns(scene, count, words="Why is that so?"):
    for number in range(count):
        scene.say(words)
        scene.until_replies(number + 1)
        scene.wait(1.5)
    return [text == BETTER for text in scene.said(User)]


@pytest.mark.parametrize(
    ("language", "doubt", "changes", "first_served"),
    [
        ("it", 0.3, {}, 1), ("it", 0.1, {}, None), ("en", 0.3, {}, None), ("en", 0.6, {}, 4),
        ("en", 0.3, {"asr_second_model": "whisper-small"}, 1),
        ("it", 0.6, {"asr_second_model": "None"}, None), ("it", 0.6, {"asr_model": "x"}, None),
    ],
)  # fmt: skip
def test_a_larger_model_is_loaded_only_when_it_is_needed(
    scene, larger, language, doubt, changes, first_served
):
    scene.doubt, scene.tones.language = doubt, language
    served = turns(scene.begin(**changes), 5)
    assert larger == ([] if first_served is None else ["whisper-small"])
    if first_served:  # the turn that asks for it does not wait for it
        assert not any(served[: first_served - 1]) and all(served[first_served:])


@pytest.mark.parametrize(("doubt", "stands"), [(0.4, True), (1.3, False)])
def test_the_larger_ones_reading_stands_unless_it_is_far_less_sure(doubt, stands):
    first, second = Heard("A whole sentence.", "en", 1.0, 0.3), Heard("A", "en", 1.0, doubt)
    assert (second_hearing.surer(first, second) is second) == stands


def test_a_scrap_of_another_language_fetches_no_larger_model(scene, larger):
    scene.doubt, scene.tones.language = 0.6, "it"
    assert turns(scene.begin(), 1, "Da ciò?") == [False]
    assert not larger


def test_without_the_larger_model_the_first_one_serves(scene, larger, monkeypatch):
    def refuse(*_):
        raise SoniaError("The hub is down.")

    monkeypatch.setattr(second_hearing, "open_recogniser", refuse)
    scene.doubt, scene.tones.language = 0.6, "it"
    assert turns(scene.begin(), 3) == [False] * 3
    wait_until(lambda: scene.all(Notice))
    assert [notice.level for notice in scene.all(Notice) if "hub" in notice.text] == ["warning"]


def test_words_that_seem_unfinished_are_heard_again_with_their_ending(scene):
    def transcribe(audio):
        has_ending = not audio[-5 * FRAME :].any()
        return Heard("Play underground" + " hits." * has_ending, "en", float(has_ending))

    scene.tones.transcribe = transcribe
    scene.begin().say("Play underground")
    scene.until(lambda: scene.all(User))
    assert scene.said(User) == ["Play underground hits."]


def test_she_says_aloud_that_a_turn_met_the_limit(scene, monkeypatch):
    monkeypatch.setattr(limits, "UTTERANCE_SECONDS", 2)
    scene.begin().say("one two three four five six seven eight")
    scene.until(lambda: any("2 seconds at a time" in text for text in scene.said(Assistant)))


@pytest.mark.parametrize(
    ("text", "language", "finished"),
    [("I live in LA.", "en", True), ("Vitamin E.", "en", True), ("Vorrei la.", "it", False),
     ("Serie A.", "it", True), ("I want a.", "en", False)],
)  # fmt: skip
def test_each_language_has_its_own_dangling_words(text, language, finished):
    assert reads_finished(text, language) is finished


def test_a_yes_counts_only_in_its_language_and_a_no_in_any():
    assert read_answer("Si.", ["en"]) is read_answer("Yep.", ["it"]) is Answer.UNCLEAR
    assert read_answer("Si.", ["en", "it"]) is Answer.YES
    assert read_answer("Annulla.", ["en"]) is Answer.NO


@pytest.mark.parametrize(("gap_s", "text"), [(0.3, "Why is that so?"), (1.0, "that so?")])
def test_first_words_that_were_barely_taken_for_speech_are_heard(scene, monkeypatch, gap_s, text):
    def probability(_, frame):
        return min(1.0, 3 * float(abs(frame).max()))

    monkeypatch.setattr(LoudnessDetector, "probability", probability)
    scene.begin().wait(1)
    scene.say("Why is", level=0.1)
    scene.wait(gap_s)
    scene.say("that so?")
    scene.wait(0.5)
    scene.until(lambda: scene.all(User))
    assert scene.said(User) == [text]
    assert not scene.tones.transcribed[0][:FRAME].any()


def test_a_machine_that_is_slow_at_the_first_model_is_not_sent_the_larger(
    scene, larger, monkeypatch
):
    monkeypatch.setattr(second_hearing, "record_of", lambda *_: Record(trial=0.4))
    scene.doubt, scene.tones.language = 0.6, "it"
    assert turns(scene.begin(), 2) == [False] * 2
    assert not larger


def test_the_time_that_a_turn_took_goes_on_the_recognisers_record(scene, monkeypatch):
    kept = {}
    monkeypatch.setattr(pace, "record_of", lambda *_: Record())
    monkeypatch.setattr(pace, "keep_record", lambda model, _, new: kept.update({model.id: new}))
    scene.tones.name = "whisper-small"
    turns(scene.begin(), 1)
    wait_until(lambda: kept)
    [latency] = scene.all(Latency)
    assert kept["whisper-small"].turns == (latency.stages_ms["recognition"] / 1000,)
