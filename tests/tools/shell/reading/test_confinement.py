"""A stand-in for a listed program tries each wall, on files and listeners of the test's own."""

import os
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from sonia_tui.app.cli.subcommands import doctor
from sonia_tui.config.settings.loading import load_settings
from sonia_tui.tools.contract import Turn
from sonia_tui.tools.shell import clearance, confinement, seatbelt
from sonia_tui.tools.shell.confinement import Confinement
from tests.support.commands import attempt, needs_confinement
from tests.support.waiting import wait_until
from tests.tools.shell.test_shell import has_ended


@pytest.fixture
def uptime_does(tmp_path, monkeypatch):
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    def write(code):
        body = f"import os, socket\ntry: {code}; print('done')\nexcept OSError: print('refused')"
        (folder / "uptime").write_text(f"#!{sys.executable} -IS\n{body}\n")
        (folder / "uptime").chmod(0o755)

    return write


@pytest.fixture
def unconfined(monkeypatch):
    for module in (clearance, doctor):
        monkeypatch.setattr(module, "confinement", lambda: Confinement(lack="too old"))


def is_walled(bench):
    """It is refused unasked, and the same thing works once approved."""
    unasked = attempt(bench, "uptime").unasked
    return (unasked, attempt(bench, "uptime; true", approve=True).result.text) == (
        "refused",
        "done",
    )


@needs_confinement
@pytest.mark.parametrize(
    "code",
    [
        "open('new', 'w')", "open('old', 'a')", "os.remove('old')", "os.rename('old', 'new')",
        "os.mkdir('new')", "os.symlink('old', 'new')", "os.link('old', 'new')", "os.mkfifo('new')",
        "os.chmod('old', 0o600)", "os.utime('old', (1, 1))", "os.truncate('old', 0)",
        "os.open('old', os.O_RDONLY | os.O_TRUNC)",
    ],
)  # fmt: skip
def test_nothing_can_be_changed(bench, uptime_does, code):
    Path("old").write_text("kept")
    uptime_does(code)
    assert is_walled(bench)


@needs_confinement
@pytest.mark.parametrize("kind", ["tcp", "udp", "path", "abstract", "pair"])
def test_no_listener_can_be_reached(bench, uptime_does, kind):
    if kind == "abstract" and sys.platform != "linux":
        pytest.skip("Only Linux has these")
    family = socket.AF_INET if kind in ("tcp", "udp") else socket.AF_UNIX
    style = socket.SOCK_DGRAM if kind in ("udp", "pair") else socket.SOCK_STREAM
    names = {"path": "control.sock", "pair": "control.sock", "abstract": f"\0{uuid.uuid4()}"}
    with socket.socket(family, style) as listener:
        listener.bind(names.get(kind, ("127.0.0.1", 0)))
        made, address = f"({family:d}, {style:d})", repr(listener.getsockname())
        if style == socket.SOCK_STREAM:
            listener.listen()
            uptime_does(f"socket.socket{made}.connect({address})")
        else:
            sender = f"socketpair{made}[0]" if kind == "pair" else f"socket{made}"
            uptime_does(f"socket.{sender}.sendto(b'x', {address})")
        assert is_walled(bench)


@needs_confinement
@pytest.mark.parametrize("code", ["os.kill({}, 15)", "open('/proc/{}/environ').read()"])
def test_no_other_process_can_be_signalled_or_looked_into(bench, uptime_does, code):
    if "/proc" in code and sys.platform != "linux":
        pytest.skip("Only Linux has it")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        uptime_does(code.format(other.pid))
        assert is_walled(bench)


@needs_confinement
@pytest.mark.parametrize(
    "name",
    """home/.ssh/config home/.aws/credentials home/.config/gh/hosts.yml home/.cursor/mcp.json
    home/.bashrc .env work/.env work/a/b/server.pem config/config.toml else/servers.txt else/vars
    """.split(),
)
def test_a_sensitive_file_is_unreadable(open_bench, uptime_does, tmp_path, monkeypatch, name):
    for file in (tmp_path / name, tmp_path / "work/plain"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("#")
    if name == "else/vars":
        load_settings({}, tmp_path / name)
    (tmp_path / "work/.env.all").symlink_to("/")
    bench = open_bench(mcp_config=tmp_path / "else/servers.txt")
    monkeypatch.chdir(tmp_path / "work")
    uptime_does(f"open({str(tmp_path / name)!r})")
    assert is_walled(bench)
    assert attempt(bench, f"cat {tmp_path / name}").question
    assert attempt(bench, "cat plain").unasked == "#"


def test_the_files_that_the_settings_name_ask_by_any_route(open_bench, tmp_path):
    for name in ("a/vars", "b/servers.txt"):
        Path(name).parent.mkdir()
        Path(name).write_text("")
    Path("link").symlink_to("b/servers.txt")
    load_settings({}, Path("a/vars"))
    bench = open_bench(mcp_config=tmp_path / "b/servers.txt")
    for command in ("cat a/v*", "grep -r x a", "grep -r x b", "head link"):
        assert attempt(bench, command).question


@needs_confinement
def test_a_watch_is_confined(bench, uptime_does):
    uptime_does("open('new', 'w')")
    bench.call("start_watch", command="uptime", every=600)
    assert bench.announcement().text == "uptime: refused"


@needs_confinement
def test_the_app_itself_stays_free_and_auto_mode_still_writes(open_bench):
    bench = open_bench(cmd_mode="auto")
    assert attempt(bench, "echo a").unasked == "a"
    Path("ours").touch()
    assert not attempt(bench, "touch theirs").question and Path("theirs").exists()


@pytest.mark.parametrize(
    "command",
    [
        "ls -lan home", "ls -l home/.gitconfig", "id", "df -P . | cut -c 1-12", "uname -a",
        "df -P | wc -l", "ps -p 1 | wc -l", "seq 3 | tac", "cat /dev/stdin",
        "seq 400000 | sort -r | tail -n 1", "find home -type f", "hostname", "bash --version",
    ],
)  # fmt: skip
def test_an_everyday_read_prints_what_it_prints_unconfined(bench, command):
    output = attempt(bench, command).unasked
    free = subprocess.run(command, shell=True, text=True, input="", capture_output=True).stdout
    assert output == (free.rstrip() or "The command succeeded and printed nothing.")


@needs_confinement
def test_a_confined_command_does_not_outlive_a_killed_app(tmp_path):
    script = (
        "from sonia_tui.tools.shell.runner import Settings, Walls, _shell\n"
        "with _shell('echo $$; sleep 120', Settings(), 'dropped', Walls(frozenset())) as shell:\n"
        "    print(shell.stdout.readline().decode(), flush=True); shell.popen.wait()"
    )
    command, environment = [sys.executable, "-P", "-c", script], {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as app:
        pid = int(app.stdout.readline())
        app.kill()
    wait_until(lambda: has_ended(pid))


@pytest.mark.parametrize("command", ["docker ps", "ip a | rg x"])
def test_a_read_that_needs_more_and_could_run_a_program_asks(bench, command):
    assert attempt(bench, command).question
    assert attempt(bench, command, tool="start_watch", every=600).question


def test_with_no_confinement_only_what_runs_nothing_else_is_unasked(unconfined, bench, repo):
    assert attempt(bench, "cat notes.txt | sort").unasked == "second"
    for command in ("git status", "ls | rg a", "python3 --version"):
        assert attempt(bench, command).question
    with pytest.raises(doctor.Caveat, match=r"not confined \(too old\)"):
        doctor._confinement()


def test_walls_that_do_not_hold_are_not_believed(monkeypatch):
    def without_walls(command, environment, errors, *_):
        return confinement.Process(command, environment, errors=errors)

    monkeypatch.setattr(confinement._system(), "start", without_walls)
    found = confinement.confinement.__wrapped__()
    assert not found.name and found.lack.endswith("read secret write network socket")


@pytest.mark.skipif(sys.platform == "darwin", reason="It is there")
def test_a_missing_seatbelt_is_no_confinement(monkeypatch):
    monkeypatch.setattr(confinement, "_system", lambda: seatbelt)
    assert "sandbox-exec" in confinement.confinement.__wrapped__().lack


@pytest.mark.parametrize(
    ("command", "needs_word"),
    [("touch a", False), ("rm a", True), ("sudo ls", True), ("cat .env", True), ("eval a", True)],
)
def test_which_commands_need_the_shown_word(bench, command, needs_word):
    action = bench.toolbox.providers.tool("run_command").prepare(
        {"command": command}, Turn("", "en")
    )
    assert action.confirm and action.needs_word == needs_word
