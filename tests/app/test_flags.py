"""Flags, the `config` command and the page that describes them."""

import argparse
import re
import tomllib

import pytest

from sonia_tui.app.cli.flags import add_setting_flags, choose_locale_for, given_flags
from sonia_tui.app.cli.subcommands import config
from sonia_tui.config.errors import UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.config.settings.loading import BARE_VARIABLES, change_settings, load_settings
from sonia_tui.config.settings.values import KINDS, Choice, Location, Number
from tests.support.outside import PROJECT


def parser_for(*arguments):
    choose_locale_for(arguments)
    parser = argparse.ArgumentParser()
    add_setting_flags(parser)
    return parser


def load(*arguments):
    return load_settings(given_flags(parser_for(*arguments).parse_args(arguments)), None)


@pytest.mark.parametrize(
    ("line", "name", "value"),
    [
        ("--no-aec", "aec", False),
        ("--no-persist", "chat_persist", False),
        ("--no-rnnt-turn-taking", "rnnt_turn_taking", False),
        ("--prebuffer-frames 5", "prebuffer_frames", 5),
        ("--mcp-timeout-seconds 2.5", "mcp_timeout_seconds", 2.5),
        ("--mcp-write-policy Deny", "mcp_write_policy", "deny"),
        ("--live-speech-context-seconds 0", "live_speech_context_seconds", 0),
        ("--system-prompt customer-service", "system_prompt", "customer-service"),
        ("--debug-timeline", "debug_timeline", True),
        ("--greet", "greet", True),
        ("--half-duplex", "listen_mode", "half-duplex"),
        ("--push-to-talk", "listen_mode", "push-to-talk"),
        ("--keymap mute=f2,f3", "keymap", {"mute": "f2,f3"}),
    ],
)
def test_a_flag_sets_its_setting(line, name, value):
    assert getattr(load(*line.split()).settings, name) == value


def test_flags_that_are_not_given_override_nothing():
    assert given_flags(parser_for().parse_args([])) == {}


def test_a_key_is_refused_as_a_flag_and_not_repeated():
    with pytest.raises(UsageError, match="SONIA_LLM_API_KEY") as caught:
        load("--llm-api-key", "sk-secret")
    assert "sk-secret" not in str(caught.value)


def test_help_is_in_the_chosen_language():
    assert "Speaking speed" in parser_for().format_help()
    assert "Velocità della voce" in parser_for("--locale", "it").format_help()


def test_config_shows_values_and_sources_but_no_key(monkeypatch, capsys):
    monkeypatch.setenv("LLM_API_KEY", "sk-secret")
    monkeypatch.setenv("LLM_BASE_URL", "https://me:sk-secret@box/v1?key=sk-secret")
    assert config.run(load("--speed", "1.5", "--system-prompt-text", "a\n\x1b[2J\u202e")) == 0
    shown = capsys.readouterr().out
    assert not re.search("sk-secret|\x1b|\u202e", shown)
    assert re.search(r"speed = 1.5 +# --speed", shown)
    assert re.search(r'llm_api_key = "\*+" +# LLM_API_KEY in the environment', shown)
    assert list(tomllib.loads(shown)) == list(KINDS)


def test_the_settings_page_matches_the_code():
    page = (PROJECT / "docs/settings.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([a-z_]+)` \|(.*?)\|(.*?)\|", page, re.MULTILINE)
    assert [name for name, _, _ in rows] == list(KINDS)
    for name, default, values in rows:
        kind = KINDS[name]
        if not isinstance(kind, Location):
            assert change_settings(Settings(), {name: default.strip(" `")}) == Settings(), name
        if isinstance(kind, Number):
            assert values.strip() == f"{kind.range.low} to {kind.range.high}"
        if isinstance(kind, Choice):
            assert tuple(re.findall(r"`(.+?)`", values)) == kind.options
    assert all(f"`{name}`" in page for name in BARE_VARIABLES)
    for example in re.findall(r"```toml\n(.*?)```", page, re.DOTALL):
        assert change_settings(Settings(), tomllib.loads(example)) != Settings()
