"""The log, and the faults that are bugs: each is told in one line that names it."""

import subprocess
import sys
import threading

import pytest

from sonia_tui.app.session.publisher import Publisher
from sonia_tui.config.system import log
from sonia_tui.engines.events import Caption, Notice
from tests.support.chat_server import ChatServer, Reply
from tests.support.running import events_of, sonia

KEY, WORDS = "sk-secret-key", "Why does my aunt Wilhelmina collect stamps?"
BUG = """
import sys
from sonia_tui.app.cli.main import main
from sonia_tui.{module} import {owner}
def bug(*given, **named):
    raise KeyError({private!r})
{owner}.{method} = bug
main()
"""


def with_a_bug(module, owner, method, *arguments, stdin=""):
    script = BUG.format(module=module, owner=owner, method=method, private=f"{KEY} {WORDS}")
    command = [sys.executable, "-P", "-c", script, *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("module", "owner", "method", "typed"),
    [
        ("engines.llm.client", "ChatModel", "reply", WORDS),
        ("tools.calling.checks", "Checks", "attempt", "what time is it"),
        ("app.session.chat_store", "ChatStore", "open", ""),
        ("app.console.console", "Console", "converse", ""),
    ],
)
def test_a_bug_names_the_log_which_has_its_frames_and_nothing_private(
    monkeypatch, module, owner, method, typed
):
    monkeypatch.setenv("LLM_API_KEY", KEY)
    with ChatServer() as server:
        flags = ("--text", "--llm-base-url", server.url)
        result = with_a_bug(module, owner, method, *flags, stdin=typed + "\n")
    shown, logged = result.stdout + result.stderr, log.log_path().read_text()
    assert str(log.log_path()) in shown and "Traceback" not in shown and KEY not in shown
    assert "KeyError" in logged and " in bug" in logged
    assert KEY not in logged and "Wilhelmina" not in logged
    assert log.log_path().stat().st_mode & 0o777 == 0o600


def test_a_servers_error_is_logged_without_its_words():
    with ChatServer() as server:
        server.script(Reply(f"cannot answer {WORDS}", status=500))
        result = sonia("--text", "--json", "--llm-base-url", server.url, stdin=WORDS + "\n")
    assert "cannot answer" in events_of(result, "notice")[-1]["text"]
    logged = log.log_path().read_text()
    assert "Refusal, status 500" in logged and "Wilhelmina" not in logged


def test_the_log_stays_small():
    for _ in range(1000):
        log.note("x" * 2000)
    sizes = [file.stat().st_size for file in log.log_path().parent.iterdir()]
    assert len(sizes) == 1 + log.OLDER_FILES and max(sizes) <= log.FILE_BYTES


def test_a_log_that_cannot_be_written_is_not_named(tmp_path, capfd):
    (tmp_path / "state").write_text("a file in the way")
    assert log.unexpected("a test", KeyError(), "It broke.") == "It broke."
    assert capfd.readouterr() == ("", "")


def test_a_listener_that_raises_is_reported_once_and_stops_nothing(settings):
    publisher, seen = Publisher(settings, lambda: 0.0, lambda e: [e]), []
    publisher.listeners += [lambda *_: 1 / 0, lambda event, _: seen.append(event)]
    for words in ("One", "Two"):
        publisher.emit(Caption(words))
        publisher.drain(30)
    assert [type(event) for event in seen] == [Caption, Notice, Caption]
    assert "ZeroDivisionError" in seen[1].text and str(log.log_path()) in seen[1].text


def test_a_stalled_disk_does_not_hold_up_whoever_gives_a_warning(settings, monkeypatch):
    publisher = Publisher(settings, lambda: 0.0, lambda e: [e])
    disk, note = threading.Event(), log.note
    monkeypatch.setattr(log, "note", lambda text: disk.wait(5) and note(text))
    publisher.emit(Notice("warning", WORDS))
    disk.set()
    publisher.drain(30)
    logged = log.log_path().read_text()
    assert "warning shown from" in logged and logged.strip().endswith("whoever_gives_a_warning")
