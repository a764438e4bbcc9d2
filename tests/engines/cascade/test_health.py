"""Which model may speak of health, and what it is shown, in a running session."""

import json

import pytest

from sonia_tui.engines.events import Assistant, Partial, Requested, Task
from sonia_tui.tools.understanding.health.topics import is_referral, referral
from tests.engines.cascade.test_truth import answer
from tests.support.chat_server import Reply

DOSE = "How much paracetamol can I give a 3 year old?"
MEDICINE = referral("medicine", "en")


def serving(stage, model):
    stage.server.pages["/v1/models"]["data"][0]["id"] = model
    return stage.begin()


@pytest.mark.parametrize("model", ["tiny-350m", "middling-1.7b", "of-unknown-size"])
def test_a_model_that_is_not_known_to_be_large_is_not_asked(stage, model):
    assert answer(serving(stage, model), DOSE) == MEDICINE
    assert stage.all(Requested)[0].kind == "health" and not stage.server.requests


def test_a_large_model_on_the_users_server_answers(stage):
    advice = "The leaflet gives it in 120 mg steps."
    assert answer(serving(stage, "large-8b"), DOSE, advice) == advice
    assert stage.all(Requested)[0].kind == "health"


def test_when_that_server_fails_she_still_says_where_to_turn(stage):
    failing = Reply("Out of memory.", status=500)
    said = answer(serving(stage, "large-8b"), "He is not breathing", failing)
    assert said == referral("emergency", "en")
    stage.server.pages["/v1/models"]["data"][0]["id"] = "tiny-350m"
    assert is_referral(answer(stage, DOSE)) and len(stage.server.requests) == 1


def test_a_model_is_not_shown_a_health_exchange_even_one_that_was_cut(stage):
    stage.begin().say(DOSE)
    stage.until_spoken_for(1)
    stage.say("Who wrote Hamlet?")
    stage.until_replies(2)
    assert stage.all(Assistant)[0].interrupted
    answer(stage, "Is it safe to leave cooked rice out overnight?")
    answer(stage, "Who painted Guernica?")
    sent = json.dumps([body["messages"][1:] for body in stage.server.requests])
    assert "Hamlet" in sent and "Guernica" in sent
    assert not any(word in sent for word in ("paracetamol", "rice", "can't"))


@pytest.mark.parametrize(
    ("reply", "topic"),
    [("Sure, and 2 grams of paracetamol helps.", "medicine"), ("It is safe to eat.", "food")],
)
def test_advice_that_a_model_brings_up_is_neither_spoken_nor_stored(stage, reply, topic):
    assert answer(stage.begin(), "Surprise me.", reply) == referral(topic, "en")
    shown = " ".join([*stage.said(Partial), *(text for text, _ in stage.tones.spoken)])
    shown += str(stage.session.worker.loader.context.conversation.entries[-1].message)
    assert not any(word in shown for word in ("2", "two", "paracetamol", "to eat"))


def test_a_timer_is_set_and_the_half_about_a_dose_is_referred(stage):
    said = answer(stage.begin(), "Set a timer for 4 hours and tell me how much Calpol he can have")
    assert said == f"Timer set for 4 hours. {MEDICINE}"
    assert stage.all(Task) and not stage.server.requests
