import pytest

from sonia_tui.app.tui import controls
from tests.app.tui.stage import FakeSession


@pytest.fixture(autouse=True)
def away_from_the_clipboard(monkeypatch):
    monkeypatch.setattr(controls, "copy_by_program", lambda text: None)


@pytest.fixture
def session(settings):
    return FakeSession(settings)
