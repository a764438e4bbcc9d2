"""The user's own tools are chosen by their descriptions, with the real embedding."""

import pytest

from sonia_tui.engines.speech.language import language_of
from sonia_tui.tools.contract import Tool, ToolSpec
from sonia_tui.tools.provider import ToolProvider

TOOLS = {
    "light_on": "Turn on a light in a room",
    "light_off": "Turn off a light in a room",
    "send_mail": "Send an email to someone",
    "git_create_branch": "Creates a new branch",
    "git_branch": "List Git branches",
    "git_checkout": "Switches branches",
    "git_reset": "Unstages all staged changes",
    "git_commit": "Records changes to the repository",
}


class Own(ToolProvider):
    def tools(self):
        odd = Tool(ToolSpec("x10", "", {}), None, examples=["feed the fish", "is the tank full"])
        return [odd, *(Tool(ToolSpec(name, text, {}), None) for name, text in TOOLS.items())]


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("switch the hall lamp on", "light_on"),
        ("turn off the hall lights", "light_off"),
        ("spegni la luce in cucina", "light_off"),
        ("email Tom that I'm late", "send_mail"),
        ("make a branch called fix-login", "git_create_branch"),
        ("which branches are there", "git_branch"),
        ("switch to the main branch", "git_checkout"),
        ("Unstage everything", "git_reset"),
        ("Record a commit that says fix the notes", "git_commit"),
        ("record that the boiler was serviced", "note"),
        ("Stash my changes", "command"),
        ("Squash those commits", "command"),
        ("please feed my fish", "x10"),
        ("play some jazz", "unavailable"),
        ("who invented the light bulb", "fact"),
        ("start a countdown of 5 minutes for me", "timer"),
    ],
)
def test_a_request_reaches_the_tool_that_fits_it(sonia, words, wanted):
    sonia.toolbox.providers.add("own", Own, __name__)
    request = sonia.toolbox.understand(words, language_of(words, "en"))
    assert (request.tool.spec.name if request.tool else request.kind) == wanted


@pytest.mark.parametrize(
    "words", ["is the hall light on", "did I send Tom an email", "è accesa la luce?"]
)
def test_a_question_never_picks_a_tool_that_writes(sonia, words):
    sonia.toolbox.providers.add("own", Own, __name__)
    assert sonia.toolbox.understand(words, language_of(words, "en")).tool is None


def test_a_tool_that_is_chosen_for_a_refusal_is_only_a_guess_so_it_asks_first(sonia):
    sonia.toolbox.providers.add("own", Own, __name__)
    assert sonia.toolbox.understand("please feed my fish", "en").sureness > 0.6
    refusal = sonia.toolbox.understand("please don't feed my fish", "en")
    assert not refusal.tool or refusal.sureness < 0.6


def test_a_skill_takes_what_was_unavailable(open_bench, learner, tmp_path):
    (tmp_path / "skills/radio").mkdir(parents=True)
    (tmp_path / "skills/radio/SKILL.md").write_text("Plays music or a radio station.")
    assert open_bench(learner).toolbox.understand("play some jazz", "en").kind == "unavailable"
    toolbox = open_bench(learner, skills_dir=tmp_path / "skills").toolbox
    request = toolbox.understand("play some jazz", "en")
    assert (request.kind, request.skill) == ("tool", "radio")


def test_a_question_is_only_a_guess_for_a_tool_that_does_not_say_that_it_reads(sonia):
    sonia.toolbox.providers.add("own", Own, __name__)
    unknown = sonia.toolbox.understand("is the tank full", "en")
    assert unknown.tool.spec.name == "x10" and unknown.sureness < 0.6
    assert sonia.toolbox.understand("which git branches are there", "en").sureness > 0.6
