import sys
from dataclasses import replace

import pytest

from sonia_tui.app.console.file_mode import RecordedSound
from sonia_tui.app.session.session import Session
from tests.support.chat_server import ChatServer
from tests.support.manual import installed, installed_from
from tests.support.outside import PROJECT, unavailable
from tests.support.spoken import SMALL


@pytest.fixture(scope="session")
def parrots(tmp_path_factory):
    """The manual's plug-in, as it is and as it was first released."""
    first = (PROJECT / "tests/released/data/parrot").glob("*.txt")
    files = [(path.stem, path.read_text()) for path in first]
    return {
        "parrot": installed_from("writing-an-engine.md", tmp_path_factory.mktemp("parrot")),
        "first parrot": installed(files, tmp_path_factory.mktemp("first")),
    }


@pytest.fixture
def start_engine(request, settings, tmp_path, monkeypatch):
    """A session whose clock is the frames that the test feeds."""

    def tiny_bundle(engine):
        try:
            from tests.engines.duplex.personaplex.tiny import build_bundle
            from tests.engines.duplex.voicechat.tiny import build_tiny
        except ImportError:
            unavailable("needs the extra `duplex`")
        (build_tiny if engine == "voicechat" else build_bundle)(tmp_path / engine)
        return {"model": str(tmp_path / engine)}

    def start(engine, **changes):
        if engine.endswith("parrot"):
            monkeypatch.syspath_prepend(request.getfixturevalue("parrots")[engine])
            sys.modules.pop("parrot", None)
        choice = tiny_bundle(engine) if engine in ("voicechat", "personaplex") else {}
        choice |= {"engine": engine.split()[-1], "llm_base_url": server.url, **SMALL, **changes}
        sound, events = RecordedSound(None, stream=False), []
        sessions.append(Session(replace(settings, **choice), lambda: sound))
        sessions[0].subscribe(lambda event, _: events.append(event))
        sessions[0].start()
        sessions[0].wait_until_idle()
        return sessions[0], sound, lambda kind: [e for e in events if isinstance(e, kind)]

    sessions = []
    with ChatServer() as server:
        start.server = server
        yield start
        for session in sessions:
            session.close()
