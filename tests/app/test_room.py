"""The whole product through real virtual sound devices. Speeds are for the benchmarks."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import soundfile

from tests.benchmarks.clips import trimmed
from tests.support.chat_server import Reply
from tests.support.outside import shared
from tests.support.room import READY_EVENT, events_in, room
from tests.support.running import SONIA, Running, sonia
from tests.support.sound_server import SoundServer
from tests.support.spoken import SMALL_FLAGS, spoken
from tests.support.waiting import wait_until

pytestmark = pytest.mark.alone

STORY = "Once upon a time, there was a very old king who had three daughters and a small dog."


@pytest.fixture
def talk(server, tmp_path):
    def talk(clips, *options, flags=()):
        command = [*SONIA, "--json", *SMALL_FLAGS, *flags]
        return room(command, clips, tmp_path, "--patience", 30, *options, ready=READY_EVENT)

    return talk


@pytest.fixture
def clip(tmp_path):
    def clip(text):
        soundfile.write(tmp_path / f"{text}.wav", spoken(text), 16_000)
        return tmp_path / f"{text}.wav"

    return clip


def test_a_person_is_answered_and_can_interrupt_through_an_echo(talk, server, tmp_path):
    server.default = lambda body: STORY if len(body["messages"]) == 2 else "I will remember that."
    interruption = trimmed(shared("speech/en/cv-178693.flac"), tmp_path, silence_s=2)
    question = shared("speech/en/cv-215456.flac")
    report = talk([question], "--echo", -10, "--interrupt", interruption)
    asked, interrupted_with = (turn["text"] for turn in events_in(report, "user"))
    assert "telephone" in asked
    assert "remember" in interrupted_with
    assert events_in(report, "caption")
    cut, whole = events_in(report, "assistant")
    assert (cut["interrupted"], whole["interrupted"]) == (True, False)
    assert STORY.startswith(cut["text"])


def test_a_short_timer_rings(server):
    """This one needs nothing from ../shared."""
    with SoundServer() as sound, Running(*SMALL_FLAGS, **sound.environment) as app:
        app.expect("metrics")
        sound.say(spoken("Set a timer for two seconds."), 16_000)
        app.expect("assistant")
        since = sound.now()
        app.expect("task", state="ringing")
        app.expect("assistant", 2)
        assert abs(sound.tape(since)[:, 1]).max() > 0.05
    assert app.all("caption") and not server.requests


@pytest.mark.slow
def test_a_real_git_server_reads_at_once_and_commits_only_after_a_spoken_yes(
    talk, clip, server, tmp_path
):
    def git(*words):
        return subprocess.check_output(["git", "-C", repository, *words], text=True)

    repository = tmp_path / "garden"
    repository.mkdir()
    git("init")
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.com")
    git("commit", "--allow-empty", "-m", "first")
    (repository / "plan").touch()
    git("add", "plan")
    served = {
        "command": sys.executable, "args": ["-m", "mcp_server_git", "-r", str(repository)],
        "enabledTools": ["git_status", "git_commit"], "readOnlyTools": ["git_status"],
    }  # fmt: skip
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"git": served}}))
    where = {"repo_path": str(repository)}
    calls = [("git_status", where), ("git_commit", where | {"message": "roses"})]
    server.default = Reply(calls=calls)
    said = [clip("Commit my garden as roses."), clip("Yes, please.")]
    report = talk(said, flags=["--mcp-config", tmp_path / "mcp.json"])
    steps = [
        e.get("name") or e["type"]
        for e in report["events"]
        if e["type"] in ("user", "tool", "approval")
    ]
    assert steps == ["user", "git_status", "approval", "user", "git_commit"]
    assert git("log", "--format=%s").splitlines() == ["roses", "first"]


@pytest.mark.slow
def test_an_opaque_command_runs_after_the_word_on_the_screen_and_not_after_a_yes(
    talk, clip, server, tmp_path
):
    def read_the_screen():
        log = tmp_path / "command.log"
        shown = wait_until(
            lambda: log.exists() and re.search('"word": "(.+?)"', log.read_text()), 200
        )
        clip(f"Confirm {shown[1]}.").rename(tmp_path / "word.wav")
        # The word is random, and one may be misheard through the echo. A person then repeats it.
        clip(f"Confirm, {shown[1]}.").rename(tmp_path / "again.wav")

    server.script(Reply(calls=[("run_command", {"command": "echo $HOME"})]), "That is your home.")
    said = [clip("Where is my home folder?"), clip("Yes, please.")]
    said += [tmp_path / "word.wav", tmp_path / "again.wav"]
    with ThreadPoolExecutor() as pool:
        pool.submit(read_the_screen)
        report = talk(said, "--echo", -10, "--patience", 10)
    kinds = ("user", "approval", "approval_closed", "tool")
    steps = [e.get("outcome") or e["type"] for e in report["events"] if e["type"] in kinds]
    assert [step for step in steps if step != "user"] == ["approval", "approved", "tool"]
    assert any("needs more than that" in line["text"] for line in events_in(report, "assistant"))


@pytest.mark.slow
def test_another_program_asks_aloud_and_gets_the_spoken_answer(server, tmp_path):
    def script():
        wait_until(lambda: sonia("status").stdout == "Listening\n", 120)
        sonia("say", "What shall I note?")
        return sonia("listen")

    command, question = [*SONIA, "--json", *SMALL_FLAGS], shared("speech/en/cv-215456.flac")
    with ThreadPoolExecutor() as pool:
        heard = pool.submit(script)
        report = room(command, [question], tmp_path, "--echo", -10, ready='"action": "listen"')
    assert "telephone" in heard.result().stdout and "note" not in heard.result().stdout
    assert not events_in(report, "user")
