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


def ask_to_write(stage):
    stage.server.script(running("echo x >> marker"), "It is done.")
    stage.say("Make the marker file.")
    stage.until(lambda: stage.all(Approval))


def after_the_question(stage):
    stage.until_replies(1)
    stage.wait(1)
    time.sleep(0.15)  # approvals keep real time, and an utterance's onset is dated back


def test_an_instant_command_needs_no_model_and_enters_the_history_as_a_call(stage):
    stage.begin().say("Set a timer for 5 minutes.")
    stage.until_replies(1)
    assert not stage.server.requests
    assert stage.all(ToolUsed)[0].arguments["seconds"] == 300
    stage.session.submit("Thanks, you are very kind.")
    stage.until_replies(2)
    roles = [message["role"] for message in stage.server.requests[0]["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]


def test_a_foretold_answer_is_made_ahead_but_said_only_if_it_came_true(stage):
    stage.begin().turn_model.probability = 0.0
    stage.say("Set a timer for 5 minutes.")
    stage.wait(0.3)
    wait_until(lambda: stage.tones.spoken)
    assert not stage.all(ToolUsed) and not any(stage.speaker_levels)
    stage.until_replies(1)
    assert stage.said(Assistant) == ["Timer set for 5 minutes."]
    assert sum(text.startswith("Timer") for text, _ in stage.tones.spoken) == 1
    stage.session.submit("set a timer for 200 hours")
    stage.until_replies(2)
    assert not stage.all(ToolUsed)[1].ok
    assert stage.said(Assistant)[1] == stage.all(ToolUsed)[1].result


def test_commands_typed_in_one_burst_all_act_in_order(stage):
    stage.begin()
    for minutes in range(1, 6):
        stage.session.submit(f"set a timer for {minutes} minutes")
    stage.until(lambda: len(stage.all(User)) == 5 and stage.all(Assistant))
    stage.wait(1)
    assert [used.arguments["seconds"] for used in stage.all(ToolUsed)] == [60, 120, 180, 240, 300]


def test_a_timer_waits_for_a_gap_and_the_request_keeps_one_system_message(stage):
    stage.begin().session.submit("imposta un timer di un secondo")
    stage.until_replies(1)
    stage.say("I am still")
    wait_until(lambda: stage.all(Task)[-1].state == "ringing")
    stage.say("talking to you.")
    assert not any(stage.speaker_levels[-30:])
    stage.until_replies(3)
    assert stage.said(Assistant)[1] == "Okay."
    assert stage.tones.spoken[-1][1] == "it"
    stage.session.submit("Who rang?")
    stage.until_replies(4)
    roles = [message["role"] for message in stage.server.requests[-1]["messages"]]
    assert roles.count("system") == 1


def test_a_spoken_yes_runs_the_action_once(stage, marker):
    ask_to_write(stage.begin())
    after_the_question(stage)
    assert not marker.exists()
    stage.say("Yes.")
    stage.until_replies(2)
    assert marker.read_text() == "x\n"
    assert stage.said(Assistant)[-1] == "It is done."
    roles = [message["role"] for message in stage.server.requests[-1]["messages"]]
    assert roles == ["system", "user", "assistant", "tool"]


@pytest.mark.parametrize("words", ["No don't do that.", "do that now.", "Yes.", "Yes, but wait."])
def test_nothing_said_softly_over_the_question_approves(stage, marker, words):
    ask_to_write(stage.begin())
    stage.until_spoken_for(1)
    stage.say(words, level=0.03)
    stage.wait(12)
    assert "approved" not in [closed.outcome for closed in stage.all(ApprovalClosed)]
    assert not marker.exists()


def test_a_spoken_no_refuses_in_fixed_words(stage, marker):
    ask_to_write(stage.begin())
    after_the_question(stage)
    stage.say("No.")
    stage.until_replies(2)
    assert stage.all(ApprovalClosed)[0].outcome == "denied"
    assert len(stage.server.requests) == 1
    assert not marker.exists()


def test_clearing_drops_the_approval_but_not_the_timers(stage, marker):
    stage.begin().session.submit("set a timer for an hour")
    stage.until_replies(1)
    ask_to_write(stage)
    stage.session.submit("/clear")
    stage.session.submit("/approve")
    stage.wait(2)
    assert stage.all(ApprovalClosed)[0].outcome == "dropped"
    assert stage.all(Task)[-1].state == "running"
    assert stage.session.worker.engine.context.conversation.entries == ()
    assert not marker.exists()


def test_the_gate_stops_a_call_that_nobody_asked_for(stage):
    stage.begin().server.script(Reply(calls=[("set_timer", {"seconds": 60})]))
    stage.server.judge = lambda _: "NO"
    stage.session.submit("hmm, okay")
    stage.until_replies(1)
    assert not stage.all(Task)


def test_two_calls_in_one_message_set_two_timers(stage):
    calls = [("set_timer", {"seconds": 60}), ("set_timer", {"seconds": 90})]
    stage.begin().server.script(Reply("On it.", calls))
    stage.session.submit("Surprise me")
    stage.until_replies(2)
    assert len({task.id for task in stage.all(Task)}) == 2


def test_tool_rounds_are_limited(stage):
    stage.begin().server.default = Reply(calls=[("get_datetime", {})])
    stage.session.submit("Go round and round")
    stage.until_replies(1)
    assert len(stage.all(ToolUsed)) == limits.TOOL_ROUNDS


def test_a_barge_in_between_result_and_reply_closes_the_exchange(stage):
    held = Reply(hold=threading.Event())
    stage.begin().server.script(Reply(calls=[("get_datetime", {})]), held)
    stage.session.submit("Should I be in bed?")
    stage.until(lambda: len(stage.server.requests) == 2)
    stage.wait(2)
    stage.say("Forget about it then.")
    stage.until_replies(1)
    roles = [message["role"] for message in stage.server.requests[-1]["messages"]]
    assert roles[-3:] == ["tool", "assistant", "user"]


def test_the_conversation_stays_live_while_a_command_runs(stage, marker):
    command = f"until test -e {shlex.quote(str(marker))}; do sleep 0.05; done"
    stage.begin().server.script(running(command), "Still here.")
    stage.session.submit("Wait for the marker")
    after_the_question(stage)
    stage.session.submit("/approve")
    stage.until(lambda: stage.all(Task))
    stage.say("Are you there?")
    stage.until_replies(2)
    assert (stage.said(User)[-1], stage.said(Assistant)[-1]) == ("Are you there?", "Still here.")
    marker.touch()
    stage.until_replies(3)
    assert stage.all(ToolUsed)[0].ok


def test_the_timeline_follows_a_call_from_parsing_to_the_last_sound(stage):
    stage.begin(debug_timeline=True).session.submit("what time is it")
    stage.until_replies(1)
    assert list(dict.fromkeys(event.step for event in stage.all(Timeline))) == [
        "call_parsed", "tool_started", "tool_ended", "result_synchronised", "phrase",
        "pronunciation_ended",
    ]  # fmt: skip


def three_calls(stage):
    calls = [
        ("set_timer", {"seconds": 60}),
        ("run_command", {"command": "touch marker"}),
        ("add_note", {"text": "marked"}),
    ]
    stage.begin().server.script(Reply(calls=calls), "Sure.")
    stage.session.submit("Surprise me")
    stage.until(lambda: stage.all(Approval))
    stage.until_replies(1)


@pytest.mark.parametrize("ending", ["/deny", "/stop", "Tell me a joke instead", "lapse"])
def test_a_refusal_ends_the_other_calls_and_all_is_told(stage, marker, monkeypatch, ending):
    if ending == "lapse":
        monkeypatch.setattr("sonia_tui.tools.calling.approval.desk.LAPSE_SECONDS", 2)
    three_calls(stage)
    if ending != "lapse":
        stage.session.submit(ending)
    stage.until(lambda: any("Nor did I" in text for text in stage.said(Assistant)))
    assert [used.ok for used in stage.all(ToolUsed)] == [True, False, False]
    told = stage.said(Assistant)[-1]
    assert told.startswith("Timer set for 1 minute. ")
    assert told.endswith("did not run the command touch marker. Nor did I save the note (marked).")
    assert not marker.exists()
    assert not (stage.settings.data_dir / "notes.json").exists()
