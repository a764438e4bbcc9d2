"""An agent's requests for permission: each is put to the user, and each gets an answer."""

from pathlib import Path

import pytest

from sonia_tui.config.errors import SoniaError
from sonia_tui.tools.events import AgentAnswer, Approval, Notice
from tests.support.scripted_agent import AFTER


def test_an_edit_is_shown_as_a_diff_and_made_after_a_yes(desk):
    assert desk.hear("Ask the agent to fix the failing test") == "I have asked the agent."
    shown = desk.approval()
    assert shown.arguments["diff"].splitlines()[-2:] == ["-    return a - b", "+    return a + b"]
    assert "let the agent edit calc.py" in desk.bench.announcement().text
    assert not shown.word and not Path("calc.py").exists()
    desk.hear("yes")
    assert (desk.ended(), desk.got("answer")) == ("done", ["allow_once"])
    assert Path("calc.py").read_text() == AFTER
    assert desk.reports() == ["The agent says: The sum is fixed."]
    assert AFTER in desk.seen(AgentAnswer)[0].text
    assert desk.got("session/set_mode")[0]["modeId"] == "careful"
    assert desk.got("session/new")[0]["cwd"] == str(Path.cwd())


def test_a_refusal_rejects_it_in_the_language_of_the_turn(desk):
    desk.hear("Chiedi all'agente: correggi il test")
    desk.approval()
    assert "permettere all'agente di modificare calc.py" in desk.bench.announcement().text
    desk.hear("no")
    assert (desk.ended(), desk.got("answer")) == ("done", ["reject_once"])
    assert not Path("calc.py").exists()


def test_a_lapse_rejects_it(clocks, desk):
    desk.hear("ask the agent to fix it")
    desk.approval()
    clocks.passed += 61
    assert desk.got("answer") == ["reject_once"]


def test_always_is_by_key_only(desk):
    desk.hear("ask the agent to fix it")
    assert desk.approval().offers_always
    desk.hear("yes always")
    desk.approval(2)
    desk.bench.toolbox.approvals.decide(True, None, always=True)
    assert desk.got("answer") == ["allow_always"]


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_lasting_option_is_never_chosen_for_the_user(desk, answer):
    desk.hear("ask the agent to commit")
    desk.approval()
    desk.hear(answer)
    assert desk.got("answer") == ["cancelled"]


def test_a_dangerous_command_needs_the_word_whatever_its_title(desk):
    desk.hear("ask the agent to run rm -rf build")  # which it only asks about
    shown = desk.approval()
    desk.bench.toolbox.announced(desk.bench.announcement())
    desk.bench.answer_aloud("yes")
    assert desk.bench.toolbox.approvals.is_waiting
    desk.bench.answer_aloud(shown.phrase)
    assert desk.got("answer") == ["allow_once"]


def test_with_commands_off_one_is_refused_unasked(open_desk):
    desk = open_desk(cmd_mode="off")
    desk.hear("ask the agent to run touch a")
    assert desk.got("answer") == ["reject_once"] and not desk.seen(Approval)
    assert "switched off" in desk.seen(Notice)[0].text


def test_several_at_once_come_in_turn_and_behind_one_of_hers(desk):
    hers = desk.bench.begin("run_command", command="touch hers")
    desk.approval()
    desk.bench.toolbox.agents._ask({"words": "three"}, "en")
    desk.got("asked_at", 3)
    with pytest.raises(SoniaError, match="only be approved once"):
        desk.bench.toolbox.approvals.decide(True, None, always=True)
    for number, answer in enumerate(["yes", "no", "yes", "no"], 1):
        desk.approval(number)
        desk.hear(answer)
    commands = [each.arguments["command"] for each in desk.seen(Approval)]
    assert hers.result().ok and commands == ["touch hers", "touch a", "touch b", "touch c"]
    assert desk.got("answer", 3) == ["reject_once", "allow_once", "reject_once"]


def test_other_talk_puts_it_off_and_the_third_time_rejects_it(desk):
    desk.hear("ask the agent to fix it")
    for number in (1, 2, 3):
        desk.approval(number)
        assert "5 minutes" in desk.hear("set a timer for five minutes")
    assert desk.got("answer") == ["reject_once"]


def test_one_may_come_while_the_agent_rests(desk):
    desk.hear("ask the agent to later")
    assert desk.ended() == "done" and desk.approval().arguments["command"] == "touch late"
    desk.hear("no")
    assert desk.got("answer") == ["reject_once"]


@pytest.mark.parametrize("ending", ["words", "cancel", "forget", "close"])
def test_no_ending_leaves_one_hanging(desk, ending):
    desk.hear("ask the agent to three")
    desk.approval()
    desk.got("asked_at", 3)
    toolbox = desk.bench.toolbox
    endings = {"words": lambda: desk.hear("stop the agent"), "cancel": lambda: toolbox.cancel("g1")}
    (endings.get(ending) or getattr(toolbox, ending))()
    assert set(desk.got("answer", 3)) == {"cancelled"}
    assert not toolbox.approvals.is_waiting and not desk.reports()


def test_she_says_so_when_it_acts_without_asking(desk):
    desk.hear("ask the agent to barge")
    desk.ended()
    assert desk.reports()[0] == "The agent acted without asking. It went ahead to edit calc.py."
