import pytest

from sonia_tui.config.languages import LANGUAGES, language_data, words_in, words_in_any
from sonia_tui.tools.calling.approval.answers import Answer, holds_a_yes, read_answer
from sonia_tui.tools.calling.approval.word import Try, choose_word, read_try, without_words
from sonia_tui.tools.words import words_of

SPOKEN = ("question", "again", "too_late", "with_word", "word_needed", "word_wrong", "keys_only")


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Confirm penguin.", Try.RIGHT),
        ("Confirmed, Penguin", Try.RIGHT),
        ("Yes, I confirm penguin, please.", Try.RIGHT),
        ("Con ferma penguin", Try.RIGHT),
        ("Penguin.", Try.RIGHT),
        ("Confirm rabbit.", Try.WRONG),
        ("Rabbit.", Try.WRONG),
        ("Confirm pen win.", Try.WRONG),
        ("Confirm penguins.", Try.WRONG),
        ("Confirm penguin?", Try.WRONG),
        ("Confirm penguin. […]", Try.WRONG),
        ("Come from penguin.", Try.WRONG),
        ("Confirm penguin, but wait until tomorrow.", Try.WRONG),
        ("Confirm " + " ".join(words_in("en", "approval_words")), Try.WRONG),
        ("No, do not confirm penguin.", Try.REFUSAL),
        ("Yes, confirm.", Try.NONE),
        ("The penguin hunts alone, and at night.", Try.NONE),
        ("Confirm my booking at the dentist for Friday.", Try.NONE),
    ],
)
def test_what_counts_as_the_word(said, expected):
    assert read_try(said, "penguin") is expected


@pytest.mark.parametrize("language", LANGUAGES)
def test_any_word_may_come_but_one_that_is_spoken_or_the_last(language):
    first, second, last, *rest = words_in(language, "approval_words")
    spoken = f"rm my_{first.upper()}s.txt {'-'.join(second)}"
    assert {choose_word(language, spoken, last) for _ in range(2000)} == set(rest)


def test_an_action_cannot_force_the_word_by_naming_the_others():
    assert choose_word("en", " ".join(words_in("en", "approval_words")[1:])) == ""


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_words_mean_nothing_else_and_she_says_none_of_them(language):
    words, strings = (
        words_in(language, "approval_words"),
        language_data(language, "strings/approval"),
    )
    assert len(set(words)) >= 24 and all(words_of(word) == [word] for word in words)
    assert all(read_answer(word) is Answer.OTHER for word in words)
    assert not [word for word in words if word in " ".join(strings.values()).lower()]
    assert not [key for key in SPOKEN if holds_a_yes(strings[key])]


def test_no_word_is_in_two_languages():
    counts = [len(words_in(language, "approval_words")) for language in LANGUAGES]
    assert sum(counts) == len(words_in_any("approval_words"))


def test_a_kept_answer_has_no_word():
    assert without_words("Confirm Penguin.") == "Confirm •••."


@pytest.mark.parametrize("heard", ["Confirmal Kano.", "Confirmable case", "Confirmvolcano"])
def test_a_try_that_was_heard_run_together_is_a_miss_and_no_new_turn(heard):
    assert read_try(heard, "volcano") is Try.WRONG
