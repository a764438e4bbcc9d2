import sys

from sonia_tui.app.session.alerts import desktop_caveat
from sonia_tui.config.system import log
from sonia_tui.tools.shell.confinement import confinement
from tests.support.chat_server import ChatServer, Reply
from tests.support.running import sonia
from tests.support.sound_server import SoundServer
from tests.support.spoken import SMALL_FLAGS, recogniser

CONFINED = "✓" if confinement().name else "!"
NOTIFIES = "!" if desktop_caveat() else "✓"


def marks(result):
    return "".join(
        line[0] for line in result.stdout.splitlines() if line.startswith(("✓", "✗", "!"))
    )


def test_a_working_machine_passes():
    recogniser()  # skips where the models cannot be had
    with SoundServer() as sound, ChatServer() as chat:
        result = sonia("doctor", *SMALL_FLAGS, LLM_BASE_URL=chat.url, **sound.environment)
    # Nobody speaks into the virtual microphone.
    assert marks(result) == f"!✓✓✓✓✓✓{CONFINED}{NOTIFIES}", result.stdout
    assert "this morning" in result.stdout
    assert result.returncode == 0


def test_each_failure_is_named_with_its_fix_and_a_report_follows(tmp_path):
    log.failure("the engine", KeyError("private"))
    (tmp_path / "mcp.json").write_text('{"mcpServers": {"gone": {"command": "no-such-program"}}}')
    absent = str(tmp_path / "absent")
    models = dict.fromkeys(("SONIA_ASR_MODEL", "SONIA_TTS_MODEL", "SONIA_TURN_MODEL"), absent)
    with SoundServer() as sound, ChatServer(key="right") as chat:
        chat.script(Reply(status=401))
        result = sonia(
            "doctor", "--microphone", "Yeti", "--speaker", "Yeti", "--no-aec",
            "--mcp-config", tmp_path / "mcp.json",
            LLM_BASE_URL=chat.url, LLM_API_KEY="sk-wrong", **models, **sound.environment,
        )  # fmt: skip
    assert marks(result) == f"✗✗✗✗✗✗!{CONFINED}✗{NOTIFIES}", result.stdout
    assert "sonia-tui devices" in result.stdout
    assert "LLM_API_KEY" in result.stdout
    assert result.stdout.count("End of turn:") == 1
    assert "sk-wrong" not in result.stdout + result.stderr
    assert result.returncode == 1
    report = result.stdout.partition("For a bug report")[2]
    for needed in ("sonia-tui 0.", "Python 3.", "aec=False", "llm_api_key=…", "engine: KeyError"):
        assert needed in report
    assert str(log.log_path()) in report and "Yeti" not in report


def test_what_notifications_need_is_said_for_each_system(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "linux")
    assert "Install libnotify" in desktop_caveat()
    (tmp_path / "notify-send").touch(0o700)
    assert not desktop_caveat()
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "Script Editor" in desktop_caveat()
