import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sonia_tui.tools.calling.approval.answers import question
from sonia_tui.tools.calling.approval.rules import (
    ANSWER_SECONDS,
    REPEATS,
    WORD_TRIES,
    Pending,
    Step,
)

QUESTION = question("run the command touch a.txt", "en")


@pytest.fixture
def pending():
    return Pending(QUESTION, opened_at=0)


@pytest.fixture
def asked(pending):
    pending.question_ended(complete=True, now=5)
    return pending


def test_a_yes_begun_after_the_question_approves(asked):
    asked.hear("Yes.", began=5.3, now=6)
    assert asked.outcome == "approved"


@pytest.mark.parametrize(("began", "outcome"), [(5.1, None), (5.3, "approved")])
def test_a_yeah_must_not_run_on_from_the_question(asked, began, outcome):
    asked.hear("Yeah.", began, now=6)
    assert asked.outcome == outcome


def test_a_yes_begun_during_the_question_is_asked_for_again(asked):
    assert asked.hear("Yes.", began=4.9, now=6) is Step.ASK_BRIEFLY
    asked.hear("Yes.", began=6.5, now=7)
    assert asked.outcome is None
    asked.question_ended(complete=True, now=9)
    asked.hear("Yes.", began=9.2, now=10)
    assert asked.outcome == "approved"


def test_a_question_cut_short_by_a_yes_is_said_again_in_full(pending):
    assert pending.hear("yes", began=1, now=2) is Step.HINT
    assert pending.question_ended(complete=False, now=2) is Step.ASK_AGAIN


def test_a_hushed_question_stays_quiet_and_cannot_be_approved_by_voice(pending):
    assert pending.question_ended(complete=False, now=2) is Step.NOTHING
    assert pending.hear("yes", began=3, now=4) is Step.ASK_AGAIN
    assert pending.outcome is None


def test_a_typed_yes_need_not_wait_for_the_voice(pending):
    pending.hear("yes", began=None, now=1)
    assert pending.outcome == "approved"


def test_a_no_counts_at_any_time(pending):
    pending.hear("no", began=1, now=2)
    assert pending.outcome == "denied"


@pytest.mark.parametrize(
    "echo", [QUESTION, "continue?", "You", "Bye.", "All right.", "want me to continue"]
)
def test_a_late_echo_changes_nothing_and_the_real_yes_counts(asked, echo):
    assert asked.hear(echo, began=5.1, now=6) is Step.HINT
    asked.hear("yes", began=6.5, now=7)
    assert asked.outcome == "approved"


@pytest.mark.parametrize("words", ["do that", "okay", "continue"])
def test_an_unclear_answer_is_asked_for_again(asked, words):
    assert asked.hear(words, began=7, now=8) is Step.ASK_BRIEFLY
    assert asked.outcome is None


@pytest.mark.parametrize("words", ["yes, but wait", "what time is it"])
def test_other_words_drop_the_action_and_become_a_turn(asked, words):
    assert asked.hear(words, began=5.5, now=8) is Step.NEW_TURN
    assert asked.outcome == "dropped"


def test_it_lapses_at_sixty_seconds_for_voice_and_key_alike(asked):
    asked.tick(59.9)
    assert asked.outcome is None
    asked.close("approved", now=60)
    asked.hear("yes", began=59, now=60)
    assert asked.outcome == "lapsed"


@pytest.mark.parametrize(("began", "outcome"), [(15, "approved"), (15.1, None)])
def test_a_yes_must_begin_within_ten_seconds_however_long_it_takes_to_read(asked, began, outcome):
    asked.hear("Yes.", began, now=19)
    assert asked.outcome == outcome


def test_a_late_yes_is_told_so_and_counts_only_after_a_new_question(asked):
    assert asked.hear("Yes.", began=20, now=21) is Step.SAY_TOO_LATE
    asked.hear("Yes.", began=22, now=23)
    assert asked.outcome is None
    asked.question_ended(complete=True, now=28)
    asked.hear("Yes.", began=29, now=30)
    assert asked.outcome == "approved"


@pytest.mark.parametrize(
    ("words", "began", "outcome"), [("yes", None, "approved"), ("No.", 50, "denied")]
)
def test_a_typed_yes_and_a_spoken_no_are_never_late(asked, words, began, outcome):
    asked.hear(words, began, now=51)
    assert asked.outcome == outcome


def test_once_she_stops_asking_a_yes_after_other_speech_counts_no_more(asked):
    for at in range(10, 10 + 5 * (REPEATS + 1), 5):
        step = asked.hear("okay", began=at, now=at + 1)
        asked.question_ended(complete=True, now=at + 3)
    assert step is Step.SAY_KEYS_ONLY
    assert asked.hear("Yes.", began=at + 4, now=at + 5) is Step.HINT
    assert asked.outcome is None
    asked.close("approved", now=at + 6)
    assert asked.outcome == "approved"


@pytest.fixture
def risky():
    pending = Pending(f"{QUESTION} Say confirm, and then the word on the screen.", 0, "penguin")
    pending.question_ended(complete=True, now=5)
    return pending


@pytest.mark.parametrize("began", [2, 5.1, 50, None])
def test_the_word_approves_at_any_time(risky, began):
    risky.hear("Confirm penguin.", began, now=51)
    assert risky.outcome == "approved"


@pytest.mark.parametrize("words", ["Yes.", "I confirm.", "Confirm.", "Sì, conferma.", "okay"])
def test_a_bare_yes_is_told_once_that_the_word_is_needed(risky, words):
    assert risky.hear(words, began=7, now=8) is Step.SAY_WORD_NEEDED
    risky.question_ended(complete=True, now=12)
    assert [risky.hear(words, at, at + 1) for at in range(14, 40, 2)] == [Step.HINT] * 13
    assert risky.outcome is None
    risky.hear("confirm penguin", began=41, now=42)
    assert risky.outcome == "approved"


@pytest.mark.parametrize("gap", [0.1, 3])
def test_guessing_ends_spoken_approval_but_not_the_keys(risky, gap):
    now, steps = 5, []
    for _ in range(WORD_TRIES):
        steps.append(risky.hear("Confirm rabbit.", now + gap, now + gap + 1))
        risky.question_ended(complete=True, now=(now := now + gap + 4))
    assert steps == [*[Step.SAY_WORD_WRONG] * (WORD_TRIES - 1), Step.SAY_KEYS_ONLY]
    assert risky.hear("Confirm penguin.", now + 2, now + 3) is Step.HINT
    assert risky.outcome is None
    risky.hear("yes", None, now + 4)
    assert risky.outcome == "approved"


def test_the_echo_of_her_instruction_is_no_guess(risky):
    for _ in range(WORD_TRIES):
        assert risky.hear("confirm and then", began=4, now=6) is Step.HINT
    assert not risky.is_keys_only


@pytest.mark.parametrize("is_keys_only", [False, True])
@pytest.mark.parametrize("words", ["No.", "annulla", "Don't confirm penguin."])
def test_a_spoken_no_needs_no_word(risky, words, is_keys_only):
    risky.is_keys_only = is_keys_only
    risky.hear(words, began=30, now=31)
    assert risky.outcome == "denied"


WORDS = ["yes", "Sì", "no", "okay", "do that", "continue", "yes, but wait", QUESTION]
happenings = st.one_of(
    st.tuples(st.just("heard"), st.sampled_from(WORDS), st.floats(0, 10)),
    st.tuples(st.just("ended"), st.booleans(), st.just(0)),
)


@settings(max_examples=500)
@given(st.lists(st.tuples(st.floats(0.01, 20), happenings), max_size=12))
def test_only_a_fresh_yes_after_a_whole_question_ever_approves(script):
    pending, now, said_at, speaking, repeats = Pending(QUESTION, 0), 0, None, True, 0
    has_given_up = False
    for gap, (kind, what, length) in script:
        now += gap
        before, step = pending.outcome, Step.NOTHING
        if kind == "heard":
            step = pending.hear(what, now - length, now)
            fresh = said_at is not None and said_at < now - length <= said_at + ANSWER_SECONDS
            fresh = fresh and now < 60 and not has_given_up
            if not before:
                assert (pending.outcome == "approved") == (fresh and what in ("yes", "Sì"))
        elif speaking:
            step = pending.question_ended(what, now)
            speaking, said_at = False, now if what else None
            assert pending.outcome == before
        has_given_up |= step is Step.SAY_KEYS_ONLY
        if step in (Step.ASK_AGAIN, Step.ASK_BRIEFLY, Step.SAY_TOO_LATE):
            speaking, said_at, repeats = True, None, repeats + 1
        assert before in (None, pending.outcome)
        assert repeats <= REPEATS


@given(st.lists(st.tuples(st.floats(0.01, 8), happenings), max_size=20))
def test_no_speech_without_the_word_approves_and_she_falls_silent(script):
    pending, now, spoken = Pending(QUESTION, 0, "penguin"), 0, 0
    for gap, (kind, what, length) in script:
        now += gap
        is_heard = kind == "heard"
        step = (
            pending.hear(what, now - length, now) if is_heard else pending.question_ended(what, now)
        )
        spoken += step not in (Step.NOTHING, Step.HINT, Step.NEW_TURN)
    assert pending.outcome != "approved" and spoken <= REPEATS + 1
