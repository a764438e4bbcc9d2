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


def visit(scene, action, text="", **fields):
    scene.session.worker.receive(made := Visit(action, "script", text, **fields))
    return made


def outcome(scene, made):
    scene.until(made.outcome.done)
    return made.outcome.result()


def actions(scene):
    return [event.action for event in scene.all(events.Outside)]


def dictating(scene, **fields):
    before = actions(scene).count("listen")
    made = visit(scene, "listen", **fields)
    scene.until(lambda: actions(scene).count("listen") > before)
    return made


@pytest.mark.parametrize("mode", ["open", "name", "push-to-talk", "half-duplex"])
def test_dictation_sounds_spans_a_pause_and_is_no_turn(scene, mode):
    scene.begin(listen_mode=mode)
    made = dictating(scene)
    scene.wait(1)
    assert max(scene.speaker_levels) > 0.05
    scene.say("set a timer")
    scene.wait(0.9)
    scene.say("for five minutes")
    assert outcome(scene, made) == "set a timer for five minutes"
    scene.wait(1)
    assert actions(scene) == ["listen", "listened"] and max(scene.speaker_levels[-30:]) > 0.05
    assert not scene.all(events.User) and not scene.all(events.Task)


def test_dictation_waits_for_what_is_being_said_and_then_she_hears_again(scene):
    scene.begin()
    visit(scene, "say", "Which branch shall I use for this?")
    made = dictating(scene)
    assert scene.said(events.Assistant) == ["Which branch shall I use for this?"]
    scene.say("the main one")
    assert outcome(scene, made) == "the main one"
    scene.wait(1)
    scene.say("What time is it?")
    scene.until_replies(2)
    assert scene.said(events.User) == ["What time is it?"]


def test_dictation_ends_with_its_client_a_key_or_silence_and_respects_mute(scene):
    scene.begin()
    endings = [lambda made: made.left.cancel(), lambda _: scene.session.send(commands.Stop())]
    for end in endings:
        end(made := dictating(scene))
        with pytest.raises(SoniaError, match="stopped"):
            outcome(scene, made)
    with pytest.raises(SoniaError, match="Nothing was said"):
        outcome(scene, visit(scene, "listen", seconds=0.01))
    assert outcome(scene, visit(scene, "toggle")) == "muted"
    with pytest.raises(SoniaError, match="microphone is closed"):
        outcome(scene, visit(scene, "listen"))


def test_an_ask_waits_for_the_user_s_turn_and_gets_only_its_own_reply(scene):
    scene.server.script("This is for the user, and it goes on a while.", "This is for the script.")
    scene.begin().say("Tell me something.")
    scene.until_spoken_for(0.2)
    assert outcome(scene, visit(scene, "ask", "and for me?")) == "This is for the script."
    assert not any(reply.interrupted for reply in scene.all(events.Assistant))


def test_no_ask_changes_a_setting_even_after_the_user_approves_its_action(scene, tmp_path):
    touch = ("run_command", {"command": f"touch {tmp_path}/a"})
    scene.server.script(Reply(calls=[touch]), Reply(calls=[("change_voice", {"change": "louder"})]))
    scene.begin(tool_gate=False, chat_persist=False)
    for words in ("speak louder", "go to sleep", "unmute"):
        assert "only when you ask me yourself" in outcome(scene, visit(scene, "ask", words))
    assert "in the app" in outcome(scene, visit(scene, "ask", "surprise me"))
    scene.session.submit("yes")
    scene.until(lambda: len(scene.all(events.ToolUsed)) == 5)
    assert [tool.ok for tool in scene.all(events.ToolUsed)] == [False, False, False, True, False]
    scene.until(lambda: scene.activity == "listening")
    scene.say("Speak louder.")
    scene.until(lambda: scene.session.settings.volume > 1)
    assert scene.session.settings.listen_mode == "open"
