import pytest

from tests.support.chat_server import ChatServer
from tests.support.virtual_session import VirtualSession


@pytest.fixture
def scene(monkeypatch, settings):
    with ChatServer() as server:
        scene = VirtualSession(monkeypatch, settings, server)
        yield scene
        if scene.session:
            scene.session.close()
        assert server.rejected == []
