"""What goes in the start of a model's prompt and what after it, in a running session."""

import json
import sys

from sonia_tui.engines.events import Assistant, Notice, ToolUsed
from sonia_tui.tools.contract import Tool, ToolSpec
from sonia_tui.tools.provider import ToolProvider
from tests.engines.cascade.test_truth import answer
from tests.support.chat_server import Reply
from tests.support.hundred_tools import TOOLS
from tests.support.outside import PROJECT
from tests.support.waiting import wait_until


def with_a_small_context(scene):
    scene.server.context = scene.server.pages["/v1/models"]["data"][0]["max_model_len"] = 4096
    return scene


def last_words(scene):
    return scene.server.requests[-1]["messages"][-1]["content"]


def test_another_language_is_asked_for_after_the_words(scene):
    answer(scene.begin(), "I had a long day at work.")
    answer(scene, "Oggi ho fatto una lunga passeggiata con mia sorella.")
    english, italian = scene.server.requests
    assert italian["messages"][:2] == english["messages"] and italian["tools"] == english["tools"]
    assert last_words(scene).endswith("sorella.\n\n[From the app: Rispondi in italiano.]")


def test_a_turn_with_results_is_read_as_the_past_while_she_still_speaks(scene):
    scene.server.script(Reply(calls=[("list_timers", {})]), "There is no timer just now.")
    scene.begin().session.submit("Surprise me.")
    wait_until(lambda: "no timer just now" in str(scene.server.prefills))
    assert not scene.all(Assistant)


def test_a_thousand_skills_leave_room_to_talk_and_the_right_one_is_named(scene, tmp_path):
    skills = {f"ledger-{n}": f"Files the ledger of branch {n}." for n in range(999)}
    for name, text in (skills | {"risotto": "How to cook a mushroom risotto."}).items():
        (tmp_path / "skills" / name).mkdir(parents=True)
        (tmp_path / "skills" / name / "SKILL.md").write_text(text)
    with_a_small_context(scene).begin(skills_dir=tmp_path / "skills")
    assert answer(scene, "I had a long day at work.", "Poor you.") == "Poor you."
    answer(scene, "How do I cook a mushroom risotto?")
    assert "- risotto: How to cook" in last_words(scene) and len(last_words(scene)) < 900
    skills = scene.session.worker.toolbox.skills
    assert len(skills.overview()) < 2200 and skills.summary("en") == "use your 1000 skills"


def test_a_prompt_too_long_for_the_context_is_cut_with_one_warning(scene):
    with_a_small_context(scene).begin(system_prompt_text="Be kind. " * 5000)
    for _ in range(2):
        assert answer(scene, "I had a long day at work.", "Poor you.") == "Poor you."
    assert sum("do not fit" in text for text in scene.said(Notice)) == 1


def test_a_plug_in_with_many_tools_leaves_room_to_talk(scene):
    class Many(ToolProvider):
        def tools(self):
            specs = (ToolSpec(t["name"], t["description"], t["inputSchema"]) for t in TOOLS)
            return [Tool(spec, print) for spec in specs]

    toolbox = with_a_small_context(scene).begin().session.worker.toolbox
    toolbox.providers.add("many", Many, "sonia_tui.many")
    answer(scene, "Delete the jazz playlist.")
    assert "- delete_playlist(name: string): Delete a music playlist" in last_words(scene)
    assert scene.server.requests[-1]["tools"][0]["function"]["name"] == "use_tool"


def test_a_relayed_call_is_the_real_one_and_a_failure_brings_its_schema(scene, tmp_path):
    server = {
        "command": sys.executable,
        "args": [str(PROJECT / "tests/support/mcp_server.py")],
        "env": {"CALL_LOG": str(tmp_path / "calls"), "TOOLS": json.dumps(TOOLS)},
        "readOnlyTools": ["get_invoice"],
    }
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"demo": server}}))
    scene.begin(mcp_config=tmp_path / "mcp.json").session.worker.toolbox.servers.wait_for_all(30)
    tries = [{"name": "get_invoice", "arguments": given} for given in ({}, {"name": "Acme"})]
    replies = [Reply(calls=[("use_tool", each)]) for each in tries]
    answer(scene, "Get the details of the invoice called Acme.", *replies, "Here it is.")
    assert [(each.name, each.ok) for each in scene.all(ToolUsed)] == [
        ("get_invoice", False),
        ("get_invoice", True),
    ]
    *_, failure, call, _ = scene.server.requests[-1]["messages"]
    assert '"required": ["name"]' in failure["content"]
    assert call["tool_calls"][0]["function"] == {
        "name": "use_tool",
        "arguments": json.dumps(tries[1]),
    }
