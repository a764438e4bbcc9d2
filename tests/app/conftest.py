import pytest

from tests.support.chat_server import ChatServer


@pytest.fixture
def server(monkeypatch):
    """The scripted language model, set for every process that the test starts."""
    with ChatServer() as server:
        monkeypatch.setenv("LLM_BASE_URL", server.url)
        yield server
