"""A command that the shell's policy cannot read needs the word on the screen."""

import json

import pytest

from sonia_tui.engines.events import Approval, ApprovalClosed, Assistant, Partial, ToolUsed, User
from sonia_tui.engines.hearing.floor import WINDOW_S
from sonia_tui.tools.calling.approval import desk
from tests.engines.cascade.test_acting import after_the_question, running

OPAQUE = "echo $HOME"


def ask(scene, typed=False, **changes):
    scene.begin(tool_gate=False, **changes)
    if not typed:
        scene.server.script(running(OPAQUE), "It is done.")
    scene.session.submit(f"/run {OPAQUE}" if typed else "Surprise me.")
    scene.until(lambda: scene.all(Approval))
    return scene.all(Approval)[0].word


def outcomes(scene):
    scene.until(lambda: scene.all(ApprovalClosed))
    return [closed.outcome for closed in scene.all(ApprovalClosed)]


@pytest.mark.parametrize("typed", [False, True])
def test_only_the_word_approves_and_neither_model_nor_voice_gets_it(scene, typed, monkeypatch):
    monkeypatch.setattr(desk, "choose_word", lambda *_: "penguin")  # one that no prompt has
    word = ask(scene, typed)
    after_the_question(scene)
    assert "word on the screen" in scene.said(Assistant)[0]
    scene.say("Yes.")
    scene.until_replies(2)
    assert scene.said(Assistant)[1].startswith("This one needs more")
    scene.wait(1)
    scene.turn_model.probability = (
        0.5  # in doubt, the model would be asked whether the turn is over
    )
    scene.say(f"Please confirm {word} now...")
    scene.until_replies(3)
    assert not scene.all(ApprovalClosed)
    scene.turn_model.probability = 1.0
    scene.wait(1)
    scene.say(f"Confirm {word}.")
    assert outcomes(scene) == ["approved"]
    scene.until_replies(4)
    assert scene.all(ToolUsed)[0].ok
    scene.wait(1)
    scene.session.submit("Surprise me again.")
    scene.until_replies(5)
    kept = [entry.message for entry in scene.session.worker.engine.context.conversation.entries]
    server = scene.server
    elsewhere = [server.requests, server.judged, server.prefills, scene.tones.spoken, kept]
    assert word not in json.dumps(elsewhere)


def test_the_word_may_be_said_over_the_instruction_that_it_sounds_like(scene):
    word = ask(scene)
    scene.until(lambda: "confirm" in " ".join(scene.said(Partial)).lower())
    scene.say(f"Confirm {word}.")
    assert outcomes(scene) == ["approved"]


def test_her_own_echo_spends_no_try(scene):
    scene.leak(-6, 0.2)
    word = ask(scene)
    scene.until_replies(1)
    scene.wait(3)
    scene.say(f"Confirm {word}.")
    assert outcomes(scene) == ["approved"]


@pytest.mark.parametrize(("answer", "outcome"), [("Confirm {}.", "approved"), ("No.", "denied")])
def test_asleep_she_needs_no_name_for_the_word_or_a_no(scene, answer, outcome):
    word = ask(scene, listen_mode="name")
    scene.until_replies(1)
    scene.wait(WINDOW_S + 1)
    scene.say(answer.format(word))
    assert outcomes(scene) == [outcome]


def test_the_word_said_after_the_key_is_no_turn(scene):
    word = ask(scene, typed=True)
    scene.session.submit("/deny")
    assert outcomes(scene) == ["denied"]
    scene.wait(12)
    scene.say(f"Confirm {word}.")
    scene.until(lambda: len(scene.all(User)) == 2)
    assert scene.said(User)[1] == "Confirm •••." and not scene.server.requests
