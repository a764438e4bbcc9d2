import os

import pytest
from filelock import FileLock
from hypothesis import settings as hypothesis_settings

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import set_locale
from sonia_tui.engines.classifier.learner import Learner
from sonia_tui.engines.comprehension.readers import Readers

pytest_plugins = ["tests.support.alone"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

USER_VARIABLES = ("SONIA_", "LLM_", "CMD_MODE", "SKILLS_DIR", "LOCALE", "CHAT_PERSIST", "NO_COLOR")


@pytest.fixture(scope="session")
def only_pulse(tmp_path_factory):
    path = tmp_path_factory.mktemp("alsa") / "alsa.conf"
    path.write_text("pcm.default { type pulse }")
    return path


@pytest.fixture(autouse=True)
def isolated_from_the_user(monkeypatch, tmp_path, only_pulse):
    """No test sees the user's settings, data, sound or desktop. Only model caches are shared."""
    for name in list(os.environ):
        if name.startswith(USER_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SONIA_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.setenv("SONIA_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("SONIA_LIBRARY", "none")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path / 'no-sound-server'}")
    monkeypatch.setenv("PIPEWIRE_REMOTE", str(tmp_path / "no-pipewire"))
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(only_pulse))
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path / 'no-desktop'}")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    set_locale("en")


@pytest.fixture
def settings(tmp_path):
    return Settings(data_dir=tmp_path / "data", library=("none",))


@pytest.fixture(scope="session")
def readers():
    """The real models that answer from sources."""
    return Readers(Settings(), lambda _: None)


@pytest.fixture(scope="session", autouse=True)
def learner(tmp_path_factory):
    """The real classifier, fitted once in the shared cache so that no test waits for that."""
    learner = Learner(Settings(), lambda _: None)
    with FileLock(tmp_path_factory.getbasetemp().parent / "fitting.lock"):
        learner.prepare()
    return learner
