"""What a model under 3 billion parameters is asked, shown and let say, in a running session."""

import json
import math

import pytest

from sonia_tui.engines.events import Assistant, Source, Task
from tests.engines.cascade.test_health import serving
from tests.engines.cascade.test_truth import answer
from tests.support.chat_server import DONE, Reply, chunk, event

MODELS = ["tiny-350m", "middling-1.7b"]
HAMLET, BARD = "Who wrote Hamlet?", "Shakespeare wrote Hamlet."
UNKNOWN = "I don't know that."


def scored(text, probability):
    scores = {"content": [{"logprob": math.log(probability)}]}
    choices = [{"delta": {"content": f" {word}"}, "logprobs": scores} for word in text.split()]
    return Reply(raw=[*(event({"choices": [each]}) for each in choices), chunk("stop"), DONE])


@pytest.mark.parametrize("model", MODELS)
def test_a_sure_answer_is_said_as_unchecked_after_its_source(scene, model):
    said = answer(serving(scene, model), HAMLET, scored(BARD, 0.95), scored(BARD, 0.95))
    assert said == f"{BARD} I have not checked that."
    source, reply = (each for each in scene.events if isinstance(each, Source | Assistant))
    assert (source, reply.text) == (Source("model", model, BARD), said)


@pytest.mark.parametrize("reply", [scored(BARD, 0.4), BARD], ids=["unsure", "no probabilities"])
def test_any_other_is_not_said_and_has_no_source(scene, reply):
    assert answer(serving(scene, "tiny-350m"), HAMLET, reply) == UNKNOWN
    assert not scene.all(Source)


@pytest.mark.parametrize("model", ["large-8b", "of-unknown-size"])
def test_a_larger_or_unknown_model_answers_as_it_likes(scene, model):
    assert answer(serving(scene, model), HAMLET, BARD) == BARD


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("words", "start"),
    [
        ("how long has it been", "I don't know."),
        ("Who is the author of that file?", "I can't tell"),
        ("How do you say good morning in Spanish?", "I can't translate"),
        ("and another one for the carrots, six minutes", "Sorry, I did not understand"),
        ("give me a recipe for pancakes", UNKNOWN),
        ("are you a robot", "I'm Sonia"),
    ],
)
def test_what_it_would_invent_gets_fixed_words(scene, model, words, start):
    scene.server.default = "Carrots: 6 minutes."
    assert answer(serving(scene, model), words).startswith(start)


@pytest.mark.parametrize("model", MODELS)
def test_it_sees_its_own_small_talk_and_none_of_her_fixed_words(scene, model):
    assert answer(serving(scene, model), "I baked a cake", "How tasty!") == "How tasty!"
    for words in ("set a timer for 5 minutes", "what is the capital of Peru", "next step"):
        answer(scene, words)
    answer(scene, "my sister is coming to stay")
    sent = json.dumps(scene.server.requests[-1]["messages"])
    assert "How tasty!" in sent
    assert not [word for word in ("imer", "Lima", "understand") if word in sent]


def test_small_talk_that_is_not_let_through_is_tried_again_and_then_replaced(scene):
    serving(scene, "tiny-350m").server.default = "I assist with tasks related to text."
    assert answer(scene, "I baked a cake", "It needs 3 eggs.", "How tasty!") == "How tasty!"
    assert answer(scene, "my sister is coming to stay") == "I see."


def test_fiction_may_have_names_and_figures_but_claims_no_deed(scene):
    story = "Zephyr was 300 years old."
    assert answer(serving(scene, "tiny-350m"), "tell me a story about a dragon", story) == story
    scene.server.default = "I have set a timer for you."
    assert answer(scene, "tell me a joke").startswith("I couldn't think of one")


def test_another_joke_is_asked_for_in_the_first_request_s_words(scene):
    answer(serving(scene, "tiny-350m"), "tell me a joke about cows", "Moo.")
    answer(scene, "another one", "Moo again.")
    _, asked = scene.server.requests[-1]["messages"]
    assert asked["content"] == "tell me a joke about cows"


def test_what_the_user_told_her_is_quoted(scene):
    answer(serving(scene, "tiny-350m"), "my bicycle is locked behind the library")
    said = answer(scene, "where is my bicycle")
    assert said == "You said: “my bicycle is locked behind the library”"
    assert answer(scene, "what did I say about my bicycle?") == said


def test_one_that_calls_tools_may_act_on_unclear_words_but_not_speak_of_it(scene):
    call = Reply("Carrots are on!", calls=[("set_timer", {"seconds": 360})])
    answer(serving(scene, "middling-1.7b"), "set a timer for 9 minutes")
    assert (
        answer(scene, "same deal with the carrots but a third less", call)
        == "Timer set for 6 minutes."
    )
    assert len({task.id for task in scene.all(Task)}) == 2
