"""The name mode in front of engines that know nothing of it, with real speech."""

import numpy as np
import pytest
import soxr

from sonia_tui.engines.events import Assistant, Notice, State, User
from tests.engines.test_contract import installed_parrot, start  # noqa: F401
from tests.support.spoken import heard, silence, spoken


def feed(session, sound, *parts):
    capabilities = session.worker.engine.capabilities
    audio = np.concatenate([spoken(p) if isinstance(p, str) else silence(p) for p in parts])
    audio, size = soxr.resample(audio, 16_000, capabilities.input_rate), capabilities.frame_samples
    for frame in audio[: len(audio) // size * size].reshape(-1, size):
        sound.feed(frame)
        session.wait_until_idle()


@pytest.mark.parametrize("engine", ["parrot", "personaplex", "voicechat"])
def test_an_engine_hears_only_what_is_for_her(start, engine, monkeypatch):  # noqa: F811
    session, sound, seen = start(engine)
    session.apply({"listen_mode": "name"})
    session.wait_until_idle()
    running, given = session.worker.engine, []
    hear = running.hear
    monkeypatch.setattr(running, "hear", lambda frame: given.append(frame.samples) or hear(frame))
    feed(session, sound, 0.3, "I told Sonia yesterday.", 0.8)
    assert seen(State)[-1].asleep and not np.concatenate(given).any()
    feed(session, sound, "Sonia, where is the station?", 4)
    said = heard(soxr.resample(np.concatenate(given), running.capabilities.input_rate, 16_000))
    assert "where is the station" in said.lower() and "yesterday" not in said
    assert [notice for notice in seen(Notice) if notice.level == "error"] == []
    if engine == "personaplex":
        assert [turn.text for turn in seen(User)] == ["Where is the station?"]


def test_an_engine_that_has_no_tools_is_sent_to_sleep_too(start):  # noqa: F811
    session, sound, seen = start("personaplex")
    feed(session, sound, 0.3, "Stop listening.", 1.5)
    assert seen(State)[-1].asleep
    assert "Going to sleep" in " ".join(line.text for line in seen(Assistant))
