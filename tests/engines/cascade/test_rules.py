import pytest

from sonia_tui.engines.hearing.floor import Overlap, judge_overlap
from sonia_tui.engines.hearing.phrases import reads_finished
from sonia_tui.engines.hearing.turn_taking import FRAME_MS, Step, TurnTaker, Verdict, judge_sound


def frames(taker, probability, ms):
    return [step for _ in range(ms // FRAME_MS) for step in taker.frame(probability)]


def pause_seeming_finished(taker, ms):
    frames(taker, 0.0, 64)
    taker.evidence.words = taker.evidence.sound = Verdict.FINISHED
    frames(taker, 0.0, ms - 64)


def test_a_click_begins_no_turn():
    taker = TurnTaker()
    assert frames(taker, 1.0, 64) + frames(taker, 0.0, 64) + frames(taker, 1.0, 64) == []


def test_going_on_forgets_the_verdicts_on_a_pause():
    taker = TurnTaker()
    frames(taker, 1.0, 320)
    pause_seeming_finished(taker, 96)
    assert frames(taker, 1.0, 320) == [Step.RESUME]
    frames(taker, 0.0, 640)
    assert not taker.is_over


@pytest.mark.parametrize(
    ("smart_turn", "ends_at_ms"), [(0.95, 224), (0.7, 800), (0.3, 928), (0.02, 1280)]
)
def test_the_surer_smart_turn_is_the_sooner_a_turn_ends(smart_turn, ends_at_ms):
    taker = TurnTaker()
    frames(taker, 1.0, 320)
    taker.evidence.words, taker.evidence.sound = Verdict.FINISHED, judge_sound(smart_turn)
    while not taker.is_over:
        if Step.ASK_JUDGE in taker.frame(0.0):
            taker.evidence.judge = Verdict.UNSURE
    assert taker.silence_ms == ends_at_ms


def test_a_speaker_who_keeps_going_on_after_a_pause_is_given_longer():
    taker = TurnTaker()
    for _ in range(2):
        frames(taker, 1.0, 320)
        pause_seeming_finished(taker, 480)
        frames(taker, 1.0, 320)
        taker.reset(was_a_turn=True)
    frames(taker, 1.0, 320)
    pause_seeming_finished(taker, 448)
    assert not taker.is_over
    frames(taker, 0.0, 128)
    assert taker.is_over


@pytest.mark.parametrize(
    ("text", "finished"),
    [
        ("Where is it?", True),
        ("What is it made of?", True),
        ("I would like a.", False),
        ("So I was thinking...", False),
        ("Vorrei sapere se.", False),
        ("where is it", None),
    ],
)
def test_words_hint_at_the_end_of_a_turn(text, finished):
    assert reads_finished(text) is finished


@pytest.mark.parametrize(
    ("text", "is_echo", "expected"),
    [
        ("", False, Overlap.RESUME),
        ("Uh-huh.", False, Overlap.RESUME),
        ("Oh, I see.", False, Overlap.RESUME),
        ("Blue ones", False, Overlap.RESUME),
        ("The blue ones", False, Overlap.INTERRUPT),
        ("The blue ones", True, Overlap.RESUME),
        ("Stop!", True, Overlap.SILENCE),
        ("Stop, stop, stop.", False, Overlap.SILENCE),
        ("Stop the timer.", False, Overlap.INTERRUPT),
    ],
)
def test_words_over_a_reply(text, is_echo, expected):
    assert judge_overlap(text, is_echo, is_wanted=False) is expected
