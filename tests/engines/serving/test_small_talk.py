import pytest

from sonia_tui.config.languages import LANGUAGES
from sonia_tui.engines.serving.small_talk import (
    SmallTalk,
    courtesy,
    new_fiction,
    stock_reply,
    with_nothing_new,
)

REMARK = "I went to Lisbon with my sister"


def let_through(reply, remark=REMARK, said=()):
    return "".join(SmallTalk(remark, "en", remark, said).filtered(reply)).strip()


@pytest.mark.parametrize(
    "reply",
    ["That sounds lovely! How was Lisbon?", "I'm glad you went.", "No worries, it can wait."],
)
def test_interest_and_sympathy_are_let_through(reply):
    assert let_through(reply) == reply


@pytest.mark.parametrize(
    "sentence",
    [
        "It has 3 million people.", "It is built on seven hills.", "You should see Porto too.",
        "Porto is close by.", "I assist with tasks related to text.", "I went there last year.",
        "How can I help you today?", "Your trip is saved.", "Yes, that is true.",
        "**Enjoy** the trip!", "And then there is",
    ],
)  # fmt: skip
def test_figures_names_verdicts_and_talk_of_herself_are_not(sentence):
    assert let_through(f"How nice! {sentence}") == "How nice!"


@pytest.mark.parametrize(
    "sentence",
    [
        "Lisbon is a district in a borough.", "Lisbon has steep hills.", "They are nocturnal.",
        "It lies on a river near the western coast.", "A blight is so common.",
        "That's near the sea.", "Ferrets sleep for most of the day.", "That's very brave.",
    ],
)  # fmt: skip
def test_nor_is_a_statement_about_the_world_or_egging_on(sentence):
    assert let_through(f"How nice! {sentence}", "Ferrets, in Lisbon") == "How nice!"


def test_she_does_not_cheer_at_bad_news():
    reply = "What a lovely day. That must be hard."
    assert let_through(reply, "I miss my brother") == "That must be hard."


@pytest.mark.parametrize("reply", ["That sounds so lovely!", "That sounds like a plan."])
def test_she_does_not_repeat_herself(reply):
    assert let_through(reply) == reply
    assert let_through(reply, said=["Oh! That sounds lovely. That sounds like fun."]) == ""


@pytest.mark.parametrize("language", LANGUAGES)
def test_stock_replies_last_a_long_while(language):
    said = []
    for _ in range(24):
        said.append(stock_reply("hmm", language, said))
    assert len(set(said)) == 24


def test_a_bare_courtesy_needs_no_model_until_the_stock_is_used():
    said = []
    while reply := courtesy("thanks a lot", "en", said):
        said.append(reply)
    assert said[0] == "You're welcome."
    assert courtesy("oh, never mind", "en", []) == "All right."
    assert courtesy("hello, my cat has run away again", "en", []) == ""


def test_a_skill_is_followed_up_to_what_it_does_not_say():
    reply = "Steep it for 3 minutes. Then boil it for 10 minutes. Enjoy."
    assert "".join(with_nothing_new(reply, "Steep 3 minutes", "en")) == "Steep it for 3 minutes."


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ("Sure! A fox met 7 hens. I can't, said one.", " A fox met 7 hens. I can't, said one."),
        ("I'm an AI and cannot write poetry. Sorry.", ""),
        ("Sure, here it is: Why did the bicycle fall over? It was tired.", ""),
    ],
)
def test_fiction_is_neither_a_refusal_nor_told_twice(reply, told):
    said = ["Why did the bicycle fall over? It was two tired."]
    assert "".join(new_fiction(reply, "en", said)) == told
