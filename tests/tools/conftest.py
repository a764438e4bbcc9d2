import time
from dataclasses import replace

import pytest

from sonia_tui.tools import toolbox
from tests.support.workbench import StillClocks, Workbench


@pytest.fixture
def clocks(monkeypatch):
    clocks = StillClocks()
    monkeypatch.setattr(toolbox, "Clocks", lambda: clocks)
    return clocks


@pytest.fixture
def move_to(monkeypatch):
    """Puts the machine in a time zone."""

    def move(zone):
        patch.setenv("TZ", zone)
        time.tzset()

    with monkeypatch.context() as patch:
        yield move
    time.tzset()


@pytest.fixture
def rome(clocks, move_to):
    """Ten in the morning of Wednesday 24 March 2027. The clocks go forward on Sunday."""
    move_to("Europe/Rome")
    clocks.set_to("2027-03-24 10:00")
    return clocks


@pytest.fixture
def open_bench(settings, tmp_path, monkeypatch):
    """Starts toolboxes on one data folder. Their commands run in the test's own folder."""
    monkeypatch.chdir(tmp_path)
    benches = []

    def start(sense=None, readers=None, **changes):
        benches.append(Workbench(replace(settings, **changes), sense, readers))
        benches[-1].toolbox.start()
        return benches[-1]

    yield start
    for bench in benches:
        bench.toolbox.close()


@pytest.fixture
def bench(open_bench):
    return open_bench()
