"""An agent's life: its work, its faults, its environment and its session."""

import json
import threading

import pytest

from sonia_tui.tools.events import AgentAnswer, AgentWork, Notice
from tests.support.waiting import wait_until


def at_work(desk, words="toil"):
    desk.hear(f"ask the agent to {words}")
    wait_until(lambda: any(each.plan for each in desk.seen(AgentWork)))


def test_it_works_in_the_background_is_asked_about_and_is_stopped(desk):
    at_work(desk)
    assert "5 minutes" in desk.hear("set a timer for five minutes")
    said = "The agent is working on this: Fix the sum. It has done 1 of 3 steps."
    assert desk.hear("What is it doing?") == said
    assert desk.hear("Stop the agent.") == "I have stopped the agent."
    assert desk.bench.states("g1") == ["running", "cancelled"] and desk.got("session/cancel")
    desk.bench.toolbox.close()
    assert desk.left_nothing()


@pytest.mark.parametrize("words", ["Tell it to use pytest", "use pytest", "No, use pytest instead"])
def test_more_words_steer_it(desk, words):
    at_work(desk)
    assert desk.hear(words) == "I have told the agent."
    assert desk.ended() == "done" and "use pytest" in desk.got("words", 2)[1]
    assert desk.bench.states("g1") == ["running", "done"] and len(desk.got("initialize")) == 1


def test_one_that_ignores_a_stop_is_ended(desk):
    at_work(desk, "ignore")
    desk.hear("stop the agent")
    assert desk.ended() == "cancelled" and desk.left_nothing()


@pytest.mark.parametrize(
    ("fault", "words", "told"),
    [
        ("mute", "hello", "said nothing for 2 seconds"),
        ("sign-in", "hello", "needs a sign-in"),
        ("", "ignore", "said nothing for 2 seconds"),
        ("", "flood", "far too much"),
        ("", "die", "status 3. Ask again to start it afresh. Its last words: out of cheese"),
    ],
)
def test_a_fault_gives_one_notice_and_leaves_no_process(open_desk, fault, words, told):
    desk = open_desk(fault, agent_timeout_seconds=2 if "nothing" in told else 60)
    desk.hear(f"ask the agent to {words}")
    assert desk.ended() == "failed" and desk.left_nothing()
    [notice] = desk.seen(Notice)
    assert told in notice.text


def test_it_starts_afresh_after_a_death_and_stray_output_does_no_harm(desk):
    for words, state in (("die", "failed"), ("babble", "done")):
        desk.hear(f"ask the agent to {words}")
        assert desk.ended() == state
    assert desk.reports()[-1] == "The agent says: Still here."


@pytest.mark.parametrize(
    ("agent", "told"), [("no-such-agent --acp", "was not found"), ("a 'b", "cannot be read")]
)
def test_a_wrong_setting_gives_one_notice(open_bench, agent, told):
    bench = open_bench(agent=agent)
    bench.hear("ask the agent to fix it")
    [notice] = bench.seen(Notice)
    assert told in notice.text


@pytest.mark.parametrize(
    "words", ["ask the agent to fix it", "talk to the agent", "ferma l'agente"]
)
def test_with_none_set_she_says_how_to_set_one(bench, words):
    assert "--agent" in bench.hear(words) and bench.request.kind == "agent"


def test_it_gets_the_users_environment_and_none_of_her_keys(open_desk, tmp_path, monkeypatch):
    hers = {"LLM_API_KEY": "her-own-key", "COPY": "her-own-key", "HOUSE": "a-value-for-a-server"}
    for name, value in (hers | {"OPENAI_API_KEY": "the-agents-key"}).items():
        monkeypatch.setenv(name, value)
    server = {"command": "true", "env": {"A": "${HOUSE}", "B": "${HOME}"}, "disabled": True}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"house": server}}))
    desk = open_desk(llm_api_key="her-own-key", mcp_config=tmp_path / "mcp.json")
    desk.hear("ask the agent to say \x1b[2J her-own-key, a-value-for-a-server and ghp_" + "a1" * 18)
    [given] = desk.got("environment")
    assert {"OPENAI_API_KEY", "HOME", "PATH"} <= given.keys()
    assert not [name for name in given if name in hers or name.startswith("SONIA_")]
    desk.ended()
    assert desk.seen(AgentAnswer)[0].text == "\\x1b[2J [key], [secret] and [secret]"


@pytest.mark.parametrize(("fault", "told"), [("", "has taken up"), ("forgetful", "a new one")])
def test_its_session_is_taken_up_after_a_restart(open_desk, fault, told):
    for _ in range(2):
        desk = open_desk(fault)
        desk.hear("ask the agent to say Hello.")
        assert desk.ended() == "done" and desk.seen(AgentAnswer)[0].text == "Hello."
        desk.bench.toolbox.close()
    assert desk.got("session/load")[0]["sessionId"] == "s1" and told in desk.seen(Notice)[0].text


def test_a_clear_gives_it_a_new_session(desk):
    for _ in range(2):
        desk.hear("ask the agent to say Hello.")
        desk.ended()
        desk.bench.toolbox.forget()
    assert len(desk.got("session/new")) == 2 and desk.left_nothing()


def test_a_rewind_leaves_none_of_its_threads(desk):
    before = set(threading.enumerate())
    desk.hear("ask the agent to fix the failing test")
    desk.approval()
    # Held, as the app's frozen heap may hold it: no thread may wait for a collection to end it.
    _runner = desk.bench.toolbox.agents._runner
    its_own = [x for x in set(threading.enumerate()) - before if x.name.startswith("agent")]
    desk.bench.toolbox.forget()
    assert its_own and desk.left_nothing()
    wait_until(lambda: not any(thread.is_alive() for thread in its_own))


def test_ten_thousand_updates_make_few_events_and_lose_no_word(desk):
    desk.hear("ask the agent to stream 10000")
    desk.ended()
    assert len(desk.seen(AgentAnswer)[0].text.split()) == 10_000
    assert len(desk.seen(AgentWork)) < 1000
