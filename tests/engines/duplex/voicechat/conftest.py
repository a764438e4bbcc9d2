import pytest

from tests.engines.duplex.voicechat.tiny import build_tiny


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    """One quantised checkpoint in each layout. Tests copy one before they damage it."""
    root = tmp_path_factory.mktemp("voicechat")
    return {layout: build_tiny(root / layout, layout) for layout in ("bundle", "mlx-audio")}
