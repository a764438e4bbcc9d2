import pytest

from sonia_tui.engines.hearing.fading import Fading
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


def wait_after_likely_words(taker, *pauses_ms, spoken_ms=2000):
    for pause_ms in pauses_ms:
        frames(taker, 1.0, 320)
        frames(taker, 0.0, pause_ms)
    frames(taker, 1.0, spoken_ms)
    frames(taker, 0.0, 64)
    taker.evidence.words = Verdict.LIKELY
    while not taker.is_over:
        taker.frame(0.0)
    waited_ms = taker.silence_ms
    taker.reset(was_a_turn=True)
    return waited_ms


def test_a_fluent_speaker_is_answered_sooner_until_they_hesitate():
    taker = TurnTaker()
    assert [wait_after_likely_words(taker, 128) for _ in range(5)] == [800, 800, 800, 480, 480]
    assert wait_after_likely_words(taker, 640) == 800
    assert wait_after_likely_words(taker) == 480
    assert wait_after_likely_words(taker, 640) == wait_after_likely_words(taker) == 800


@pytest.mark.parametrize(("words", "is_over"), [(Verdict.CERTAIN, False), (Verdict.PLAIN, True)])
def test_after_one_long_pause_only_the_plainest_words_end_that_turn_at_once(words, is_over):
    taker = TurnTaker()
    for probability, ms in (1.0, 320), (0.0, 480), (1.0, 320), (0.0, 320):
        frames(taker, probability, ms)
    taker.evidence.words, taker.evidence.sound = words, Verdict.FINISHED
    assert taker.is_over == is_over


def test_short_answers_say_nothing_of_how_someone_pauses():
    taker = TurnTaker()
    assert {wait_after_likely_words(taker, spoken_ms=640) for _ in range(9)} == {800}


def test_one_turn_cut_short_restores_the_wait():
    taker = TurnTaker()
    for _ in range(6):
        wait_after_likely_words(taker)
    taker.habit.was_cut_off(700)
    assert [wait_after_likely_words(taker) for _ in range(3)] == [800] * 3


@pytest.mark.parametrize(
    ("room", "now", "is_over"),
    [(0.001, 0.05, True), (0.001, 0.15, False), (0.13, 0.15, True), (0.4, 0.4, False)],
)
def test_speech_is_over_when_it_falls_far_or_to_the_level_of_a_quieter_room(room, now, is_over):
    fading = Fading()
    for level, in_speech in [(room, False)] * 20 + [(1.0, True)] * 20 + [(now, True)]:
        fading.frame(level, in_speech)
    assert fading.has_died_away == is_over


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
