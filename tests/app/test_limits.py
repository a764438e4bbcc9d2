"""Input far past each limit, given to a process that has too little memory to take it in."""

import os
import resource
import subprocess
import sys

import pytest

from sonia_tui.config import limits
from tests.support.chat_server import Reply, chunk
from tests.support.running import SONIA, events_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

CAP_BYTES = 600_000_000


def capped(*arguments, stdin=None, text="hello\n", **variables):
    return subprocess.run(
        [*SONIA, "--text", "--json", *map(str, arguments)],
        stdin=stdin, input=None if stdin else text, capture_output=True, text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"} | variables,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES)),
    )  # fmt: skip


def too_big(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.truncate(path, 2 * CAP_BYTES)  # sparse, so it takes no room on the disk
    return path


def complaints(result):
    assert "Traceback" not in result.stderr
    assert "MemoryError" not in result.stdout + result.stderr
    return result.stderr + " ".join(notice["text"] for notice in events_of(result, "notice"))


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("config/config.toml", None),
        ("data/chat.json", None),
        ("keys.env", "--env-file"),
        ("mcp.json", "--mcp-config"),
    ],
)
def test_a_huge_file_is_refused_by_name_and_left_as_it_is(server, tmp_path, name, flag):
    path = too_big(tmp_path / name)
    result = capped(*([flag, path] if flag else []))
    assert result.returncode in (1, 2)
    assert path.name in complaints(result)
    assert path.stat().st_size == 2 * CAP_BYTES


@pytest.mark.parametrize(
    ("name", "start", "flag"),
    [("config/config.toml", "keymap = ", None), ("mcp.json", "", "--mcp-config")],
)
def test_deep_nesting_is_refused(server, tmp_path, name, start, flag):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(start + "[" * 400_000 + "]" * 400_000)
    assert str(limits.CONFIG_NESTING) in complaints(capped(*([flag, path] if flag else [])))


def test_a_huge_skill_is_left_out(server, tmp_path):
    too_big(tmp_path / "skills" / "atlas" / "SKILL.md")
    result = capped(SKILLS_DIR=str(tmp_path / "skills"))
    assert "atlas" in complaints(result)
    assert events_of(result, "assistant")


def test_a_line_with_no_end_is_refused(server, tmp_path):
    with too_big(tmp_path / "typed").open() as typed:
        assert str(limits.TYPED_MESSAGE_CHARACTERS) in complaints(capped(stdin=typed))


def test_a_command_that_prints_too_much_is_cut(server, tmp_path):
    command = f"cat {too_big(tmp_path / 'log')}"
    server.script(Reply(calls=[("run_command", {"command": command, "reason": "asked"})]))
    result = capped()
    assert not complaints(result)
    assert 0 < len(events_of(result, "tool")[0]["result"]) < 2 * limits.TOOL_OUTPUT_CHARACTERS_SHOWN


def test_a_reply_with_no_end_is_ended(server):
    server.script(Reply(raw=iter(lambda: chunk(content="and on " * 100), None)), "Better.")
    result = capped(text="hello\nwho are you\n")
    assert complaints(result)
    assert events_of(result, "assistant")[-1]["text"] == "Better."
