from dataclasses import replace

import pytest

from sonia_tui.engines.llm.judges import tool_gate, turn_is_over
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import ToolCall, Turn
from tests.support.chat_server import ChatServer, Reply

CALL = ToolCall("set_timer", {"seconds": 60})
TURN = Turn("Hmm, okay.", "en", earlier_words=("I am boiling an egg.",))


@pytest.fixture
def model(open_model, server):
    return open_model(llm_base_url=server.url)


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        ("REPLY", True),
        ("**Listen**.", False),
        ("<think></think>LISTEN", False),
        ("LISTEN or REPLY", None),
        ("Paris", None),
        (Reply("down", status=500), None),
    ],
)
def test_the_end_of_a_turn_is_a_four_token_question(model, server, said, verdict):
    server.judge = said
    assert turn_is_over(model, "What is the.", Cancellation()) is verdict
    [question] = server.judged
    assert question["max_tokens"] == 4
    assert {m["content"] for m in question["messages"][2::2]} == {"LISTEN", "REPLY"}
    assert question["messages"][-1]["content"] == '"What is the"'


@pytest.mark.parametrize(
    ("said", "passes"),
    [("YES", True), ("No.", False), ("Nothing", True), (Reply(status=500), True)],
)
def test_the_gate_stops_a_call_on_a_clear_no(settings, model, server, said, passes):
    server.judge = said
    assert tool_gate(settings, model)(CALL, TURN) is passes
    case = server.judged[0]["messages"][-1]["content"]
    assert all(part in case for part in ("boiling an egg", "Hmm, okay.", '{"seconds": 60}'))


def test_there_is_no_gate_when_it_is_off_or_nobody_can_judge(settings, model):
    assert tool_gate(replace(settings, tool_gate=False), model) is None
    assert tool_gate(settings, None) is None


@pytest.mark.parametrize(("its_key", "is_heard"), [("own", True), ("main", False)])
def test_a_judge_of_its_own_gets_only_its_own_key(settings, model, server, its_key, is_heard):
    with ChatServer(key=its_key) as judge:
        judge.judge = "NO"
        chosen = replace(settings, judge_base_url=judge.url, judge_model="j", llm_api_key="main")
        gate = tool_gate(replace(chosen, judge_api_key="own" * is_heard), model)
        assert gate(CALL, TURN) is not is_heard
    assert [question["model"] for question in judge.judged] == ["j"] * is_heard
    assert not server.judged
