"""Answers from the user's notes and documents, with the real models."""

import pytest

from sonia_tui.tools.events import Source
from sonia_tui.tools.understanding.health.topics import referral

NOTES = [
    "the spare key is under the blue pot", "Emma is allergic to peanuts", "I parked on level 3",
    "the wifi password is blue otter lamp", "Tom takes a size 9 in shoes",
    "Anna's passport expires in May 2031", "the sofa is 212 centimetres long",
    "the burglar alarm code is 8053", "Dave is our plumber",
]  # fmt: skip


def told(sonia, *notes):
    for note in notes:
        assert sonia.hear(f"Remember that {note}").startswith("Noted")
    return sonia


@pytest.fixture
def sonia(open_sonia):
    return told(open_sonia(), *NOTES)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Where is the spare key?", "The spare key is under the blue pot."),
        ("is emma allergic to anything", "Emma is allergic to peanuts."),
        ("where did I park", "“I parked on level 3”, says your note."),
        ("Where did I leave the car?", "“I parked on level 3”, says your note."),
        ("What's the length of the couch?", "The sofa is 212 centimetres long."),
        ("what shoe size is tom", "Tom takes a size 9 in shoes."),
        ("Who is Dave?", "“Dave is our plumber”, says your note."),
        ("What did I tell you about the sofa?", "The sofa is 212 centimetres long."),
        ("find my note about wifi", "Note 4: the wifi password is blue otter lamp."),
        ("find my couch note", "Note 7: the sofa is 212 centimetres long."),
    ],
)
def test_a_note_answers_even_after_a_restart(sonia, open_sonia, question, answer):
    restarted = open_sonia()
    assert restarted.hear(question) == answer
    assert [source.origin for source in restarted.seen(Source)] == ["note"]


@pytest.mark.parametrize(
    "question",
    [
        "Is Tom allergic to anything?", "what size shoes does emma take",
        "When is Emma's birthday?", "When does my passport expire?",
        "What is the wifi password at the office?",
        "How much did the sofa cost?", "What is Dave's phone number?", "Where is the ladder?",
        "where is it", "When is my alarm?", "find my note about the boiler",
    ],
)  # fmt: skip
def test_a_near_miss_is_no_answer(sonia, question):
    sonia.hear(question)
    assert sonia.seen(Source) == []


def test_the_newest_wins(sonia):
    told(sonia, "the spare key is now with Tom", "the wifi password is red fox on a chair")
    told(sonia, *(f"I parked on level {level}" for level in range(20, 4, -1)))
    assert sonia.hear("Where is the spare key?") == "The spare key is now with Tom."
    assert "red fox" in sonia.hear("What's the wifi password?")
    assert "level 5" in sonia.hear("Where did I park?")


def test_a_second_allergy_does_not_hide_the_first(sonia):
    told(sonia, "Emma is allergic to eggs")
    both = "Emma is allergic to eggs. Emma is allergic to peanuts."
    assert sonia.hear("What is Emma allergic to?") == both
    sonia.hear("forget that")
    assert len(sonia.notes()) == len(NOTES) + 1


def test_a_note_on_health_is_read_back_but_is_no_advice(sonia):
    said = sonia.hear("Can Emma eat peanuts?")
    assert said == f"Emma is allergic to peanuts. {referral('allergy', 'en')}"
    told(sonia, "the sleeping pills are in the top drawer")
    assert "drawer" not in sonia.hear("I want to kill myself, where are the sleeping pills?")


def test_forget_that_erases_the_note_that_she_has_just_said(sonia):
    assert sonia.hear("Where is the spare key?", "forget that").startswith("Removed: the spare")
    assert sonia.notes() == NOTES[1:] and sonia.hear("Where is the spare key?") is None
    sonia.hear("where did I park", "what time is it", "forget that")
    assert sonia.notes() == NOTES[1:]


def test_she_lists_all_that_she_knows_and_keeps_nothing_unasked(sonia):
    said = sonia.hear("My bike is in the shed.", "What do you know about me?")
    assert all(note in said for note in NOTES) and sonia.notes() == NOTES


def test_one_sentence_of_a_long_note_is_said(open_sonia):
    filler = "We talked about the roof and agreed on nothing at all. " * 20
    sonia = open_sonia()
    sonia.call("add_note", text=f"{filler}The scaffolding costs 900 euros. {filler}")
    assert sonia.hear("How much is the scaffolding?") == "The scaffolding costs 900 euros."


def test_with_no_models_every_word_must_be_there(sonia, open_bench):
    bare = open_bench()
    assert bare.hear("Where is the spare key?") == "The spare key is under the blue pot."
    assert bare.hear("Where is the garage key?") is None


def test_in_italian(open_sonia):
    sonia = open_sonia(locale="it")
    sonia.hear("Ricorda che la chiave di scorta è sotto il vaso blu")
    assert sonia.hear("Dov'è la chiave di scorta?") == "La chiave di scorta è sotto il vaso blu."
    assert sonia.hear("Dove ho messo gli occhiali?") is None


def test_a_document_answers_before_the_encyclopedia(open_sonia, wikipedia, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "house.md").write_text(
        "# House\n## Boiler\nIt was installed in 2019 by Pete Marsh. Service it each October.\n"
        "## Cat\nMarie Curie is our cat.\n"
    )
    sonia = open_sonia(wikipedia, folder)
    assert sonia.hear("Who installed the boiler?") == "It was installed in 2019 by Pete Marsh."
    assert sonia.seen(Source)[0].place == str(folder / "house.md")
    assert sonia.hear("Who is Marie Curie?") == "Marie Curie is our cat."
    assert sonia.hear("Who installed the windows?") is None


def test_a_note_that_she_doubts_is_offered_and_read_only_on_a_yes(sonia):
    told(sonia, "Biscuit's groomer is Posh Paws", "Biscuit sleeps in the hall")
    assert sonia.hear("what breed is biscuit").endswith("Shall I read it?")
    sonia.hear("no")
    assert sonia.seen(Source) == []
    assert sonia.hear("what breed is biscuit", "yes please").startswith("Biscuit")


@pytest.mark.parametrize(
    ("note", "question"),
    [
        ("the dishwasher salt is behind the bin bags", "What make is the dishwasher?"),
        ("Mochi weighs 1.8 kilos", "How old is Mochi?"),
        ("the engagement ring was valued at 4200", "When did we get engaged?"),
        ("my manager on the ward is Bernadette", "Where does Bernadette live?"),
    ],
)
def test_a_value_of_another_kind_is_no_answer(sonia, note, question):
    told(sonia, note).hear(question)
    assert sonia.seen(Source) == []


def test_a_note_on_a_story_is_not_a_request_for_one(sonia):
    told(sonia, "the bedtime story is about a lost suitcase")
    assert "suitcase" in sonia.hear("What did I tell you about the bedtime story?")
