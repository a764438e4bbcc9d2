from dataclasses import replace

import pytest

from sonia_tui.engines import aide
from sonia_tui.engines.hearing import captions
from tests.engines.duplex.personaplex.rig import Dictation, Hum, Loudness, Rig


@pytest.fixture(scope="session")
def bundles(tmp_path_factory):
    """A tiny model in each layout. Copy one before changing it."""
    from tests.engines.duplex.personaplex.tiny import build_bundle

    root = tmp_path_factory.mktemp("personaplex")
    return {layout: build_bundle(root / layout, layout) for layout in ("split", "nvidia")}


@pytest.fixture
def dictation(monkeypatch):
    dictation = Dictation()
    monkeypatch.setattr(aide, "open_recogniser", lambda *_: dictation)
    monkeypatch.setattr(aide, "open_voice", lambda *_: Hum())
    monkeypatch.setattr(captions, "VoiceActivity", Loudness)
    return dictation


@pytest.fixture
def load(settings, bundles, dictation):
    def load(live=False, conversation=None, **changes):
        chosen = {"model": str(bundles["split"]), "system_prompt_text": "talk", "seed": 1} | changes
        rigs.append(Rig(replace(settings, **chosen), live, conversation))
        return rigs[-1]

    rigs = []
    yield load
    for rig in rigs:
        rig.toolbox.close()


@pytest.fixture
def greedy(load):
    return load(text_temperature=0, audio_temperature=0)
