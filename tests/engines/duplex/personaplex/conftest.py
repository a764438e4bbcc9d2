import pytest


@pytest.fixture(scope="session")
def bundles(tmp_path_factory):
    """A tiny model in each layout. Copy one before changing it."""
    from tests.engines.duplex.personaplex.tiny import build_bundle

    root = tmp_path_factory.mktemp("personaplex")
    return {layout: build_bundle(root / layout, layout) for layout in ("split", "nvidia")}
