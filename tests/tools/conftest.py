from dataclasses import replace

import pytest

from tests.support.workbench import Workbench


@pytest.fixture
def open_bench(settings, tmp_path, monkeypatch):
    """Starts toolboxes on one data folder. Their commands run in the test's own folder."""
    monkeypatch.chdir(tmp_path)
    benches = []

    def start(**changes):
        benches.append(Workbench(replace(settings, **changes)))
        benches[-1].toolbox.start()
        return benches[-1]

    yield start
    for bench in benches:
        bench.toolbox.close()


@pytest.fixture
def bench(open_bench):
    return open_bench()
