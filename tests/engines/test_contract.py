"""What every engine must do, ours and the one that the manual builds alike."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import soxr

from sonia_tui.app.file_mode import RecordedSound
from sonia_tui.app.session import Session
from sonia_tui.engines import commands
from sonia_tui.engines.events import (
    Assistant,
    Metrics,
    Notice,
    Ready,
    Requested,
    State,
    Summary,
    Task,
    Transcript,
    User,
)
from sonia_tui.tools import toolbox
from sonia_tui.tools.contract import ToolCall, Turn
from tests.support.chat_server import ChatServer
from tests.support.manual import installed_from
from tests.support.outside import unavailable
from tests.support.spoken import SMALL, silence, spoken
from tests.support.waiting import wait_until
from tests.support.workbench import StillClocks


@pytest.fixture(scope="module")
def installed_parrot(tmp_path_factory):
    return installed_from("writing-an-engine.md", tmp_path_factory.mktemp("parrot"))


@pytest.fixture
def start(request, settings, tmp_path, monkeypatch):
    def tiny_bundle(engine):
        try:
            from tests.engines.duplex.personaplex.tiny import build_bundle
            from tests.engines.duplex.voicechat.tiny import build_tiny
        except ImportError:
            unavailable("needs the extra `duplex`")
        (build_tiny if engine == "voicechat" else build_bundle)(tmp_path / "bundle")
        return {"model": str(tmp_path / "bundle")}

    def start(engine):
        if engine == "parrot":
            monkeypatch.syspath_prepend(request.getfixturevalue("installed_parrot"))
        choice = tiny_bundle(engine) if engine in ("voicechat", "personaplex") else {}
        chosen = replace(settings, engine=engine, llm_base_url=server.url, **SMALL, **choice)
        sound, events = RecordedSound(None, stream=False), []
        sessions.append(Session(chosen, lambda: sound))
        sessions[0].subscribe(lambda event, _: events.append(event))
        sessions[0].start()
        sessions[0].wait_until_idle()
        return sessions[0], sound, lambda kind: [e for e in events if isinstance(e, kind)]

    sessions = []
    with ChatServer() as server:
        yield start
        for session in sessions:
            session.close()


@pytest.mark.parametrize("engine", ["cascade", "parrot", "personaplex", "voicechat"])
def test_an_engine_keeps_the_contract(start, engine):
    session, sound, seen = start(engine)
    capabilities = session.worker.engine.capabilities
    assert [ready.engine for ready in seen(Ready)] == [engine]
    assert not set(seen(Ready)[0].lacks) & capabilities.features

    question = np.concatenate(
        [spoken("Who are you?"), silence(0.3 if capabilities.continuous else 3)]
    )
    question, size = (
        soxr.resample(question, 16_000, capabilities.input_rate),
        capabilities.frame_samples,
    )
    for frame in question[: len(question) // size * size].reshape(-1, size):
        sound.feed(frame)
        session.wait_until_idle()
    assert sound.replied
    assert seen(Metrics)[-1].frame_ms == pytest.approx(1000 * capabilities.frame_s)

    session.submit("Typed words")
    session.wait_until_idle()
    was_taken = "Typed words" in [line.text for line in seen(User)]
    assert was_taken == ("typed_text" in capabilities.features)
    lines = [event.type for event in seen(User | Requested | Assistant)]
    assert [b for a, b in pairwise(lines) if a == "user"] == ["request"] * len(seen(User))
    assert len(seen(Requested)) == len(seen(User))

    for command in (commands.Stop(), commands.Retry(), commands.Clear()):
        session.send(command)
    session.wait_until_idle()
    assert seen(Transcript)[-1].lines == ()
    assert seen(State)[-1].activity == "listening"
    assert [notice for notice in seen(Notice) if notice.level == "error"] == []
    session.close()
    assert len(seen(Summary)) == 1


def test_an_engine_that_crashes_is_replaced_until_it_keeps_crashing(start, monkeypatch):
    session, sound, seen = start("parrot")
    session.submit("Kept")
    session.wait_until_idle()
    with monkeypatch.context() as broken:
        broken.setattr(type(session.worker.engine), "hear", lambda *_: 1 / 0)
        for _ in range(3):
            sound.live = True  # a recording is not worth restarting for
            sound.feed(silence(0.1))
            wait_until(lambda: not session.worker.inbox.waiting_frames)
            session.wait_until_idle()
    assert len(seen(Ready)) == 3
    assert seen(State)[-1].activity == "failed"
    assert "ZeroDivisionError" in seen(Notice)[-1].text
    session.send(commands.Retry())
    session.submit("Again")
    session.wait_until_idle()
    assert seen(User)[-1] == User("Again", "en", 3)


def test_a_setting_that_the_engine_loaded_replaces_it_and_others_do_not(start):
    session, _, seen = start("parrot")
    session.apply({"speed": 1.2})
    session.wait_until_idle()
    assert (len(seen(Ready)), session.worker.engine.context.settings.speed) == (1, 1.2)
    session.apply({"model": "another"})
    session.wait_until_idle()
    assert len(seen(Ready)) == 2


@pytest.mark.parametrize("engine", ["parrot", "voicechat"])
def test_a_ring_outlives_a_change_of_engine_and_a_key_dismisses_it(start, engine, monkeypatch):
    clocks = StillClocks()
    monkeypatch.setattr(toolbox, "Clocks", lambda: clocks)
    session, _, seen = start(engine)
    monkeypatch.setattr(session.worker.engine, "announce", lambda announcement: None)
    session.worker.toolbox.call(ToolCall("set_timer", {"seconds": 60}), Turn("", "en"))
    clocks.passed = 60
    wait_until(lambda: seen(Task) and seen(Task)[-1].state == "ringing")
    session.wait_until_idle()
    session.apply({"engine": "cascade", "model": ""})
    wait_until(lambda: any(line.text.startswith("Time's up") for line in seen(Assistant)), 120)
    session.send(commands.Stop())
    wait_until(lambda: seen(Task)[-1].state == "done")
