import pytest


@pytest.fixture
def sonia(open_bench, learner, rome):
    """A toolbox with the real classifier."""
    return open_bench(learner)
