import json
import re
import subprocess

import pytest

from sonia_tui.app.session.typed import read_line
from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.config.languages import words_in
from sonia_tui.engines import commands
from tests.support.chat_server import Reply
from tests.support.outside import program
from tests.support.running import SONIA, Running, events_of, sonia

HOSTILE = "a\x1b]52;c;ZXZpbA==\x07b\x1b]8;;http://x\x1b\\c\x9b2Jd\u202ee\x7f[/INST]"


def test_piped_lines_are_answered_one_by_one(server):
    server.script("One.", "Two.")
    result = sonia("--text", "--json", stdin="\ufefffirst\r\n\r\nsecond")
    lines = [(e["type"], e["text"]) for e in events_of(result) if "checkpoint" in e]
    assert lines == [
        ("user", "first"), ("assistant", "One."), ("user", "second"), ("assistant", "Two.")
    ]  # fmt: skip
    assert events_of(result)[-1] | {"type": "summary", "turns": 2} == events_of(result)[-1]
    assert all(isinstance(event["t"], float) for event in events_of(result))
    assert (result.returncode, result.stderr) == (0, "")


def test_the_next_line_is_read_when_an_approval_waits(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    touch = Reply(calls=[("run_command", {"command": "touch made", "reason": "asked"})])
    server.script(touch, touch, "Done.")
    result = sonia("--text", "--json", stdin="make it\n/deny\nmake it\n/approve\n")
    assert [e["outcome"] for e in events_of(result, "approval_closed")] == ["denied", "approved"]
    assert [e["ok"] for e in events_of(result, "tool")] == [False, True]
    assert events_of(result, "assistant")[-1]["text"] == "Done."
    assert (tmp_path / "made").exists()


def test_the_real_time_server_is_read_at_once_and_its_result_reaches_the_model(server, tmp_path):
    tools = ["convert_time"]
    served = {"command": program("mcp-server-time"), "enabledTools": tools, "readOnlyTools": tools}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"time": served}}))
    noon = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    server.script(Reply(calls=[("convert_time", noon)]), "Nine in the evening.")
    flags = ["--mcp-config", tmp_path / "mcp.json"]
    result = sonia("--text", "--json", *flags, stdin="What is noon UTC in Tokyo?\n")
    assert not events_of(result, "approval")
    assert "T21:00:00+09:00" in server.requests[-1]["messages"][-1]["content"]
    assert events_of(result, "assistant")[-1]["text"] == "Nine in the evening."


def test_a_conversation_goes_on_after_a_restart_and_can_be_rewound(server, tmp_path):
    sonia("--text", stdin="one\ntwo\n")
    result = sonia("--text", "--json", stdin="/rewind 99\n/rewind 1\nthree\n")
    assert len(events_of(result, "transcript")[0]["lines"]) == 4
    assert "99" in events_of(result, "notice")[0]["text"]
    assert server.requests[-1]["messages"][-1]["content"].split() == ["one", "three"]
    stored = json.loads((tmp_path / "data" / "chat.json").read_text())
    assert [entry["id"] for entry in stored["entries"]] == [1, 5, 6]


def test_without_persistence_nothing_is_written(server, tmp_path):
    sonia("--text", "--no-persist", stdin="hello\nset a timer for 5 minutes\n")
    assert len(server.requests) == 1
    assert not (tmp_path / "data").exists()


def test_a_second_instance_is_told_who_has_the_folder(server):
    with Running("--text") as first:
        first.expect("ready")
        second = sonia("--text", stdin="hello\n")
    assert second.returncode == 1
    assert str(first.process.pid) in second.stdout


@pytest.mark.parametrize("front_end", ["--plain", "--json", "--transcript"])
def test_escapes_from_the_model_stay_text(server, front_end):
    server.script(Reply([HOSTILE]))
    result = sonia("--text", front_end, stdin="hello\n")
    assert "[/INST]" in result.stdout, result.stderr
    assert result.stdout.replace("\n", "").isprintable()


def test_the_key_reaches_no_event(server):
    server.script("Your key is sk-0123456789.")
    result = sonia("--text", "--json", stdin="hello\n", LLM_API_KEY="sk-0123456789")
    assert "sk-0123456789" not in result.stdout
    assert events_of(result, "assistant")[0]["text"] == "Your key is [key]."


def test_a_failed_reply_fails_the_run_but_typing_goes_on(server):
    server.script(Reply("broken", status=401), "Better.")
    result = sonia("--text", "--json", stdin="hello\n/retry\n")
    assert [event["text"] for event in events_of(result, "assistant")] == ["Better."]
    assert (result.returncode, result.stderr) == (1, "")


def test_an_overlong_line_is_refused_and_the_next_is_read(server):
    result = sonia("--text", "--json", stdin="x" * 5_000_000 + "\nhello\n")
    assert str(limits.TYPED_MESSAGE_CHARACTERS) in events_of(result, "notice")[0]["text"]
    assert [event["text"] for event in events_of(result, "user")] == ["hello"]


def test_with_no_sound_it_says_why_and_chats_by_typing(server):
    result = sonia(stdin="ciao\n", LOCALE="it")
    assert "Attenzione" in result.stdout
    assert "In ascolto" in result.stdout
    assert "Sonia: Okay." in result.stdout


def test_it_ends_quietly_when_its_reader_leaves(server):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*SONIA, "--text", "--json"], **pipes) as process:
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


@pytest.mark.parametrize(
    "arguments", [["--engine", "nope"], ["--output", "a.wav"], ["--speed", "fast"], ["--nope"]]
)
def test_bad_usage_exits_with_2(arguments):
    result = sonia("--text", *arguments)
    assert result.returncode == 2
    assert "Traceback" not in result.stderr


def test_typed_commands_ignore_case_and_paths_are_messages():
    assert read_line(" /Rewind #3 ") == commands.Rewind(3)
    assert read_line("/etc/hosts is what?") == commands.Say("/etc/hosts is what?")
    for wrong in ("/rewind", "/rewind x", "/aprove", "/clear all"):
        with pytest.raises(UsageError, match="/help"):
            read_line(wrong)


def test_the_plain_log_shows_the_word_that_a_spoken_approval_needs(server):
    shown = sonia("--text", "--plain", stdin="/run echo $HOME\n/deny\n").stdout
    assert re.search(r"To approve by voice, say: confirm (\w+)", shown)[1] in words_in(
        "en", "approval_words"
    )
