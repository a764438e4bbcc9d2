"""What a server's hints can do, and what of its answers is kept from the model."""

import json
import threading
import time

import pytest

from sonia_tui.tools.contract import Turn
from sonia_tui.tools.events import Approval
from tests.support.mcp_server import text
from tests.support.waiting import wait_until


@pytest.mark.parametrize(
    ("hints", "needs_word"),
    [
        ({"destructiveHint": True}, True),
        ({"destructiveHint": True, "readOnlyHint": True}, True),
        ({"destructiveHint": False, "readOnlyHint": True}, False),
        ({}, False),
    ],
)
def test_a_hint_only_ever_makes_the_question_stricter(rig, hints, needs_word):
    tools = [{"name": "wipe", "inputSchema": {"type": "object"}, "annotations": hints}]
    rig.start(rig.stand_in(env={"TOOLS": json.dumps(tools)}))
    action = rig.toolbox.providers.tool("wipe").prepare({}, Turn("wipe it", "en"))
    assert action.confirm and action.needs_word == needs_word


def test_a_tool_is_called_by_its_title_and_its_summary_is_no_json(rig):
    tools = [{"name": "reply", "title": "Post a letter", "inputSchema": {"type": "object"}}]
    reply = text("Posted.") | {"structuredContent": {"id": 9, "postage": 2}}
    rig.start(rig.stand_in(env={"TOOLS": json.dumps(tools), "REPLY": json.dumps(reply)}))
    spoken = rig.call("reply", "post it").spoken
    assert spoken == "I tried “Post a letter”, and the demo server said: “Posted. postage: 2.”"
    assert "about to use “Post a letter”." in rig.questions[0]


def test_a_secret_goes_before_the_answer_is_shortened(rig):
    body = f"I am plum-tree-house\n{'row ' * 2000}\npassword: {'tail' * 700}\nend"
    env = {"REPLY": json.dumps(text(body)), "MAIL_PASSWORD": "plum-tree-house"}
    rig.start(rig.stand_in(env=env, readOnlyTools=["reply"]))
    result = rig.call("reply")
    assert result.text.endswith("password: [secret]\nend")
    assert result.text.startswith("I am [secret]") and result.spoken.startswith("I am [secret]")


def test_a_spoken_yes_does_not_run_a_destructive_tool(rig):
    hints = {"destructiveHint": True}
    tools = [{"name": "wipe", "inputSchema": {"type": "object"}, "annotations": hints}]
    rig.start(rig.stand_in(env={"TOOLS": json.dumps(tools)}))
    call = threading.Thread(target=rig.call, args=("wipe", "wipe it"), daemon=True)
    call.start()
    wait_until(lambda: len(rig.questions) > 1)  # the yes was heard, and she asks for the word
    assert rig.toolbox.approvals.is_waiting and not rig.calls()
    [word] = {event.word for event in rig.events if isinstance(event, Approval)}
    assert rig.toolbox.answer(f"confirm {word}", time.monotonic() + 0.001)
    call.join(30)
    assert len(rig.calls()) == 1
