import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.tools.claims.guard import ClaimGuard
from tests.tools.claims.claim_cases import FALSE, TRUE, cases


def guarded(words, deltas, now=(), earlier=(), wary=False):
    guard = ClaimGuard(words, now, earlier, wary)
    return "".join(map(guard.push, deltas)) + guard.flush(), guard.caught


@pytest.mark.parametrize(("words", "reply", "now", "earlier"), list(cases(FALSE)))
def test_no_part_of_a_false_claim_is_spoken(words, reply, now, earlier):
    assert guarded(words, reply, now, earlier) == ("", True)


@pytest.mark.parametrize(("words", "reply", "now", "earlier"), list(cases(TRUE)))
def test_anything_else_is_spoken_whole(words, reply, now, earlier):
    assert guarded(words, reply, now, earlier) == (reply, False)


def test_what_came_before_a_claim_is_spoken_and_nothing_after():
    reply = "Eggs take six minutes. Okay!\n\nI've set a timer. Enjoy."
    assert guarded("How long for eggs?", reply) == ("Eggs take six minutes. ", True)


def test_a_wary_guard_takes_a_bare_word_for_a_claim():
    assert guarded("The usual", "Done.") == ("Done.", False)
    assert guarded("The usual", "Done.", wary=True) == ("", True)


@pytest.mark.parametrize(
    "reply",
    [
        "The capital of France is Paris, which lies on the Seine and is very old.",
        "I think that the speed of light is about 300,000 kilometres a second.",
        "Sure, cats sleep for most of the day.",
        "La capitale della Francia è Parigi, che si trova sulla Senna.",
    ],
)
def test_an_ordinary_answer_lags_by_three_words_at_most(reply):
    guard, spoken = ClaimGuard("Tell me something", (), ()), ""
    for count, word in enumerate(reply.split(), 1):
        spoken += guard.push(f"{word} ")
        assert count - len(spoken.split()) <= 3, spoken


@given(st.data(), st.booleans())
def test_the_cuts_make_no_difference(data, wary):
    chosen = data.draw(
        st.lists(st.sampled_from([*cases(FALSE), *cases(TRUE)]), min_size=1, max_size=3)
    )
    words, _, now, earlier = chosen[0]
    text = data.draw(st.sampled_from([" ", "\n"])).join(case[1] for case in chosen)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=20)))
    deltas = [text[a:b] for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True)]
    assert guarded(words, deltas, now, earlier, wary) == guarded(words, [text], now, earlier, wary)


@pytest.mark.parametrize("unit", ["a", " ", "\n", ",", "the timer ", "I've just ", "Sure! ", '" '])
def test_long_input_takes_linear_time(unit):
    text, began = unit * (30_000 // len(unit)), time.process_time()
    guarded(text, [text])
    assert time.process_time() - began < 6
