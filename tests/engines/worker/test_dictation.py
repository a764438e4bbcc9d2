"""Dictation in front of the duplex engines, with real speech."""

import pytest

from sonia_tui.engines.events import Outside, ToolUsed, User
from sonia_tui.engines.worker.outside.visit import Visit
from tests.support.spoken import feed
from tests.support.waiting import wait_until


@pytest.mark.parametrize("engine", ["personaplex", "voicechat"])
def test_a_duplex_engine_takes_dictation(start_engine, engine, monkeypatch):
    session, sound, seen = start_engine(engine)
    session.worker.receive(visit := Visit("listen", "script", seconds=200))
    wait_until(lambda: seen(Outside), 60)
    given, hear = [], session.worker.engine.hear
    monkeypatch.setattr(
        session.worker.engine,
        "hear",
        lambda frame: given.append(frame.samples.any()) or hear(frame),
    )
    feed(session, sound, 0.3, "Where is the station?", 1.6)
    assert "where is the station" in visit.outcome.result(60).lower()
    assert given and not any(given)


@pytest.mark.parametrize("engine", ["personaplex", "voicechat"])
def test_a_duplex_engine_answers_another_program(start_engine, engine):
    session, sound, seen = start_engine(engine)
    session.worker.receive(visit := Visit("ask", "script", "what is 6 times 7"))
    assert "42" in wait_until(lambda: seen(ToolUsed), 60)[0].result
    wait_until(lambda: feed(session, sound, 0.4) or visit.outcome.done(), 200)
    reply = visit.outcome.result()
    # The tiny VoiceChat hears letters in silence, and a turn of the user's ends the wait.
    assert "42" in reply or len(seen(User)) > 1
