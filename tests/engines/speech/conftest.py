from dataclasses import replace

import pytest

from sonia_tui.config.settings import Settings
from sonia_tui.engines.speech.opening import open_recogniser, open_voice
from tests.support.hub import hub  # noqa: F401

SMALL = Settings(asr_model="whisper-base", tts_model="en_US-ljspeech-medium")


@pytest.fixture(scope="session")
def piper():
    return open_voice(SMALL, lambda event: None)


@pytest.fixture(scope="session")
def whisper(piper):
    return open_recogniser(SMALL, lambda event: None, lambda: piper)


@pytest.fixture
def own_cache(settings, tmp_path):
    return replace(settings, cache_dir=tmp_path / "cache")
