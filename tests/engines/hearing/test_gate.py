"""The name mode in front of engines that know nothing of it, with real speech."""

import numpy as np
import pytest
import soxr

from sonia_tui.engines.events import Assistant, Notice, State, User
from tests.support.outside import slow_unless
from tests.support.spoken import feed, heard


@pytest.mark.parametrize(
    "engine",
    [
        slow_unless(each == "voicechat", each)
        for each in ("first parrot", "personaplex", "voicechat")
    ],
)
def test_an_engine_hears_only_what_is_for_her(start_engine, engine, monkeypatch):
    session, sound, seen = start_engine(engine)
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


@pytest.mark.slow
def test_a_speech_model_keeps_its_pace_but_is_sent_to_sleep_too(start_engine):
    session, sound, seen = start_engine("personaplex")
    feed(session, sound, 0.3, "Speak faster.", 1.5, "Stop listening.", 1.5)
    assert "cannot change my speed" in seen(Assistant)[-2].text
    assert seen(State)[-1].asleep
    assert "Going to sleep" in " ".join(line.text for line in seen(Assistant))
