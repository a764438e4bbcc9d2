"""The mark `alone`: the other worker waits, since sound in real time needs both cores."""

import fcntl
import os
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def _locked(path, kind):
    descriptor = os.open(path, os.O_RDONLY)
    fcntl.flock(descriptor, kind)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def pytest_collection_modifyitems(items):
    """These first, when no long test keeps them waiting. The quick ones last, to end together."""

    def place(item):
        return not item.get_closest_marker("alone"), "duplex" not in item.path.parts

    items.sort(key=place)


@pytest.hookimpl(wrapper=True, tryfirst=True)  # so that the wait is outside the test's timeout
def pytest_runtest_protocol(item):
    kind = fcntl.LOCK_EX if item.get_closest_marker("alone") else fcntl.LOCK_SH
    # Without the queue, a run of other tests could keep the floor for good.
    with _locked(Path(__file__).parent, fcntl.LOCK_EX) as queue, _locked(__file__, kind):
        fcntl.flock(queue, fcntl.LOCK_UN)
        return (yield)
