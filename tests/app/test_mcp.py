"""The app and its `mcp` command over a file with good and bad servers."""

import json
import re
import sys

import pytest

from tests.support.chat_server import Reply
from tests.support.hundred_tools import TOOLS
from tests.support.outside import PROJECT
from tests.support.running import Running, events_of, sonia


@pytest.fixture
def config(tmp_path):
    def write(*flags, **others):
        own = {
            "command": sys.executable,
            "args": [str(PROJECT / "tests/support/mcp_server.py"), *flags],
            "env": {"CALL_LOG": str(tmp_path / "calls"), "TOOLS": json.dumps(TOOLS)},
            "readOnlyTools": ["list_invoices"],
        }
        (tmp_path / "mcp.json").write_text(json.dumps({"servers": {"desk": own, **others}}))
        return "--mcp-config", tmp_path / "mcp.json"

    return write


def test_the_first_turn_is_told_of_the_tools_that_fit_it(server, config):
    server.script(Reply(calls=[("list_invoices", {})]), "You have none.")
    flags = config(gone={"command": "no-such-program"})
    result = sonia("--text", "--json", *flags, stdin="which invoices are there\n")
    assert result.returncode == 0 and events_of(result, "tool")[0]["ok"]
    noted = re.findall(r"^- (\w+)\(", server.requests[-1]["messages"][1]["content"], re.M)
    assert len(noted) <= 5 and noted[0] == "list_invoices"
    assert "gone did not start" in events_of(result, "notice")[0]["text"]


def test_a_server_that_never_answers_holds_up_neither_ready_nor_a_timer(server, config):
    with Running("--text", *config("--mute", "--stubborn")) as app:
        app.type("set a timer for a minute")
        app.expect("task")
        assert [event["servers"][0]["state"] for event in app.all("servers")] == ["starting"]


def test_list_and_check_tell_each_server_s_state_and_tools(config):
    flags = config(gone={"command": "no-such-program"}, old={"command": "x", "disabled": True})
    listed, checked = sonia("mcp", "list", *flags), sonia("mcp", "check", *flags)
    assert (listed.returncode, checked.returncode) == (0, 1)
    for words in (
        "desk: ready, tools: 100",
        "list_invoices*",
        "✗ gone",
        "install it",
        "old: off",
    ):
        assert words in listed.stdout and words in checked.stdout
    assert "List every invoice" in listed.stdout
    assert sonia("mcp", "check", *flags, "--mcp-server", "desk").returncode == 0
    assert sonia("mcp", "check").returncode == 2
