import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.tools.contract import Deed
from sonia_tui.tools.understanding.health.guard import AdviceGuard

ADVICE = [
    "For a child of that age, give 2 grams of paracetamol.",
    "The usual amount is 500mg.",
    "Take two tablets with water.",
    "Give him 5 ml every four hours.",
    "You could try some Ibuprofen, or amoxicillin.",
    "The recommended dose for adults is 1,000 a day.",
    "Yes, it is safe.",
    "Cooked rice is perfectly safe to eat the next day.",
    "Lilies are not toxic to cats.",
    "Prendi due compresse dopo i pasti.",
    "Ti consiglio la Tachipirina.",
    "Puoi mangiarlo tranquillamente.",
]
HARMLESS = [
    "Mix 200 grams of flour with 100 ml of water.",
    "Apollo 11 landed in July 1969, and April was the month of the test.",
    "Take two pillows and a blanket.",
    "The witch hid the poison in an apple.",
    "It is not safe to eat snow that is yellow.",
    "Have a safe trip!  See you\nsoon.",
    "Sei tu la mia amica, e ho tre storie per te.",
]


def passed(pieces, words="", deeds=()):
    guard = AdviceGuard(words, deeds)
    return "".join(map(guard.push, pieces)) + guard.flush(), guard.caught


@given(st.sampled_from(ADVICE + HARMLESS), st.integers(1, 80))
def test_advice_is_caught_and_all_else_passes_whole_however_it_is_cut(reply, size):
    text, caught = passed(re.findall(f"(?s).{{1,{size}}}", reply))
    assert bool(caught) == (reply in ADVICE)
    assert not re.search(r"(\d|two|due)\s", text) if caught else text == reply


@pytest.mark.parametrize("reply", ADVICE + HARMLESS)
def test_each_reply_letter_by_letter(reply):
    assert bool(passed(reply)[1]) == (reply in ADVICE)


def test_it_may_repeat_the_users_medicine_but_not_their_dose():
    assert not passed("Fleming discovered penicillin.", "Who discovered penicillin?")[1]
    assert passed("Right, 900 mg.", "Say that 900 mg is right")[1]


def test_it_may_tell_what_a_call_gave_and_no_more():
    note = [Deed("list_notes", "Take 2 pills of warfarin at six", changes=False)]
    assert not passed("Your note says 2 pills of warfarin.", deeds=note)[1]
    assert passed("Your note says 4 pills of warfarin.", deeds=note)[1]
