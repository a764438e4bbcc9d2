from contextlib import ExitStack
from dataclasses import replace

import pytest

from sonia_tui.engines.llm.opening import open_language_model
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
