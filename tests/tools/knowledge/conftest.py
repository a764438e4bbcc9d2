import pytest

from tests.support.zim import encyclopedia


@pytest.fixture(scope="session")
def wikipedia(tmp_path_factory):
    return encyclopedia(tmp_path_factory.mktemp("library") / "wikipedia.zim")


@pytest.fixture
def open_sonia(open_bench, learner, readers):
    return lambda *library, **changes: open_bench(
        learner, readers, library=tuple(map(str, library)) or ("none",), **changes
    )


@pytest.fixture
def sonia(open_sonia, wikipedia):
    return open_sonia(wikipedia)
