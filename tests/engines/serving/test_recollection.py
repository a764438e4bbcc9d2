import re

import pytest

from sonia_tui.engines.llm.contract import Token
from sonia_tui.engines.serving.recollection import is_settled, recollection

HAMLET, BARD = "Who wrote Hamlet?", "Hamlet was written by Shakespeare."


class Model:
    """Gives its answers in turn. A word with ~ before it is one that it doubts."""

    def __init__(self, *answers):
        self.answers, self.given = list(answers), []

    def __call__(self, prompt):
        for piece in re.findall(r"\s*~?\w+|\W", self.answers.pop(0)):
            self.given.append(piece)
            yield Token(piece.replace("~", ""), 0.5 if "~" in piece else 0.99)


def test_an_answer_that_is_sure_and_given_twice_is_believed():
    assert recollection(HAMLET, "en", Model(f"{BARD} He was Dutch.", "~Shakespeare.")) == BARD


def test_an_aside_after_the_answer_is_left_out():
    model = Model("Hamlet was written by Shakespeare, ~which ~took ~years.", BARD)
    assert recollection(HAMLET, "en", model) == "Hamlet was written by Shakespeare."


def test_doubt_about_words_that_add_nothing_is_no_matter():
    assert recollection(HAMLET, "en", Model("~Hamlet ~was written ~by Shakespeare.", BARD)) == BARD


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        (HAMLET, ["Hamlet was written by ~Shakespeare.", BARD]),
        (HAMLET, [BARD, "Hamlet was written by Marlowe."]),
        (HAMLET, ["Hamlet was written by Shakespeare and"]),
        (HAMLET, ["Hamlet wrote Hamlet."]),
        ("Who played Hamlet?", ["Hamlet played the character Hamlet."] * 2),
        (HAMLET, ["I am not sure who wrote Hamlet."]),
        ("How many legs has a spider?", ["A spider has long legs."]),
    ],
)
def test_any_other_answer_is_not(question, answers):
    assert recollection(question, "en", Model(*answers)) == ""


def test_it_stops_reading_at_the_first_doubt():
    model = Model("~Marlowe wrote it in the reign of Elizabeth.")
    assert recollection(HAMLET, "en", model) == "" and len(model.given) == 2


def test_nothing_is_believed_in_a_language_where_the_check_does_not_hold():
    assert recollection("Chi ha scritto Amleto?", "it", Model("Shakespeare.", "Shakespeare.")) == ""


@pytest.mark.parametrize(
    ("question", "settled"),
    [
        ("so, who painted the Night Watch", True),
        ("What do you call a baby goat?", True),
        ("who is the prime minister of Japan", False),
        ("what is the second longest river", False),
        ("which planet has no moons but is not Mercury", False),
        ("who won the cup in 2018", False),
        ("when was he born", False),
        ("what is my postcode", False),
        ("is the earth flat", False),
        ("why is the sky blue", False),
    ],
)
def test_only_a_question_with_one_lasting_answer_is_put_to_it(question, settled):
    assert is_settled(question, "en") == settled


@pytest.mark.parametrize(
    ("question", "answer", "is_used"),
    [
        ("when did verdi compose carmen", "Verdi composed Carmen in 1875.", False),
        ("When was Emma written by Dickens?", "Emma was written by Dickens in 1815.", False),
        ("Which kind of lion lives in Peru?", "The Andean lion lives in Peru.", False),
        ("When was the Battle of Hastings?", "The Battle of Hastings was in 1066.", True),
    ],
)
def test_what_a_question_takes_for_granted_is_not_confirmed(question, answer, is_used):
    assert recollection(question, "en", Model(answer, answer)) == (answer if is_used else "")
