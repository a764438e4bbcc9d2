import pytest

from tests.support.calendars import WEEK, CalendarServer, calendar


@pytest.fixture
def having(open_bench, rome, tmp_path):
    """Starts a toolbox with one calendar of these parts, which only the grammars understand."""

    def start(*parts, **changes):
        (file := tmp_path / "mine.ics").write_text(calendar(*parts) if parts else WEEK)
        return open_bench(**{"calendar": (str(file),)} | changes)

    return start


@pytest.fixture
def server():
    with CalendarServer() as server:
        yield server
