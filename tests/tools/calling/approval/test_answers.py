import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.config.languages import LANGUAGES
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.calling.approval.answers import YES, Answer, question, read_answer
from sonia_tui.tools.words import words_of

REFUSALS = [
    "No, don't do that",
    "don't do it",
    "please don't go ahead",
    "I'm not sure",
    "that's not okay",
    "I don't approve",
    "absolutely not",
    "of course not",
    "do not continue",
    "non va bene",
    "non confermo",
    "non procedere",
    "certo che no",
]


def fragments(text):
    words = words_of(text)
    ends = range(len(words) + 1)
    return [" ".join(words[a:b]) for a in ends for b in ends[a + 1 : a + 5]]


@pytest.mark.parametrize(
    "words",
    ["yes", " Yes.", "YES!", "Yes, please.", "Yeah, go ahead", "Okay, yes, do it, Sonia", "Sì.",
     "si\u0300", "Sì, continua pure", "procedi, grazie", "Yes, continue."],
)  # fmt: skip
def test_a_whole_affirmative_is_a_yes(words):
    assert read_answer(words) is Answer.YES


@pytest.mark.parametrize(
    "words",
    ["yes, but wait", "yes, no", "Yes?", "yes...", "yes if it is safe", "yesterday", "yeah right",
     "sì, ma aspetta", "sì però", "hmm, okay", "continue", "Thank you.", "you", "", "yes 不要",
     "yes " * 20, "Yes. […]"],
)  # fmt: skip
def test_anything_less_is_not(words):
    assert read_answer(words) is not Answer.YES


@pytest.mark.parametrize("words", ["No.", "no, don't do that", "Stop!", "no grazie", "Annulla."])
def test_a_refusal_is_a_no(words):
    assert read_answer(words) is Answer.NO


@pytest.mark.parametrize("refusal", REFUSALS)
def test_no_piece_of_a_clipped_refusal_is_a_yes(refusal):
    assert Answer.YES not in {read_answer(piece) for piece in fragments(refusal)}


def test_the_question_repeats_the_action_and_says_that_nothing_has_changed():
    assert question("run the command touch a.txt", "en") == (
        "One moment. I am about to run the command touch a.txt. "
        "Nothing has changed so far. Do you want me to continue?"
    )


@pytest.mark.parametrize(
    "argument", ["yes", "YES.txt", "say_yes", "sayYes", "y*e*s", "ｙｅｓ", "Sì"]
)
def test_a_yes_inside_an_argument_is_not_said(argument):
    assert "a word shown on screen" in question(f"create {argument}", "en")


def test_words_that_merely_contain_a_yes_are_said():
    assert "ls -s -i SIZE yesterday così" in question("ls -s -i SIZE yesterday così", "it")


def test_a_long_action_is_cut_and_says_so():
    said = question("echo " + "word " * 800, "en")
    assert len(said) < 500
    assert "more that is shown on screen" in said


pieces = st.sampled_from([*YES, "Sì", "YES", " ", " ", "\n", "-", "_", ".", "\u200b", "x" * 290])


@given(st.lists(pieces | st.text(max_size=3), max_size=8).map("".join), st.sampled_from(LANGUAGES))
def test_no_piece_of_any_question_is_a_yes(action, language):
    said = f"{question(action, language)} {tr_in(language, 'approval.again')}"
    assert Answer.YES not in {read_answer(piece) for piece in fragments(said)}
    assert said.isprintable()
