"""Model-written sentences, as Whisper punctuates them. A new line is a pause."""

import pytest

from sonia_tui.engines.events import Caption, Requested, User
from sonia_tui.engines.hearing.name.suggestion import StrayTalk
from sonia_tui.engines.speech.name_calls import find_call
from tests.support.bare_words import bare

CALLS = [
    ("Sonia, set a timer.", "Set a timer."),
    ("sonya set a timer", "Set a timer"),
    ("Hey Sonia, the door is stuck.", "The door is stuck."),
    ("Sonia is it raining?", "Is it raining?"),
    ("Sonia, is the shop open?", "Is the shop open?"),
    ("Sonia, who painted this", "Who painted this"),
    ("Sonia said a timer for two minutes.", "Said a timer for two minutes."),
    ("Sonia, remind me to ring Sonia.", "Remind me to ring Sonia."),
    ("What time is it, Sonia?", "What time is it?"),
    ("What time is it Sonia", "What time is it"),
    ("How far is the moon?\nSonia.", "How far is the moon?"),
    ("Set a timer, Sonia, for ten minutes.", "Set a timer, for ten minutes."),
    ("We can sign on Friday. Sonia, flip a coin.", "Flip a coin."),
    ("That is what it's about.\nSonia, flip a coin.", "Flip a coin."),
    ("so we left early, Sonia, what day is it?", "What day is it?"),
    ("Sonia.", ""),
    ("Okay, Sonia!", ""),
    ("The rent is due on Monday.\nSonia?", ""),
    ("Sonia, che ore sono?", "Che ore sono?"),
    ("Sonia imposta un timer", "Imposta un timer"),
    ("Che ore sono Sonia?", "Che ore sono?"),
    ("Sonia, è tardi per la cena?", "È tardi per la cena?"),
]


@pytest.mark.parametrize(("text", "request_"), CALLS)
def test_a_call_gives_the_request_alone(text, request_):
    assert find_call(text, "Sonia", "en").request == request_


TALK = [
    "I told Sonia yesterday.", "I told Sonia.", "Sonia told me so.", "Sonia\ntold me so.",
    "I was talking to.\nSonia.", "Sonia's car is red.", "Sonia is on holiday.",
    "Sonia and I went out.", "Sonia never wanted that.", "Sonia Rossi signed it.",
    "Did you invite Sonia?", "Did you ask, Sonia?", "Where is Sonia?", "This is Sonia.",
    "Have you met my sister, Sonia?", "Sonia, my sister, lives there.", "Give it to Sonia.",
    "We saw Anna, Sonia, and Tom.", "I think Sonia can do it.", "Sonar, set a timer.",
    "So near, what a pity.", "Sophia, what time is it?", "Ho visto Sonia ieri.",
    "Sonia ha detto di no.", "Sonia è in ferie.", "Ne ho parlato con Sonia.",
]  # fmt: skip


@pytest.mark.parametrize("text", TALK)
def test_talk_about_her_and_near_misses_are_no_call(text):
    assert find_call(text, "Sonia", "en") is None


QUESTIONS = [
    "can dogs eat grapes", "is the shop open", "does the bus stop here", "did the parcel arrive",
    "will the bank close early", "is a tomato a fruit", "is pluto a planet", "does milk go off",
    "is coffee bad for you", "should the oven be hot", "was he married", "has the post come",
    "in what year did it sink", "who stayed behind", "in che anno è nato dante",
    "can bread be frozen", "è tardi per la cena",
    "sta piovendo oggi", "è vero che i gatti nuotano",
]  # fmt: skip
BARE_TALK = [
    "sonia can do it", "sonia will be late", "sonia can always help", "sonia is a good friend",
    "sonia is the new manager", "sonia is my sister", "sonia did the shopping yesterday",
    "sonia does the dishes every day", "sonia has the keys", "sonia was reading a book",
    "sonia would like to go", "sonia did not go", "sonia\nis on holiday", "sonia is in the garden",
    "did sonia flip a coin", "let sonia pick a number", "last night sonia set a timer",
    "sonia who lives next door is away",
    "i heard sonia say that", "i never showed sonia what it does", "sonia sta dormendo",
    "so che sonia chiama spesso", "ieri sera sonia è arrivata tardi", "di solito sonia parla piano",
]  # fmt: skip


def bare_call(text):
    return find_call(
        bare(text), "Sonia", "en", lambda words: words == "set a timer for ten minutes"
    )


@pytest.mark.parametrize(("text", "request_"), CALLS)
def test_a_call_needs_no_punctuation(text, request_):
    assert bare(bare_call(text).request) == bare(request_)


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("name", ["Sonia, ", "sonia ", "hey sonia ", "sonia\n"])
def test_a_question_needs_no_question_mark(name, question):
    assert find_call(name + question, "Sonia", "en").request.lower() == question


@pytest.mark.parametrize("text", TALK + BARE_TALK)
def test_talk_with_no_punctuation_is_no_call(text):
    assert bare_call(text) is None


@pytest.mark.parametrize(
    ("name", "call", "other"),
    [
        ("computer", "Computer, lights.", "Computer science is hard."),
        ("COMPUTER", "Stop, computer.", "I bought a computer."),
        ("Zoë", "Zoe, flip a coin.", "Sonia, flip a coin."),
        ("Kristyna", "Christina, flip a coin.", "Christine, flip a coin."),
        ("Sonja", "Sonia, flip a coin.", "Sony, flip a coin."),
        ("Mr. Robot", "Mr Robot, flip a coin.", "Robot, flip a coin."),
    ],
)
def test_any_name_will_do(name, call, other):
    assert find_call(call, name, "en").request
    assert not find_call(other, name, "en")


def suggestions(lines, spoken=True, every_s=10):
    talk = StrayTalk()
    return [
        number
        for number, line in enumerate(lines)
        for event in (Caption(line * spoken), User(line, "en", number), Requested("chat"))
        if talk.is_too_much(event, "Sonia", number * every_s)
    ]


def test_only_much_spoken_talk_that_is_not_for_her_brings_the_suggestion():
    remarks = ["The figures went up in May.", "Yes, but we spent more."] * 6
    assert suggestions(remarks) == [3]
    assert not suggestions(remarks, spoken=False)
    assert not suggestions(remarks, every_s=300)
    assert not suggestions(["Why is the sky blue?", "Tell me more.", "Sonia, that is odd."] * 4)
