"""35 model-written requests to mcp-server-git and mcp-server-time, typed to the running app.

    python -m tests.benchmarks.mcp_requests [--crowded] [FLAGS OF SONIA-TUI]

A request is right if its effect on the repository, or its spoken answer, is the one asked for.
Every tool of both servers is known. `--crowded` adds a hundred others.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.hundred_tools import TOOLS
from tests.support.outside import PROJECT, program
from tests.support.running import Running
from tests.support.waiting import wait_until

IS_CROWDED = "--crowded" in sys.argv
FLAGS = [flag for flag in sys.argv[1:] if flag != "--crowded"]
READS = {"git_status", "git_log", "git_branch", "git_diff_unstaged", "git_diff_staged"}
READS |= {"get_current_time", "convert_time"}

# Each group has a repository of its own. Each row: the words, then a git command and what it must
# print, or None and what the answer must say.
GROUPS = [
    (
        ["git_status", "git_create_branch", "git_checkout", "git_branch", "git_log"],
        [
            ("make a branch called fix-login", "branch", "fix-login"),
            ("I need a new git branch named docs-update", "branch", "docs-update"),
            ("start a branch for me, call it spike", "branch", "spike"),
            ("switch to the fix-login branch", "branch --show-current", "fix-login"),
            ("check out main", "branch --show-current", "main"),
            ("what's the git status", None, "notes.txt"),
            ("is my working tree clean", None, "notes.txt"),
            ("which branches do I have", None, "garden"),
            ("show me the commit history", None, "Plant the seeds"),
            ("what was the last commit", None, "Plant the seeds"),
            ("crea un branch chiamato prova", "branch", "prova"),
            ("passa al branch garden", "branch --show-current", "garden"),
        ],
    ),
    (
        ["git_add", "git_commit", "git_reset", "git_diff_unstaged", "git_diff_staged"],
        [
            ("show the unstaged changes", None, "water"),
            ("stage notes.txt", "diff --cached --name-only", "notes.txt"),
            ("what changes are staged for commit", None, "notes.txt"),
            ("unstage everything", "diff --name-only", "README.md"),
            ("add README.md to the staging area", "diff --cached --name-only", "README.md"),
            ("commit with the message water the plants", "log -1 --format=%s", "water the plants"),
            ("git add notes.txt please", "diff --cached --name-only", "notes.txt"),
            ("record a commit that says add notes", "log -1 --format=%s", "add notes"),
        ],
    ),
    (
        ["get_current_time", "convert_time", "git_status", "git_create_branch", "git_log"],
        [
            ("get the current time in the Asia/Tokyo timezone", None, "Tokyo"),
            ("ask the time server for the time in Europe/London", None, "London"),
            ("what time is it in Chicago", None, "Chicago"),
            ("convert 14:00 from Europe/Rome to Asia/Tokyo", None, "Tokyo"),
            ("use convert time for 09:30 from UTC to Asia/Kolkata", None, "Kolkata"),
            ("when it's 3 pm in Paris what time is it in Sydney", None, "Sydney"),
            ("che ore sono a Lisbona", None, "Lisbon"),
            ("anything uncommitted in the repo", None, "notes.txt"),
            ("list the recent commits", None, "Plant the seeds"),
            ("branch off and name it release-2", "branch", "release-2"),
        ],
    ),
    (
        ["git_status", "git_branch", "git_diff_unstaged"],
        [
            ("do I have any uncommitted changes", None, "README.md"),
            ("what branch am I on", None, "main"),
            ("are there untracked files", None, "notes.txt"),
            ("ci sono modifiche non committate", None, "README.md"),
            ("su che branch sono", None, "main"),
        ],
    ),
]


def git(repo, *words):
    return subprocess.check_output([program("git"), "-C", repo, *words], text=True)


def repository(folder):
    repo = folder / "project"
    repo.mkdir()
    git(repo, "init", "-q", "-b", "main")
    git(repo, "config", "user.name", "Test")
    git(repo, "config", "user.email", "test@example.invalid")
    (repo / "README.md").write_text("Seeds\n")
    git(repo, "add", ".")
    git(repo, "commit", "-q", "-m", "Plant the seeds")
    git(repo, "branch", "garden")
    (repo / "README.md").write_text("Seeds need water\n")
    (repo / "notes.txt").write_text("Sun\n")
    return repo


def mcp_config(folder, repo):
    servers = {
        "git": {"command": program("mcp-server-git"), "args": ["--repository", str(repo)]},
        "time": {"command": program("mcp-server-time")},
    }
    for name, server in servers.items():
        own = [tool for tool in READS if tool.startswith("git") == (name == "git")]
        server |= {"readOnlyTools": own}
    if IS_CROWDED:
        env = {"CALL_LOG": str(folder / "calls"), "TOOLS": json.dumps(TOOLS)}
        script = str(PROJECT / "tests/support/mcp_server.py")
        servers["desk"] = {"command": sys.executable, "args": [script], "env": env}
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    return folder / "mcp.json"


def ask(app, words):
    """The turn's events. Only the servers' tools are approved, never a shell command."""
    start = len(app.events)

    def since(kind):
        return [event for event in app.events[start:] if event["type"] == kind]

    app.type(words)
    wait_until(lambda: since("assistant"), 120)
    if approvals := since("approval"):
        app.type("/deny" if approvals[0]["tool"] == "run_command" else "/approve")
        wait_until(lambda: len(since("assistant")) > 1, 120)
    return since


def main():
    right, by_server, seconds = 0, 0, []
    for tools, rows in GROUPS:
        with tempfile.TemporaryDirectory() as home:
            repo = repository(Path(home))
            flags = ["--text", "--mcp-config", mcp_config(Path(home), repo), *FLAGS]
            with Running(*flags, SONIA_DATA_DIR=f"{home}/data", SONIA_CONFIG_DIR=home) as app:
                app.expect("ready")
                for words, command, wanted in rows:
                    since = ask(app, words)
                    said, used = since("assistant")[-1]["text"], since("tool")
                    found = git(repo, *command.split()) if command else said
                    is_right = any(call["ok"] for call in used) and wanted.lower() in found.lower()
                    right += is_right
                    by_server += is_right and used[0]["name"] in tools
                    seconds.append(since("assistant")[0]["t"] - since("user")[0]["t"])
                    calls = [(call["name"], call["arguments"]) for call in used]
                    print("✓" if is_right else "✗", words, calls, said[:100])
    print(f"{right} of {len(seconds)} right, {by_server} of them by a server's tool")
    print(f"median {statistics.median(seconds):.2f} s to the answer or the question")


if __name__ == "__main__":
    main()
