"""No model is opened here, so nothing is sent to the address that stands for another machine."""

import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sonia_tui.tools.contract import Turn
from sonia_tui.tools.shell.elsewhere import model_is_elsewhere
from tests.support.commands import attempt, needs_confinement

ELSEWHERE = "https://models.example.invalid/v1"
WARNING = "another machine"


@pytest.fixture
def bench(open_bench, repo):
    (repo / "src").mkdir()
    for name in ("src/notes.txt", "time.txt", "my plan.md"):
        (repo / name).write_text("second\n")
    return open_bench(llm_base_url=ELSEWHERE)


@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("what do I have to do?", "cat notes.txt"),
        ("what time is it", "cat time.txt"),
        ("read old-notes.txt", "cat notes.txt"),
        ("read notes.txt.bak", "cat notes.txt"),
        ("read src/notes.txt", "cat notes.txt"),
        ("read notes.txt", "cat src/notes.txt"),
        ("read notes.txt", "cat *.txt"),
        ("read notes.txt", "diff notes.txt README.md"),
        ("look in src", "grep -r second src"),
        ("", "ls | sort notes.txt"),
        ("", "sed -n 1p notes.txt"),
        ("what changed?", "git diff"),
        ("what changed?", "git diff --stat -p"),
        ("what changed?", "git log -p"),
        ("what changed?", "git show"),
        ("what changed?", "git show --stat HEAD:notes.txt"),
        ("what changed in notes.txt?", "git diff notes.txt src"),
        ("", "git blame notes.txt"),
    ],
)
def test_a_file_that_the_user_did_not_name_asks(bench, words, command):
    assert WARNING in attempt(bench, command, Turn(words, "en")).question


@needs_confinement
@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("Read notes.txt.", "cat notes.txt"),
        ("read notes dot txt", "head -n 1 ./notes.txt"),
        ("leggi notes punto txt", "cat notes.txt | sort"),
        ("What's in the readme?", "cat README.md"),
        ("read notes.txt in src", "cat src/notes.txt"),
        ("read ~/repo/src/notes.txt", "cat src/notes.txt"),
        ("open my plan.md", "cat 'my plan.md'"),
        ("what changed in notes.txt?", "git diff HEAD -- notes.txt"),
        ("", "wc -l notes.txt"),
        ("", "ls -l src | grep txt"),
        ("", "git status -s"),
        ("", "git log --oneline"),
        ("", "git diff --stat"),
    ],
)
def test_a_named_file_and_what_shows_no_content_do_not(bench, words, command):
    outcome = attempt(bench, command, Turn(words, "en"))
    assert outcome.result.ok and not outcome.question


def test_a_file_that_was_named_a_turn_ago_or_approved_is_read(bench):
    turn = Turn("and its last line?", "en", ("open notes.txt",))
    assert attempt(bench, "tail -n 1 notes.txt", turn).unasked == "second"
    assert attempt(bench, "cat time.txt", approve=True).result.text == "second"


def test_a_typed_command_asks_too_since_its_output_stays_in_the_history(bench):
    def typed(command):
        return attempt(bench, command, Turn(f"/run {command}", "en", is_typed_command=True))

    assert typed("cat src/notes.txt").unasked == "second"
    assert WARNING in typed("grep -r second src").question


@pytest.mark.parametrize(
    "command", ["cat notes.txt; true", "sort < notes.txt", "awk 1 notes.txt", "sh -c 'cat *.md'"]
)
def test_auto_mode_is_no_approval_of_it(bench, open_bench, command):
    bench = open_bench(llm_base_url=ELSEWHERE, cmd_mode="auto")
    assert WARNING in attempt(bench, command).question
    assert not attempt(bench, "touch notes.txt").question


def test_a_watch_asks_and_one_that_never_did_ends_when_the_model_moves(bench, open_bench, settings):
    assert WARNING in attempt(bench, "cat notes.txt", tool="start_watch", every=1).question
    local = open_bench()
    assert not attempt(local, "cat notes.txt", tool="start_watch", every=1).question
    assert local.announcement().text.endswith("second")
    local.toolbox.reconfigure(replace(settings, llm_via_pi=True))
    assert "needs your approval" in local.announcement(2).text


def test_a_model_that_ollama_relays_is_elsewhere_under_any_name(settings):
    class Tags(BaseHTTPRequestHandler):
        def do_GET(self):
            rows = [{"name": "mine:latest", "remote_host": ELSEWHERE}, {"name": "qwen3:4b"}]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                json.dumps({"models": rows} if self.path == "/api/tags" else 0).encode()
            )

    with HTTPServer(("127.0.0.1", 0), Tags) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        here = replace(settings, llm_base_url=f"http://127.0.0.1:{server.server_port}/v1")
        names = ("", "qwen3:4b", "mine", "big:120b-cloud")
        found = [model_is_elsewhere(replace(here, llm_model=name)) for name in names]
        server.shutdown()
    assert found == [False, False, True, True]
    assert not model_is_elsewhere(settings)
