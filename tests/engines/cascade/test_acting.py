import shlex
import threading
import time

import pytest

from sonia_tui.config import limits
from sonia_tui.engines.events import (
    Approval,
    ApprovalClosed,
    Assistant,
    Task,
    Timeline,
    ToolUsed,
    User,
)
from tests.support.chat_server import Reply
from tests.support.waiting import wait_until


def running(command):
    return Reply(calls=[("run_command", {"command": command, "reason": "asked"})])


@pytest.fixture
def marker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "marker"


def ask_to_write(scene):
    scene.server.script(running("echo x >> marker"), "It is done.")
    scene.say("Make the marker file.")
    scene.until(lambda: scene.all(Approval))


def after_the_question(scene):
    scene.until_replies(1)
    scene.wait(1)
    time.sleep(0.15)  # approvals keep real time, and an utterance's onset is dated back


def test_an_instant_command_needs_no_model_and_enters_the_history_as_a_call(scene):
    scene.begin().say("Set a timer for 5 minutes.")
    scene.until_replies(1)
    assert not scene.server.requests
    assert scene.all(ToolUsed)[0].arguments["seconds"] == 300
    scene.session.submit("Thanks, you are very kind.")
    scene.until_replies(2)
    roles = [message["role"] for message in scene.server.requests[0]["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]


def test_typed_accents_are_composed(scene):
    scene.begin().session.submit("Thanks, Zoe\u0308, you are very kind.")
    scene.until_replies(1)
    assert "Zo\u00eb" in scene.server.requests[0]["messages"][-1]["content"]


def test_a_foretold_answer_is_made_ahead_but_said_only_if_it_came_true(scene):
    scene.begin().turn_model.probability = 0.0
    scene.say("Set a timer for 5 minutes.")
    scene.wait(0.3)
    wait_until(lambda: scene.tones.spoken)
    assert not scene.all(ToolUsed) and not any(scene.speaker_levels)
    scene.until_replies(1)
    assert scene.said(Assistant) == ["Timer set for 5 minutes."]
    assert sum(text.startswith("Timer") for text, _ in scene.tones.spoken) == 1
    scene.session.submit("set a timer for 200 hours")
    scene.until_replies(2)
    assert not scene.all(ToolUsed)[1].ok
    assert scene.said(Assistant)[1] == scene.all(ToolUsed)[1].result


def test_commands_typed_in_one_burst_all_act_in_order(scene):
    scene.begin()
    for minutes in range(1, 6):
        scene.session.submit(f"set a timer for {minutes} minutes")
    scene.until(lambda: len(scene.all(User)) == 5 and scene.all(Assistant))
    scene.wait(1)
    assert [used.arguments["seconds"] for used in scene.all(ToolUsed)] == [60, 120, 180, 240, 300]


def test_a_timer_waits_for_a_gap_and_the_request_keeps_one_system_message(scene):
    scene.begin().session.submit("imposta un timer di un secondo")
    scene.until_replies(1)
    scene.say("I am still")
    wait_until(lambda: scene.all(Task)[-1].state == "ringing")
    scene.say("talking to you.")
    assert not any(scene.speaker_levels[-30:])
    scene.until_replies(3)
    assert scene.said(Assistant)[1] == "Okay."
    assert scene.tones.spoken[-1][1] == "it"
    scene.session.submit("Who rang?")
    scene.until_replies(4)
    roles = [message["role"] for message in scene.server.requests[-1]["messages"]]
    assert roles.count("system") == 1


def test_a_spoken_yes_runs_the_action_once(scene, marker):
    ask_to_write(scene.begin())
    after_the_question(scene)
    assert not marker.exists()
    scene.say("Yes.")
    scene.until_replies(2)
    assert marker.read_text() == "x\n"
    assert scene.said(Assistant)[-1] == "It is done."
    roles = [message["role"] for message in scene.server.requests[-1]["messages"]]
    assert roles == ["system", "user", "assistant", "tool"]


@pytest.mark.parametrize("words", ["No don't do that.", "do that now.", "Yes.", "Yes, but wait."])
def test_nothing_said_softly_over_the_question_approves(scene, marker, words):
    ask_to_write(scene.begin())
    scene.until_spoken_for(1)
    scene.say(words, level=0.03)
    scene.wait(12)
    assert "approved" not in [closed.outcome for closed in scene.all(ApprovalClosed)]
    assert not marker.exists()


def test_a_spoken_no_refuses_in_fixed_words(scene, marker):
    ask_to_write(scene.begin())
    after_the_question(scene)
    scene.say("No.")
    scene.until_replies(2)
    assert scene.all(ApprovalClosed)[0].outcome == "denied"
    assert len(scene.server.requests) == 1
    assert not marker.exists()


def test_clearing_drops_the_approval_but_not_the_timers(scene, marker):
    scene.begin().session.submit("set a timer for an hour")
    scene.until_replies(1)
    ask_to_write(scene)
    scene.session.submit("/clear")
    scene.session.submit("/approve")
    scene.wait(2)
    assert scene.all(ApprovalClosed)[0].outcome == "dropped"
    assert scene.all(Task)[-1].state == "running"
    assert scene.session.worker.engine.context.conversation.entries == ()
    assert not marker.exists()


def test_the_gate_stops_a_call_that_nobody_asked_for(scene):
    scene.begin().server.script(Reply(calls=[("set_timer", {"seconds": 60})]))
    scene.server.judge = lambda _: "NO"
    scene.session.submit("hmm, okay")
    scene.until_replies(1)
    assert not scene.all(Task)


def test_two_calls_in_one_message_set_two_timers(scene):
    calls = [("set_timer", {"seconds": 60}), ("set_timer", {"seconds": 90})]
    scene.begin().server.script(Reply("On it.", calls))
    scene.session.submit("Surprise me")
    scene.until_replies(2)
    assert len({task.id for task in scene.all(Task)}) == 2


def test_tool_rounds_are_limited(scene):
    scene.begin().server.default = Reply(calls=[("get_datetime", {})])
    scene.session.submit("Go round and round")
    scene.until_replies(1)
    assert len(scene.all(ToolUsed)) == limits.TOOL_ROUNDS


def test_a_barge_in_between_result_and_reply_closes_the_exchange(scene):
    held = Reply(hold=threading.Event())
    scene.begin().server.script(Reply(calls=[("get_datetime", {})]), held)
    scene.session.submit("Should I be in bed?")
    scene.until(lambda: len(scene.server.requests) == 2)
    scene.wait(2)
    scene.say("Forget about it then.")
    scene.until_replies(1)
    roles = [message["role"] for message in scene.server.requests[-1]["messages"]]
    assert roles[-3:] == ["tool", "assistant", "user"]


def test_the_conversation_stays_live_while_a_command_runs(scene, marker):
    command = f"until test -e {shlex.quote(str(marker))}; do sleep 0.05; done"
    scene.begin().server.script(running(command), "Still here.")
    scene.session.submit("Wait for the marker")
    after_the_question(scene)
    scene.session.submit("/approve")
    scene.until(lambda: scene.all(Task))
    scene.say("Are you there?")
    scene.until_replies(2)
    assert (scene.said(User)[-1], scene.said(Assistant)[-1]) == ("Are you there?", "Still here.")
    marker.touch()
    scene.until_replies(3)
    assert scene.all(ToolUsed)[0].ok


def test_the_timeline_follows_a_call_from_parsing_to_the_last_sound(scene):
    scene.begin(debug_timeline=True).session.submit("what time is it")
    scene.until_replies(1)
    assert list(dict.fromkeys(event.step for event in scene.all(Timeline))) == [
        "call_parsed", "tool_started", "tool_ended", "result_synchronised", "phrase",
        "pronunciation_ended",
    ]  # fmt: skip


def three_calls(scene):
    calls = [
        ("set_timer", {"seconds": 60}),
        ("run_command", {"command": "touch marker"}),
        ("add_note", {"text": "marked"}),
    ]
    scene.begin().server.script(Reply(calls=calls), "Sure.")
    scene.session.submit("Surprise me")
    scene.until(lambda: scene.all(Approval))
    scene.until_replies(1)


@pytest.mark.parametrize("ending", ["/deny", "/stop", "Tell me a joke instead", "lapse"])
def test_a_refusal_ends_the_other_calls_and_all_is_told(scene, marker, monkeypatch, ending):
    if ending == "lapse":
        monkeypatch.setattr("sonia_tui.tools.calling.approval.desk.LAPSE_SECONDS", 2)
    three_calls(scene)
    if ending != "lapse":
        scene.session.submit(ending)
    scene.until(lambda: any("Nor did I" in text for text in scene.said(Assistant)))
    assert [used.ok for used in scene.all(ToolUsed)] == [True, False, False]
    told = scene.said(Assistant)[-1]
    assert told.startswith("Timer set for 1 minute. ")
    assert told.endswith("did not run the command touch marker. Nor did I save the note (marked).")
    assert not marker.exists()
    assert not (scene.settings.data_dir / "notes.json").exists()
