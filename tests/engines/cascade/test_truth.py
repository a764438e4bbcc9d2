"""What a model may say, and the `request` event, in a running session."""

import json
import threading

import pytest

from sonia_tui.engines.events import Approval, Assistant, Partial, Requested, Task, ToolUsed, User
from tests.support.chat_server import Reply

NOT_DONE = "I have not done that: nothing was set, sent or changed."


def answer(scene, words, *replies):
    count = len(scene.all(Assistant))
    scene.server.script(*replies)
    scene.session.submit(words)
    scene.until_replies(count + 1)
    return scene.said(Assistant)[-1]


def test_each_turn_has_one_request_before_its_tool_and_reply(scene):
    scene.begin().say("Kick off a countdown.")
    scene.until_replies(1)
    assert answer(scene, "five minutes") == "Timer set for 5 minutes."
    answer(scene, "Who wrote Hamlet?", "Shakespeare.")
    order = [e for e in scene.events if isinstance(e, User | Requested | ToolUsed | Assistant)]
    assert [getattr(event, "kind", event.type) for event in order] == [
        *("user", "timer", "assistant"),
        *("user", "timer", "tool", "assistant"),
        *("user", "fact", "assistant"),
    ]


def test_nothing_is_understood_on_the_audio_thread(scene, monkeypatch):
    providers, threads = scene.begin().session.worker.toolbox.providers, set()
    understand = providers.understand
    noting = lambda *given: threads.add(threading.current_thread().name) or understand(*given)  # noqa: E731
    monkeypatch.setattr(providers, "understand", noting)
    scene.say("Set a timer for 5 minutes.")
    scene.until_replies(1)
    answer(scene, "Who wrote Hamlet?")
    assert threads and "engine" not in threads


def test_a_false_claim_is_neither_spoken_nor_stored(scene):
    assert answer(scene.begin(), "Surprise me.", "Sure! I've set a timer for you.") == NOT_DONE
    shown = [*scene.said(Partial), *(text for text, _ in scene.tones.spoken)]
    assert not [text for text in shown if "timer" in text]
    assert "I've set" not in str(scene.session.worker.loader.context.conversation.entries)


def test_after_a_failed_call_she_says_what_really_happened(scene):
    failing = Reply(calls=[("set_timer", {"seconds": 10**9})])
    said = answer(scene.begin(), "Surprise me.", failing, "Your timer is set.")
    assert said.startswith("Sorry, a timer runs for between")


def test_a_claim_passes_in_its_turn_and_as_an_account_of_it(scene):
    setting = Reply("I've set it.", [("set_timer", {"seconds": "300"})])
    assert (
        answer(scene.begin(), "Surprise me.", setting, "Your timer is set.") == "Your timer is set."
    )
    earlier = "Earlier I set a timer for you."
    assert answer(scene, "Why are you so kind?", earlier) == earlier
    assert answer(scene, "You are clever.", "I have sent the email.") == NOT_DONE


def test_a_call_written_as_text_meets_the_same_approval(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call = json.dumps({"name": "run_command", "arguments": {"command": "touch marker"}})
    asked = answer(scene.begin(), "Make the marker file.", f"<tool_call>{call}</tool_call>")
    assert asked.startswith("One moment") and scene.all(Approval) and scene.server.judged
    answer(scene, "no")
    assert [request.kind for request in scene.all(Requested)] == ["command", "answer"]
    assert not (tmp_path / "marker").exists()


def test_a_role_label_and_an_invented_user_are_cut(scene):
    assert answer(scene.begin(), "Hello.", "Assistant: Hi there.\nUser: Bye.") == "Hi there."


@pytest.mark.parametrize(("mode", "tries"), [("ask", 1), ("off", 0)])
def test_a_model_may_try_what_is_unavailable_but_not_talk_of_it(scene, mode, tries):
    said = answer(scene.begin(cmd_mode=mode), "Is the garage shut?", "All is well down there.")
    assert said.startswith("I can't control or check")
    assert (scene.all(Requested)[0].kind, len(scene.server.requests)) == ("unavailable", tries)


def test_the_model_answers_the_half_that_is_chat_and_in_the_language_of_the_turn(scene):
    answer(scene.begin(), "Imposta un timer di 5 minuti e raccontami una barzelletta", "Eccola.")
    scene.until_replies(2)
    system, *_, last = scene.server.requests[0]["messages"]
    assert scene.all(Task) and last["content"].startswith("raccontami una barzelletta\n")
    assert system["content"].startswith("You are Sonia") and "in italiano" in last["content"]


def test_a_state_that_nothing_looked_at_is_not_told(scene):
    said = answer(scene.begin(), "What's in that file?", "No files found.")
    assert said == "I have not checked that, so I can't tell you."


def test_a_yes_to_her_offer_needs_a_call_too(scene):
    offer = "Lovely. Shall I start a timer?"
    assert answer(scene.begin(), "I like green tea.", offer) == offer
    assert answer(scene, "Yes please.", "Three minutes on the clock.") == NOT_DONE
