import os
import plistlib
import tomllib
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.config.settings.loading import (
    BARE_VARIABLES,
    change_settings,
    load_settings,
    save_settings,
)
from sonia_tui.config.settings.paths import config_file
from sonia_tui.config.settings.values import KINDS
from sonia_tui.config.strings import current_locale
from sonia_tui.config.system.locale import system_locale


@pytest.fixture
def load(tmp_path):
    def load(config=None, env=None, **flags):
        env_file = tmp_path / "named.env"
        config_file().parent.mkdir(exist_ok=True)
        for path, text in ((config_file(), config), (env_file, env)):
            if text is not None:
                path.write_bytes(text.encode() if isinstance(text, str) else text)
        return load_settings(flags, None if env is None else env_file)

    return load


def refusal(load, *files, **flags):
    with pytest.raises(UsageError) as caught:
        load(*files, **flags)
    return str(caught.value)


def test_each_layer_beats_the_one_before_and_is_named(load, monkeypatch):
    monkeypatch.setenv("SONIA_VOICE", "environment")
    monkeypatch.setenv("SONIA_THEME", "environment")
    loaded = load(
        "".join(f'{name} = "config"\n' for name in ("model", "speaker", "voice", "theme")),
        "SONIA_SPEAKER=file\nSONIA_VOICE=file\nSONIA_THEME=file",
        theme="flag",
    )
    expected = {
        "engine": ("cascade", "default"),
        "model": ("config", "config.toml"),
        "speaker": ("file", "named.env"),
        "voice": ("environment", "SONIA_VOICE in the environment"),
        "theme": ("flag", "--theme"),
    }
    for name, (value, source) in expected.items():
        assert getattr(loaded.settings, name) == value
        assert loaded.sources[name].endswith(source)


def test_the_bare_names_work_and_the_prefixed_one_wins(load, monkeypatch):
    values = ["http://box/v1", "m", "k", "1", "off", "/skills", "it", "0"]
    for name, value in zip(BARE_VARIABLES, values, strict=True):
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("SONIA_LLM_MODEL", "prefixed")
    monkeypatch.setenv("THEME", "not ours")
    settings = load().settings
    assert [getattr(settings, name.lower()) for name in BARE_VARIABLES] == [
        "http://box/v1", "prefixed", "k", True, "off", Path("/skills"), "it", False,
    ]  # fmt: skip
    assert settings.theme == "dark"


def test_files_in_the_working_folder_are_never_read(load, monkeypatch, tmp_path):
    (tmp_path / ".env").write_text("CMD_MODE=auto")
    (tmp_path / "config.toml").write_text('cmd_mode = "auto"')
    monkeypatch.chdir(tmp_path)
    assert load().settings.cmd_mode == "ask"


def test_an_env_file_stays_out_of_the_environment(load):
    assert load(env="LLM_API_KEY=a${HOME}b").settings.llm_api_key == "a${HOME}b"
    assert "LLM_API_KEY" not in os.environ


def test_an_env_file_can_be_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, b"CMD_MODE=off\n")
    os.close(writing)
    assert load_settings({}, Path(f"/dev/fd/{reading}")).settings.cmd_mode == "off"
    os.close(reading)


@pytest.mark.parametrize(
    ("config", "env"),
    [
        ('cmd_mode = "off"\nspeed = 1.5\naec = false\n', None),
        ('\ufeffCMD_MODE = " Off "\r\n\r\nSpeed = "1.5"\r\nsonia_aec = "No"', None),
        ("cmd-mode = 'off'\nspeed = 1.5\naec = 0", None),
        (None, "\ufeffCMD_MODE=OFF\r\n\r\n# note\r\nsonia_speed = 1.5 \r\nSONIA_AEC=off"),
        (None, "export CMD_MODE='off'\nSONIA_SPEED=\"1.5\" # quick\nSONIA_AEC=FALSE\n"),
    ],
)
def test_files_as_people_save_them_give_the_same_settings(load, config, env):
    settings = load(config, env).settings
    assert (settings.cmd_mode, settings.speed, settings.aec) == ("off", 1.5, False)


def test_an_empty_variable_clears_only_what_may_be_empty(load):
    config = 'cmd_mode = "off"\nllm_base_url = "http://box"\nseed = 3'
    settings = load(config, "CMD_MODE=\nLLM_BASE_URL=\nSONIA_SEED=").settings
    assert (settings.cmd_mode, settings.llm_base_url, settings.seed) == ("off", "", None)


def test_paths_are_expanded_and_made_absolute(load):
    config = 'skills_dir = "~/skills"\nmcp_config = "mcp.json"\nmodel = "~/m"'
    settings = load(config, "SONIA_CACHE_DIR=$HOME/c", data_dir="here").settings
    assert settings.skills_dir == Path.home() / "skills"
    assert settings.mcp_config == config_file().with_name("mcp.json")
    assert settings.model == str(Path.home() / "m")
    assert settings.cache_dir == Path.home() / "c"
    assert settings.data_dir == Path.cwd() / "here"


@pytest.mark.parametrize(
    ("config", "env", "words"),
    [
        ("sped = 1", None, "Did you mean speed?"),
        ('[llm]\nmodel = "x"', None, "Did you mean llm_model?"),
        ("zzz = 1", None, "--help lists them"),
        (None, "SONIA_CMD_MOD=off", "Did you mean SONIA_CMD_MODE?"),
        ("speed = 1\nSpeed = 2", None, "set twice"),
        ('[keymap]\nmute = "f2"\ncmd_mode = "off"', None, "Move it to the top"),
        ('[keymap]\nmute = "f2"\ntheme = "light"', None, "Move it to the top"),
        ("speed = 9", None, "from 0.5 to 2"),
        ("speed = nan", None, "from 0.5 to 2"),
        ("speed = true", None, "from 0.5 to 2"),
        (None, "SONIA_SPEED=1,5", "a point for decimals"),
        ("seed = 1.5", None, "a whole number"),
        ("seed = " + "9" * 5000, None, "not valid TOML"),
        (None, "CMD_MODE=always", "one of off, ask, auto"),
        (None, "CHAT_PERSIST=maybe", "yes or no"),
        (None, "LLM_BASE_URL=localhost:8080", "an address such as"),
        (None, "LLM_BASE_URL=http://box:port", "an address such as"),
        ("voice = [1]", None, "a name"),
        ('voice = "a\\u001b[2J"', None, "a\\x1b[2J"),
        ("theme = dark", None, "line 1"),
        (None, "LOCALE=en\n\n\nCMD_MODE off", "Line 4"),
        ('theme = "dark"'.encode("utf-16"), None, "as UTF-8"),
        (None, "CMD_MODE=off".encode("utf-16-le"), "as UTF-8"),
        ("#" * (limits.CONFIG_FILE_BYTES + 1), None, "larger than 1 MB"),
        ("a = " + "[" * 40 + "]" * 40, None, "32 levels"),
        ("a = " + "[" * 100_000, None, "32 levels"),
        ("a." * 400_000 + "a = 1", None, "32 levels"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_mistake_is_named_with_its_fix(load, config, env, words):
    assert words in refusal(load, config, env)


def test_a_missing_env_file_is_an_error(tmp_path):
    with pytest.raises(UsageError, match="Cannot read"):
        load_settings({}, tmp_path / "absent.env")


def test_other_variables_in_an_env_file_are_mentioned(load):
    first, second = load(env="LLM_TIMEOUT_SECONDS=9\nPREROLL_MS=480").warnings
    assert "Did you mean SONIA_LLM_TIMEOUT_SECONDS?" in first
    assert "PREROLL_MS" in second


@pytest.mark.parametrize(
    "env", ["LLM_API_KEY=sk-secret x", "sk-secret", "LLM_BASE_URL=ftp://me:sk-secret@box"]
)
def test_errors_do_not_repeat_keys(load, env):
    assert "sk-secret" not in refusal(load, None, env)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LANG": "it_IT.UTF-8"}, "it"),
        ({"LANG": "it_IT.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_GB.UTF-8", "LC_MESSAGES": "it_CH"}, "it"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
        ({"LANG": "de_DE.UTF-8", "LANGUAGE": "de:it:en"}, "it"),
        ({}, "it"),
    ],
)
def test_the_locale_comes_from_the_system(monkeypatch, tmp_path, variables, expected):
    """On a Mac whose own preference is Italian."""
    preferences = tmp_path / "Library/Preferences/.GlobalPreferences.plist"
    preferences.parent.mkdir(parents=True)
    preferences.write_bytes(plistlib.dumps({"AppleLanguages": ["it-IT"]}, fmt=plistlib.FMT_BINARY))
    with monkeypatch.context() as mac:
        mac.setattr("sys.platform", "darwin")
        mac.setattr("os.environ", {"HOME": str(tmp_path), **variables})
        assert system_locale() == expected


def test_errors_are_in_the_chosen_language(load):
    assert "Forse intendevi" in refusal(load, 'sped = 1\nlocale = "it"')
    assert "deve essere" in refusal(load, 'speed = 9\nlocale = "it"')
    assert "non è un TOML" in refusal(load, "broken", "LOCALE=it_IT.UTF-8")
    assert "not valid" in refusal(load, "broken", "LOCALE=it", locale="en")
    assert current_locale() == "en"


def test_saving_keeps_other_keys_and_is_private(load):
    load('Speed = 1.5\nvoice = "a"\nllm_api_key = "k"\n[keymap]\nmute = "f2"')
    save_settings({"speed": "0.8", "voice": "", "skills_dir": Path("/s")})
    assert tomllib.loads(config_file().read_text()) == {
        "llm_api_key": "k", "keymap": {"mute": "f2"}, "speed": 0.8, "skills_dir": "/s",
    }  # fmt: skip
    assert config_file().stat().st_mode & 0o777 == 0o600


def test_every_default_can_be_saved_and_read_back(load, settings):
    save_settings(asdict(settings))
    assert load().settings == settings


def test_a_broken_file_is_not_overwritten(load):
    refusal(load, "broken")
    with pytest.raises(UsageError):
        save_settings({"speed": 1})
    assert config_file().read_text() == "broken"


def test_changes_are_checked(settings):
    assert change_settings(settings, {"speed": "1.25"}).speed == 1.25
    with pytest.raises(UsageError, match="Did you mean speed"):
        change_settings(settings, {"sped": 1})


@given(
    st.sampled_from(list(KINDS)),
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.text()),
)
def test_any_value_is_taken_for_good_or_refused_clearly(name, raw):
    try:
        changed = change_settings(Settings(), {name: raw})
    except UsageError as error:
        assert name in str(error)
    else:
        assert change_settings(changed, {name: getattr(changed, name)}) == changed


def test_the_original_sonias_env_file_is_taken_as_it_is(tmp_path, monkeypatch):
    lines = [
        "DATA_DIR=./data", "PI_CMD=pi -c", "LLM_ENABLE_TOOLS=0  # text only", "MIC_TARGET=",
        "ASR_URL=http://127.0.0.1:1", "ASR_MODEL=voxtral", "TTS_URL=", "TTS_VOICE=eponine",
        "CMD_TIMEOUT_S=5", "SONIA_CMD_TIMEOUT_SECONDS=9",
    ]  # fmt: skip
    (file := tmp_path / ".env").write_text("\r\n".join(lines), "utf-8-sig")
    monkeypatch.delenv("SONIA_DATA_DIR")
    monkeypatch.setenv("TTS_URL", "http://127.0.0.1:2")  # another program's
    loaded = load_settings({}, file)
    found = loaded.settings
    assert (found.data_dir, found.pi_command, found.llm_tools) == (
        tmp_path / "data",
        "pi -c",
        False,
    )
    assert (found.asr_url, found.asr_model) == ("http://127.0.0.1:1", "voxtral")
    assert (found.tts_url, found.voice, found.cmd_timeout_seconds) == ("", "", 9)
    assert "ASR_URL" in loaded.sources["asr_url"] and "SONIA" not in loaded.sources["asr_url"]
    assert ["TTS_VOICE" in warning for warning in loaded.warnings] == [True]


def test_words_get_composed_accents_and_paths_keep_theirs(load):
    loaded = load('name = "Zoe\u0308"\nweather = "si\u0300"\nskills_dir = "/cafe\u0301"').settings
    assert (loaded.name, loaded.weather) == ("Zo\u00eb", True)
    assert loaded.skills_dir == Path("/cafe\u0301")
    assert load("", name="सोनिया").settings.name == "सोनिया"
    assert "--name" in refusal(load, name="\u0301Zoe")


@pytest.mark.parametrize("contact", ["me", "me@example.org\nHost: x", "è@example.org"])
def test_a_contact_is_an_address_that_fits_a_header(load, contact):
    assert "email address" in refusal(load, wikipedia_contact=contact)
