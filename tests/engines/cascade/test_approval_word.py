"""A command that the shell's policy cannot read needs the word on the screen."""

import json

import pytest

from sonia_tui.engines.events import Approval, ApprovalClosed, Assistant, ToolUsed, User
from sonia_tui.engines.hearing.floor import WINDOW_S
from sonia_tui.tools.calling.approval import desk
from tests.engines.cascade.test_acting import after_the_question, running

OPAQUE = "echo $HOME"


def ask(stage, typed=False, **changes):
    stage.begin(tool_gate=False, **changes)
    if not typed:
        stage.server.script(running(OPAQUE), "It is done.")
    stage.session.submit(f"/run {OPAQUE}" if typed else "Surprise me.")
    stage.until(lambda: stage.all(Approval))
    return stage.all(Approval)[0].word


def outcomes(stage):
    stage.until(lambda: stage.all(ApprovalClosed))
    return [closed.outcome for closed in stage.all(ApprovalClosed)]


@pytest.mark.parametrize("typed", [False, True])
def test_only_the_word_approves_and_neither_model_nor_voice_gets_it(stage, typed, monkeypatch):
    monkeypatch.setattr(desk, "choose_word", lambda *_: "penguin")  # one that no prompt has
    word = ask(stage, typed)
    after_the_question(stage)
    assert "word on the screen" in stage.said(Assistant)[0]
    stage.say("Yes.")
    stage.until_replies(2)
    assert stage.said(Assistant)[1].startswith("This one needs more")
    stage.wait(1)
    stage.turn_model.probability = (
        0.5  # in doubt, the model would be asked whether the turn is over
    )
    stage.say(f"Please confirm {word} now...")
    stage.until_replies(3)
    assert not stage.all(ApprovalClosed)
    stage.turn_model.probability = 1.0
    stage.wait(1)
    stage.say(f"Confirm {word}.")
    assert outcomes(stage) == ["approved"]
    stage.until_replies(4)
    assert stage.all(ToolUsed)[0].ok
    stage.wait(1)
    stage.session.submit("Surprise me again.")
    stage.until_replies(5)
    kept = [entry.message for entry in stage.session.worker.engine.context.conversation.entries]
    server = stage.server
    elsewhere = [server.requests, server.judged, server.prefills, stage.tones.spoken, kept]
    assert word not in json.dumps(elsewhere)


def test_the_word_may_be_said_over_the_instruction_that_it_sounds_like(stage):
    word = ask(stage)
    stage.until(lambda: "confirm" in stage.session.worker.engine.responder.speaker.echo._words)
    stage.say(f"Confirm {word}.")
    assert outcomes(stage) == ["approved"]


def test_her_own_echo_spends_no_try(stage):
    stage.leak(-6, 0.2)
    word = ask(stage)
    stage.until_replies(1)
    stage.wait(3)
    stage.say(f"Confirm {word}.")
    assert outcomes(stage) == ["approved"]


@pytest.mark.parametrize(("answer", "outcome"), [("Confirm {}.", "approved"), ("No.", "denied")])
def test_asleep_she_needs_no_name_for_the_word_or_a_no(stage, answer, outcome):
    word = ask(stage, listen_mode="name")
    stage.until_replies(1)
    stage.wait(WINDOW_S + 1)
    stage.say(answer.format(word))
    assert outcomes(stage) == [outcome]


def test_the_word_said_after_the_key_is_no_turn(stage):
    word = ask(stage, typed=True)
    stage.session.submit("/deny")
    assert outcomes(stage) == ["denied"]
    stage.wait(12)
    stage.say(f"Confirm {word}.")
    stage.until(lambda: len(stage.all(User)) == 2)
    assert stage.said(User)[1] == "Confirm •••." and not stage.server.requests
