from dataclasses import replace

from sonia_tui.app.tui import controls
from sonia_tui.engines.commands import Decide
from sonia_tui.tools.events import AgentAnswer, AgentCall, AgentStep, AgentWork, Task
from tests.app.tui.scenes import APPROVAL
from tests.app.tui.stage import using

DIFF = "@ calc.py\n-    return a - b\n+    return a + b"
EDIT = AgentCall("Edit [bold]calc.py", "edit", "in_progress", DIFF)
PLAN = (AgentStep("Read the test", "completed"), AgentStep("Fix the sum", "in_progress"))


async def test_the_panel_shows_the_work_and_then_the_conversation_the_answer(session):
    async with using(session) as user:
        task = Task("g1", "agent", "mend it", "running")
        await user.receives(task, AgentWork("g1", "qwen", PLAN, "Fix the sum", (EDIT,)))
        await user.sees("Agent · qwen", "► Fix the sum", "Edit [bold]calc.py", "+    return a + b")
        await user.receives(AgentAnswer("g1", "qwen", "All mended."), replace(task, state="done"))
        await user.no_longer_sees("Agent · qwen")
        await user.sees("All mended.")


async def test_an_edit_is_approved_as_a_diff_and_always_has_a_key_of_its_own(session, monkeypatch):
    monkeypatch.setattr(controls, "READING_S", 0)
    async with using(session) as user:
        asked = replace(APPROVAL, tool="agent", arguments={"diff": DIFF}, offers_always=True)
        await user.receives(asked)
        await user.sees("-    return a - b", "F6 Always")
        assert "\\n" not in user.screen
        await user.press("ctrl+y", "f6")
        assert session.sent == [Decide(True, "a1"), Decide(True, "a1", always=True)]


async def test_an_unknown_command_lists_those_of_the_interface_too(session):
    async with using(session) as user:
        await user.press(*"/nope", "enter")
        await user.sees("/agent", "/export", "/lists", "/search")
