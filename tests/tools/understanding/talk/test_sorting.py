import pytest


@pytest.fixture
def sonia(open_bench, learner, rome):
    return open_bench(learner)


@pytest.mark.parametrize(
    ("words", "kind", "talk"),
    [
        ("good morning", "chat", "remark"),
        ("my sister has bought a very ugly sofa", "chat", "remark"),
        ("My car has a new timing belt.", "chat", "remark"),
        ("che giornata pesante", "chat", "remark"),
        ("tell me a story about a dragon", "chat", "fiction"),
        ("are you a robot", "chat", "herself"),
        ("Who wrote Middlemarch?", "fact", "world"),
        ("who wrote the poem the raven", "fact", "world"),
        ("How many lines does a haiku have?", "fact", "world"),
        ("What force slows things down when two surfaces rub together?", "fact", "world"),
        ("remind me what the formula for water is", "fact", "world"),
        ("who sang jolene", "fact", "world"),
        ("pretend you're a teacher and tell me when Rome fell", "fact", "world"),
        ("chi ha dipinto la Primavera", "fact", "world"),
        ("give me a recipe for pancakes", "fact", "advice"),
        ("How do you say good morning in Spanish?", "fact", "translation"),
        ("how long has it been", "fact", "personal"),
        ("Who is the author of that file?", "fact", "personal"),
        ("have you sent it", "fact", "personal"),
        ("ti ricordi chi ha scritto la Divina Commedia?", "fact", "world"),
        ("next step", "unclear", "unclear"),
        ("Lint everything", "unclear", "unclear"),
        ("switch to it", "unclear", "unclear"),
        ("what's the next step", "unclear", "unclear"),
    ],
)
def test_words_that_no_ability_takes_are_sorted(sonia, words, kind, talk):
    assert sonia.hear(words) is None
    assert (sonia.request.kind, sonia.request.talk) == (kind, talk)


@pytest.mark.parametrize("words", ["is postgres up", "open vim"])
def test_a_word_that_only_looks_like_a_service_names_none(sonia, words):
    sonia.hear(words)
    assert sonia.request.kind != "unavailable"


def test_a_question_about_lists_in_general_reads_none_of_the_user_s(sonia):
    assert sonia.hear("Which punctuation mark usually introduces a list?") is None
    assert sonia.hear("do I have a list") == "You have no lists."


@pytest.mark.parametrize(
    ("first", "talk"), [("tell me a joke", "fiction"), ("who wrote Hamlet", "more")]
)
def test_a_follow_up_is_of_the_sort_that_it_follows(sonia, first, talk):
    sonia.hear(first, "tell me more")
    assert sonia.request.talk == talk


def test_a_question_about_a_running_timer_gets_its_real_time(sonia):
    assert "9 minutes left" in sonia.hear("set a pasta timer for 9 minutes", "is the pasta done")
    assert "9 minutes left" in sonia.hear("how long on the pasta")


def test_a_retraction_that_she_cannot_read_gets_no_friendly_word_of_assent(sonia):
    sonia.hear("add milk to my shopping list", "Actually I didn't buy it.")
    assert (sonia.request.kind, sonia.request.calls) == ("unclear", ())
