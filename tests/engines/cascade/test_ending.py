"""How the words, the request and the sound together decide when a turn ends."""

import threading
from dataclasses import replace

import pytest

from sonia_tui.engines.cascade.wording_verdict import verdict_on
from sonia_tui.engines.events import Assistant, User
from sonia_tui.engines.hearing.turn_taking import Step, TurnTaker, Verdict, judge_sound
from sonia_tui.engines.speech.contract import Heard
from tests.support.bare_words import bare
from tests.support.chat_server import Reply
from tests.support.workbench import Workbench

NOT_WAITED_ON = {Verdict.FINISHED, Verdict.UNSURE}


@pytest.mark.parametrize(
    ("words", "closure", "expected"),
    [
        ("How far away is the nearest star?", 0.99, Verdict.PLAIN),
        ("How far away is the nearest star?", 0.85, Verdict.LIKELY),
        ("How far away is the nearest star?", 0.5, Verdict.DOUBTFUL),
        ("How far away is the nearest star?", None, Verdict.FINISHED),
        ("I was wondering.", 0.97, Verdict.LIKELY),
        ("Tell me about the.", 0.99, Verdict.UNFINISHED),
        ("Set a timer.", 0.99, Verdict.DOUBTFUL),
        ("Set a timer for.", 0.99, Verdict.UNFINISHED),
        ("Set a timer for nine minutes.", 0.92, Verdict.CERTAIN),
        ("Set a timer for nine minutes.", 0.6, Verdict.FINISHED),
        ("Set a timer for nine minutes and.", 0.6, Verdict.UNFINISHED),
        ("Blue.", 0.98, Verdict.PLAIN),
        ("Blue.", 0.95, Verdict.CERTAIN),
    ],
)
def test_words_are_graded(settings, learner, words, closure, expected):
    toolbox = Workbench(settings, learner).toolbox
    request = toolbox.understand(words, "en")
    assert verdict_on(Heard(words, "en", closure), request, toolbox, True, "en") is expected


@pytest.mark.parametrize(
    ("words", "language", "expected"),
    [
        ("How far away is the nearest star?", "en", {Verdict.FINISHED}),
        ("Set a timer for 9 minutes.", "en", {Verdict.FINISHED}),
        ("Wake me at 7:30 a.m.", "en", {Verdict.FINISHED}),
        ("Quanto fa 2 più 1?", "it", {Verdict.FINISHED}),
        ("What is the sun made of?", "en", NOT_WAITED_ON),
        ("What do caterpillars turn into?", "en", NOT_WAITED_ON),
        ("Which foods have vitamin A?", "en", NOT_WAITED_ON),
        ("Who am I?", "en", NOT_WAITED_ON),
        ("Raccontamene una.", "it", NOT_WAITED_ON),
        ("I was wondering", "en", {Verdict.UNSURE}),
        ("Set a timer", "en", {Verdict.DOUBTFUL}),
        ("What is the capital of", "en", {Verdict.UNFINISHED}),
        ("What part of", "en", {Verdict.UNFINISHED}),
        ("Tell me about the", "en", {Verdict.UNFINISHED}),
        ("Set a timer for", "en", {Verdict.UNFINISHED}),
        ("Set a timer for 9 minutes and", "en", {Verdict.UNFINISHED}),
        ("Wake me at 7:30 a", "en", {Verdict.UNFINISHED}),
        ("Raccontami una", "it", {Verdict.UNFINISHED}),
    ],
)
def test_words_with_no_punctuation_are_graded(settings, learner, words, language, expected):
    toolbox, heard = Workbench(settings, learner).toolbox, Heard(bare(words, language), language)
    request = toolbox.understand(heard.text, language)
    assert verdict_on(heard, request, toolbox, True, language) in expected


def test_without_smart_turn_the_words_must_be_surer(settings):
    toolbox, heard = Workbench(settings).toolbox, Heard("It rained all day.", "en", 0.935)
    request = toolbox.understand(heard.text, "en")
    assert verdict_on(heard, request, toolbox, True, "en") is Verdict.FINISHED
    assert verdict_on(heard, request, toolbox, False, "en") is Verdict.LIKELY


@pytest.mark.parametrize(
    ("words", "usual", "is_plain"),
    [("Da ciò?", "en", False), ("Da ciò?", "it", True), ("Che ore sono?", "en", True)],
)
def test_a_scrap_of_another_language_is_waited_on(settings, words, usual, is_plain):
    toolbox, heard = Workbench(settings).toolbox, Heard(words, "it", 0.99)
    verdict = verdict_on(heard, toolbox.understand(words, "it"), toolbox, True, usual)
    assert verdict is (Verdict.PLAIN if is_plain else Verdict.DOUBTFUL)


@pytest.mark.parametrize(
    ("words", "sound", "ends_at_ms"),
    [
        (Verdict.PLAIN, Verdict.PENDING, 224),
        (Verdict.CERTAIN, judge_sound(0.3), 224),
        (Verdict.CERTAIN, Verdict.UNSURE, 224),
        (Verdict.CERTAIN, judge_sound(0.02), 800),
        (Verdict.CERTAIN, Verdict.PENDING, 800),
        (Verdict.LIKELY, judge_sound(0.99), 800),
        (Verdict.LIKELY, Verdict.UNSURE, 800),
        (Verdict.LIKELY, judge_sound(0.02), 1280),
        (Verdict.DOUBTFUL, judge_sound(0.99), 928),
    ],
)
def test_the_surer_the_words_the_sooner_a_turn_ends(words, sound, ends_at_ms):
    taker = TurnTaker()
    while not taker.speaking:
        taker.frame(1.0)
    taker.evidence.words, taker.evidence.sound = words, sound
    while not taker.is_over:
        if Step.ASK_JUDGE in taker.frame(0.0):
            taker.evidence.judge = Verdict.UNSURE
    assert taker.silence_ms == ends_at_ms


def test_a_request_that_lacks_its_value_waits_for_it(scene):
    scene.begin().server.judge = lambda _: "No idea."
    scene.say("Set a timer for.")
    scene.wait(1.5)
    scene.say("nine minutes.")
    scene.until_replies(1)
    assert len(scene.all(User)) == 1
    assert "9 minutes" in scene.said(Assistant)[0]


@pytest.mark.parametrize(("closure", "is_taken"), [(0.99, True), (0.92, False)])
def test_a_plainly_closed_command_does_not_wait_for_smart_turn(scene, closure, is_taken):
    transcribe = scene.tones.transcribe
    scene.tones.transcribe = lambda audio: replace(transcribe(audio), closure=closure)
    scene.begin().turn_model.probability = 0.0
    scene.say("What time is it?")
    scene.wait(0.4)
    assert bool(scene.all(User)) == is_taken


def test_smart_turn_can_be_turned_off(scene):
    scene.begin(turn_model="none").turn_model.probability = 0.0
    scene.say("Is it serious?")
    scene.wait(0.4)
    assert scene.said(User) == ["Is it serious?"]


@pytest.mark.parametrize(
    ("so_far", "clauses"),
    [
        ("Paris, where many people live in the ", ["Paris,", "where many people live"]),
        ("Paris, on March 4, ", ["Paris,"]),
        ("Paris, quite near St. ", ["Paris,", "quite near"]),
        ("Most cats sleep ", ["Most cats sleep"]),
    ],
)
def test_what_a_slow_model_has_written_is_spoken_before_the_speaker_runs_dry(
    scene, so_far, clauses
):
    scene.begin().server.script(Reply([so_far], hold=(go_on := threading.Event())))
    scene.session.submit("Where?")
    scene.until(lambda: len(scene.tones.spoken) >= len(clauses))
    scene.wait(2)
    assert [text for text, _ in scene.tones.spoken] == clauses
    go_on.set()
    scene.until_replies(1)
    assert scene.said(Assistant) == [so_far.strip()]
