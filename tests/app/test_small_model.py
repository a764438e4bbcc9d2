"""The real small model, the real embedding and a real MCP server, in the running app."""

import pytest

from tests.benchmarks.mcp_requests import ask, git, mcp_config, repository
from tests.support.running import Running

GRANITE = ("--text", "--llm-model", "granite-4.0-350m")


def test_it_makes_a_branch_once_approved_and_says_what_a_read_found(tmp_path):
    repo = repository(tmp_path)
    config = mcp_config(tmp_path, repo)
    with Running(*GRANITE, "--mcp-config", config) as app:
        app.expect("ready")
        app.type("make a branch called fix-login")
        assert app.expect("approval")["arguments"]["branch_name"] == "fix-login"
        assert "fix-login" not in git(repo, "branch")
        app.type("/approve")
        app.expect("assistant", count=2)
        assert "fix-login" in git(repo, "branch")
        assert "notes.txt" in ask(app, "what's the git status")("assistant")[0]["text"]
        assert "branch name?" in ask(app, "create a new branch")("assistant")[0]["text"]
        ask(app, "orchard")
        assert "orchard" in git(repo, "branch")
        assert "nothing" in ask(app, "show the staged changes")("assistant")[0]["text"]
        ask(app, "stage notes.txt")
        assert git(repo, "diff", "--cached", "--name-only") == "notes.txt\n"
        assert ask(app, "commit that")("approval")[0]["arguments"]["message"]
        assert not git(repo, "diff", "--cached")


def test_its_shell_commands_ask_even_in_auto_mode_and_it_is_not_asked_about_doors():
    with Running(*GRANITE, "--cmd-mode", "auto") as app:
        app.expect("ready")
        since = ask(app, "which processes are running")
        assert [approval["tool"] for approval in since("approval")] == ["run_command"]
        since = ask(app, "is the front door locked")
        assert since("assistant")[0]["text"].startswith("I can't control or check")


@pytest.mark.slow
def test_it_follows_a_skill_to_a_command_that_asks(tmp_path):
    (tmp_path / "lamp").mkdir()
    (tmp_path / "lamp/SKILL.md").write_text(
        "---\ndescription: Switch the desk light on or off\n---\nRun `echo on` or `echo off`."
    )
    with Running(*GRANITE, "--skills-dir", tmp_path) as app:
        app.expect("ready")
        since = ask(app, "turn off the light")
        assert [call["name"] for call in since("tool")] == ["read_skill", "run_command"]
        assert since("approval")[0]["arguments"]["command"].startswith("echo")
