import json
import re
from pathlib import Path

import pytest

from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.tools.mcp.config import contents_of
from tests.support.outside import PROJECT


def documented():
    return re.findall(r"```json\n(.*?)```", (PROJECT / "docs/mcp.md").read_text(), re.DOTALL)


def servers(**entries):
    return json.dumps({"mcpServers": entries})


def one(**fields):
    return servers(a={"command": "x", **fields})


def read_config(path, only=""):
    """The servers to start. Any problem that would be a warning is raised."""
    contents = contents_of(path, only)
    if problems := [*contents.wrong.values(), *contents.slips]:
        raise UsageError(problems[0])
    return contents.servers


@pytest.fixture
def read(tmp_path):
    def read(content, only=""):
        path = tmp_path / "mcp.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_config(path, only)

    return read


def test_the_documented_examples_load(read):
    (time, git, docs), (reminders,) = map(read, documented())
    assert time.read_only == time.enabled == ("get_current_time", "convert_time")
    assert git.argv[-1] == str(Path.home() / "notes")
    assert docs.headers == {"Authorization": "Bearer none"}
    assert "mcp-server-apple-events@1.4.0" in reminders.argv


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(read, encoding):
    clean = documented()[0]
    assert read(f"\n{clean}\n".replace("\n", "\r\n").encode(encoding)) == read(clean)


def test_what_other_clients_write_is_understood(read, tmp_path):
    entry = {"command": "x", "type": "stdio", "autoApprove": [], "cwd": ".", "env": None}
    (server,) = read(servers(a={**entry, "args": ["--port", 80]}, b={"disabled": True}))
    assert (server.argv, server.folder) == (("x", "--port", "80"), tmp_path)


VS_CODE = r"""{
  // Comments and last commas are VS Code's habit.
  "inputs": [{"id": "api-key", "password": true}, {"id": "level", "default": "low"},],
  "servers": {
    "files": {
      "type": "stdio", /* "command": "old", */
      "command": "${userHome}${/}serve",
      "args": ["${workspaceFolder}/src", "${input:level}", "a // b /* c */ \\", "[1,]",],
      "envFile": "${workspaceFolder}/.env",
      "env": {"KEY": "${input:api-key}", "BOTH": "${STORED}-${env:API_KEY}", "GONE": null},
      "dev": {"watch": "*.py"},
    },
  },
}"""


def test_the_file_of_a_vs_code_project_is_read_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setenv("API_KEY", "k1")
    (tmp_path / ".vscode").mkdir()
    (tmp_path / ".vscode/mcp.json").write_text(VS_CODE)
    (tmp_path / ".env").write_text("STORED=s1")
    (server,) = read_config(tmp_path / ".vscode/mcp.json")
    arguments = (f"{tmp_path}/src", "low", "a // b /* c */ \\", "[1,]")
    assert (server.argv, server.folder) == ((f"{Path.home()}/serve", *arguments), tmp_path)
    assert server.env == {"STORED": "s1", "KEY": "k1", "BOTH": "s1-k1"}


def test_claude_code_s_file_gives_its_own_servers_and_this_project_s(read, monkeypatch):
    monkeypatch.setenv("TOKEN", "t0")
    monkeypatch.setenv("EMPTY", "")
    headers = {"Authorization": "Bearer ${TOKEN}", "X": "${EMPTY:-x}${TOKEN:-y}$TOKEN"}
    web = {"type": "http", "url": "${NOT_SET:-https://example.invalid}/mcp", "headers": headers}
    projects = {
        str(Path.cwd()): {"mcpServers": {"here": {"command": "x"}}, "history": ["x" * 2_000_000]},
        "/elsewhere": {"mcpServers": {"there": {"command": "x"}}},
    }
    web, here = read(json.dumps({"mcpServers": {"web": web}, "projects": projects}))
    assert (web.url, web.transport, here.name) == ("https://example.invalid/mcp", "http", "here")
    assert web.headers == {"Authorization": "Bearer t0", "X": "xt0$TOKEN"}


def test_picking_a_server_passes_over_the_others(read):
    content = servers(web={"url": "https://example.invalid"}, a={"command": "x"})
    assert [server.name for server in read(content, "a")] == ["a"]
    with pytest.raises(UsageError, match="one of: web, a"):
        read(content, "b")


ERRORS = {
    "line 1, column 1": "",
    "line 4, column 3": '{/* a\nb */\n"mcpServers": {} // mine\n  "x": 1}',
    "not UTF-8": '{"è": 1}'.encode("latin-1"),
    "mcpServers": '{"tools": {"a": {"command": "x"}}}',
    "no server to start": "[]",
    '"a" appears twice': '{"mcpServers": {"a": {}, "a": {}}}',
    'neither a "command" nor a "url".*Did you mean "command"': servers(a={"comand": "x"}),
    "must start with http": servers(a={"url": "example.invalid/mcp"}),
    'header "A"': servers(a={"url": "http://example.invalid", "headers": {"A": "b\r\nC: d"}}),
    r"uses \$\{env:NOT_SET\}, and the variable NOT_SET is not set": one(args=["${env:NOT_SET}"]),
    "variable MY_KEY is not set": one(env={"KEY": "${input:my-key}"}),
    'Did you mean "enabledTools"': one(enabled_tools=["x"]),
    'Did you mean "readOnlyTools"': one(readonlyTools=["x"]),
    r'"args": \[': one(args="--verbose"),
    r'"env": \{': one(env={"A": {"B": 1}}),
    "only one is apple-reminders-eventkit": one(adapter="reminders"),
    "more than 100 servers": servers(**{f"s{n}": {} for n in range(101)}),
    "larger than 16 MB": " " * limits.MCP_FILE_BYTES + one(),
    "not valid JSON": '"' + '\\"' * 100_000 + "\n" + ", " * 100_000 + "/* " * 100_000,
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
