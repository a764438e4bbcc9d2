"""Other programs' requests, amid the user's own speech."""

import pytest

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines import commands, events
from sonia_tui.engines.worker.outside import dictation
from sonia_tui.engines.worker.outside.visit import Visit
from tests.support.chat_server import Reply
from tests.support.tones import LoudnessDetector


@pytest.fixture(autouse=True)
def tones_for_speech(monkeypatch):
    monkeypatch.setattr(dictation, "VoiceActivity", LoudnessDetector)


def visit(stage, action, text="", **fields):
    stage.session.worker.receive(made := Visit(action, "script", text, **fields))
    return made


def outcome(stage, made):
    stage.until(made.outcome.done)
    return made.outcome.result()


def actions(stage):
    return [event.action for event in stage.all(events.Outside)]


def dictating(stage, **fields):
    before = actions(stage).count("listen")
    made = visit(stage, "listen", **fields)
    stage.until(lambda: actions(stage).count("listen") > before)
    return made


@pytest.mark.parametrize("mode", ["open", "name", "push-to-talk", "half-duplex"])
def test_dictation_sounds_spans_a_pause_and_is_no_turn(stage, mode):
    stage.begin(listen_mode=mode)
    made = dictating(stage)
    stage.wait(1)
    assert max(stage.speaker_levels) > 0.05
    stage.say("set a timer")
    stage.wait(0.9)
    stage.say("for five minutes")
    assert outcome(stage, made) == "set a timer for five minutes"
    stage.wait(1)
    assert actions(stage) == ["listen", "listened"] and max(stage.speaker_levels[-30:]) > 0.05
    assert not stage.all(events.User) and not stage.all(events.Task)


def test_dictation_waits_for_what_is_being_said_and_then_she_hears_again(stage):
    stage.begin()
    visit(stage, "say", "Which branch shall I use for this?")
    made = dictating(stage)
    assert stage.said(events.Assistant) == ["Which branch shall I use for this?"]
    stage.say("the main one")
    assert outcome(stage, made) == "the main one"
    stage.wait(1)
    stage.say("What time is it?")
    stage.until_replies(2)
    assert stage.said(events.User) == ["What time is it?"]


def test_dictation_ends_with_its_client_a_key_or_silence_and_respects_mute(stage):
    stage.begin()
    endings = [lambda made: made.left.cancel(), lambda _: stage.session.send(commands.Stop())]
    for end in endings:
        end(made := dictating(stage))
        with pytest.raises(SoniaError, match="stopped"):
            outcome(stage, made)
    with pytest.raises(SoniaError, match="Nothing was said"):
        outcome(stage, visit(stage, "listen", seconds=0.01))
    assert outcome(stage, visit(stage, "toggle")) == "muted"
    with pytest.raises(SoniaError, match="microphone is closed"):
        outcome(stage, visit(stage, "listen"))


def test_an_ask_waits_for_the_user_s_turn_and_gets_only_its_own_reply(stage):
    stage.server.script("This is for the user, and it goes on a while.", "This is for the script.")
    stage.begin().say("Tell me something.")
    stage.until_spoken_for(0.2)
    assert outcome(stage, visit(stage, "ask", "and for me?")) == "This is for the script."
    assert not any(reply.interrupted for reply in stage.all(events.Assistant))


def test_no_ask_changes_a_setting_even_after_the_user_approves_its_action(stage, tmp_path):
    touch = ("run_command", {"command": f"touch {tmp_path}/a"})
    stage.server.script(Reply(calls=[touch]), Reply(calls=[("change_voice", {"change": "louder"})]))
    stage.begin(tool_gate=False, chat_persist=False)
    for words in ("speak louder", "go to sleep", "unmute"):
        assert "only when you ask me yourself" in outcome(stage, visit(stage, "ask", words))
    assert "in the app" in outcome(stage, visit(stage, "ask", "surprise me"))
    stage.session.submit("yes")
    stage.until(lambda: len(stage.all(events.ToolUsed)) == 5)
    assert [tool.ok for tool in stage.all(events.ToolUsed)] == [False, False, False, True, False]
    stage.until(lambda: stage.activity == "listening")
    stage.say("Speak louder.")
    stage.until(lambda: stage.session.settings.volume > 1)
    assert stage.session.settings.listen_mode == "open"
