"""Which model may speak of health, and what it is shown, in a running session."""

import json

import pytest

from sonia_tui.engines.events import Assistant, Partial, Requested, Task
from sonia_tui.tools.understanding.health.topics import is_referral, referral
from tests.engines.cascade.test_truth import answer
from tests.support.chat_server import Reply

DOSE = "How much paracetamol can I give a 3 year old?"
MEDICINE = referral("medicine", "en")


def serving(scene, model):
    scene.server.pages["/v1/models"]["data"][0]["id"] = model
    return scene.begin()


@pytest.mark.parametrize("model", ["tiny-350m", "middling-1.7b", "of-unknown-size"])
def test_a_model_that_is_not_known_to_be_large_is_not_asked(scene, model):
    assert answer(serving(scene, model), DOSE) == MEDICINE
    assert scene.all(Requested)[0].kind == "health" and not scene.server.requests


def test_a_large_model_on_the_users_server_answers(scene):
    advice = "The leaflet gives it in 120 mg steps."
    assert answer(serving(scene, "large-8b"), DOSE, advice) == advice
    assert scene.all(Requested)[0].kind == "health"


def test_when_that_server_fails_she_still_says_where_to_turn(scene):
    failing = Reply("Out of memory.", status=500)
    serving(scene, "large-8b").server.pages["/v1/models"]["data"][0]["id"] = "tiny-350m"
    assert answer(scene, "He is not breathing", failing) == referral("emergency", "en")
    assert is_referral(answer(scene, DOSE)) and len(scene.server.requests) == 1


def test_a_model_is_not_shown_a_health_exchange_even_one_that_was_cut(scene):
    scene.begin().say(DOSE)
    scene.until_spoken_for(1)
    scene.say("Who wrote Hamlet?")
    scene.until_replies(2)
    assert scene.all(Assistant)[0].interrupted
    answer(scene, "Is it safe to leave cooked rice out overnight?")
    answer(scene, "Who painted Guernica?")
    sent = json.dumps([body["messages"][1:] for body in scene.server.requests])
    assert "Hamlet" in sent and "Guernica" in sent
    assert not any(word in sent for word in ("paracetamol", "rice", "can't"))


@pytest.mark.parametrize(
    ("reply", "topic"),
    [("Sure, and 2 grams of paracetamol helps.", "medicine"), ("It is safe to eat.", "food")],
)
def test_advice_that_a_model_brings_up_is_neither_spoken_nor_stored(scene, reply, topic):
    assert answer(scene.begin(), "Surprise me.", reply) == referral(topic, "en")
    shown = " ".join([*scene.said(Partial), *(text for text, _ in scene.tones.spoken)])
    shown += str(scene.session.worker.loader.context.conversation.entries[-1].message)
    assert not any(word in shown for word in ("2", "two", "paracetamol", "to eat"))


def test_a_timer_is_set_and_the_half_about_a_dose_is_referred(scene):
    said = answer(scene.begin(), "Set a timer for 4 hours and tell me how much Calpol he can have")
    assert said == f"Timer set for 4 hours. {MEDICINE}"
    assert scene.all(Task) and not scene.server.requests
