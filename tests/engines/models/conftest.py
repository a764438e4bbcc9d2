from dataclasses import replace

import pytest

from tests.support.hub import hub  # noqa: F401


@pytest.fixture
def settings(settings, tmp_path):
    return replace(settings, cache_dir=tmp_path / "cache")
