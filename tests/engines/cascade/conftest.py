import pytest

from tests.support.chat_server import ChatServer
from tests.support.stage import Stage


@pytest.fixture
def stage(monkeypatch, settings):
    with ChatServer() as server:
        stage = Stage(monkeypatch, settings, server)
        yield stage
        if stage.session:
            stage.session.close()
        assert server.rejected == []
