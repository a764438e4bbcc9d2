import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sonia_tui.tools.approval.answers import question
from sonia_tui.tools.approval.rules import REPEATS, Pending, Step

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


WORDS = ["yes", "Sì", "no", "okay", "do that", "continue", "yes, but wait", QUESTION]
happenings = st.one_of(
    st.tuples(st.just("heard"), st.sampled_from(WORDS), st.floats(0, 10)),
    st.tuples(st.just("ended"), st.booleans(), st.just(0)),
)


@settings(max_examples=500)
@given(st.lists(st.tuples(st.floats(0.01, 20), happenings), max_size=12))
def test_only_a_fresh_yes_after_a_whole_question_ever_approves(script):
    pending, now, said_at, speaking, repeats = Pending(QUESTION, 0), 0, None, True, 0
    for gap, (kind, what, length) in script:
        now += gap
        before, step = pending.outcome, Step.NOTHING
        if kind == "heard":
            step = pending.hear(what, now - length, now)
            fresh = said_at is not None and now - length > said_at and now < 60
            if not before:
                assert (pending.outcome == "approved") == (fresh and what in ("yes", "Sì"))
        elif speaking:
            step = pending.question_ended(what, now)
            speaking, said_at = False, now if what else None
            assert pending.outcome == before
        if step in (Step.ASK_AGAIN, Step.ASK_BRIEFLY):
            speaking, said_at, repeats = True, None, repeats + 1
        assert before in (None, pending.outcome)
        assert repeats <= REPEATS
