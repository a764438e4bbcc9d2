from contextlib import ExitStack
from dataclasses import replace

import pytest

from sonia_tui.engines.llm import client
from sonia_tui.engines.llm.opening import open_language_model
from sonia_tui.engines.llm.stream import StreamParser
from sonia_tui.tools.cancellation import Cancellation
from tests.support.chat_server import ChatServer


@pytest.fixture
def server():
    with ChatServer() as server:
        yield server


@pytest.fixture
def events():
    return []


@pytest.fixture
def open_model(settings, events):
    with ExitStack() as stack:

        def open_model(closing=None, **changes):
            chosen = replace(settings, **changes)
            model = open_language_model(chosen, events.append, closing or Cancellation())
            stack.callback(model.close)
            return model

        yield open_model


@pytest.fixture
def tokens_read(monkeypatch):
    """How much of each prompt the server says that it had to read afresh."""
    counts = []

    class Watching(StreamParser):
        def _chunk(self, chunk):
            if "timings" in chunk and chunk["choices"][0]["finish_reason"]:
                counts.append(chunk["timings"]["prompt_n"])
            return super()._chunk(chunk)

    monkeypatch.setattr(client, "StreamParser", Watching)
    return counts
