import json
import re
from pathlib import Path

import pytest

from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.tools.mcp.config import read_config
from tests.support.outside import PROJECT


def documented():
    return re.findall(r"```json\n(.*?)```", (PROJECT / "docs/mcp.md").read_text(), re.DOTALL)


def servers(**entries):
    return json.dumps({"mcpServers": entries})


def one(**fields):
    return servers(a={"command": "x", **fields})


@pytest.fixture
def read(tmp_path):
    def read(content, only=""):
        path = tmp_path / "mcp.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_config(path, only)

    return read


def test_the_documented_examples_load(read):
    (time, git), (reminders,) = map(read, documented())
    assert time.read_only == time.enabled == ("get_current_time", "convert_time")
    assert git.argv[-1] == str(Path.home() / "notes")
    assert "mcp-server-apple-events@1.4.0" in reminders.argv


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(read, encoding):
    clean = documented()[0]
    assert read(f"\n{clean}\n".replace("\n", "\r\n").encode(encoding)) == read(clean)


def test_what_other_clients_write_is_understood(read, tmp_path):
    entry = {"command": "x", "type": "stdio", "autoApprove": [], "cwd": ".", "env": None}
    (server,) = read(servers(a={**entry, "args": ["--port", 80]}, b={"disabled": True}))
    assert (server.argv, server.folder) == (("x", "--port", "80"), tmp_path)


def test_picking_a_server_passes_over_the_others(read):
    content = servers(web={"url": "https://example.invalid"}, a={"command": "x"})
    assert [server.name for server in read(content, "a")] == ["a"]
    with pytest.raises(UsageError, match="one of: web, a"):
        read(content, "b")


ERRORS = {
    "line 1, column 1": "",
    "line 2.*no comments": '{\n// mine\n"mcpServers": {}}',
    "not UTF-8": '{"è": 1}'.encode("latin-1"),
    "mcpServers": '{"servers": {"a": {"command": "x"}}}',
    "no server to start": "[]",
    '"a" appears twice': '{"mcpServers": {"a": {}, "a": {}}}',
    "not URLs": servers(a={"url": "https://example.invalid"}),
    'Did you mean "enabledTools"': one(enabled_tools=["x"]),
    'Did you mean "readOnlyTools"': one(readonlyTools=["x"]),
    r'"args": \[': one(args="--verbose"),
    r'"env": \{': one(env={"A": {"B": 1}}),
    "is not a folder": one(workingDirectory="nowhere"),
    "only one is apple-reminders-eventkit": one(adapter="reminders"),
    "6 tools are enabled": servers(
        a={"command": "x", "enabledTools": list("abc")},
        b={"command": "x", "enabledTools": list("def")},
    ),
    "two servers enable a tool named t": servers(
        **{name: {"command": "x", "enabledTools": ["t"]} for name in "ab"}
    ),
    "larger than 1000 kB": " " * limits.CONFIG_FILE_BYTES + one(),
    "more than 32 levels": "[" * 33 + "]" * 33,
    "levels deep": "[" * 500_000,
}


@pytest.mark.parametrize("message", ERRORS)
def test_a_wrong_file_gets_its_path_and_the_cause(read, message):
    with pytest.raises(UsageError, match=rf"mcp\.json: .*{message}"):
        read(ERRORS[message])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"gone\.json: cannot be read \(No such file"):
        read_config(tmp_path / "gone.json")
