import json
from dataclasses import replace

import pytest

from sonia_tui.engines.models import speed
from sonia_tui.engines.models.choosing import start_afresh
from sonia_tui.engines.models.speed import Speed, speed_here

CRAWL = Speed(1.0, 1.0)


@pytest.fixture
def kept(settings):
    """A measure that no machine would give."""
    speed_here(settings)
    file = settings.cache_dir / "speed.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | vars(CRAWL)))
    return file


def test_the_measure_is_kept_until_the_language_model_is_downloaded_again(settings, kept, hub):
    start_afresh("voice", "", settings)
    assert speed_here(settings) == CRAWL
    start_afresh("language", "", settings)
    assert speed_here(settings) != CRAWL


def test_other_hardware_is_measured_again(settings, kept, monkeypatch):
    monkeypatch.setattr(speed, "hardware", lambda: "another")
    assert speed_here(settings) != CRAWL


@pytest.mark.parametrize("rate", ["0", "NaN", "null", '"fast"', "[", "1e999"])
def test_a_damaged_measure_is_replaced(settings, kept, rate):
    kept.write_text(kept.read_text().replace('"memory": 1.0', f'"memory": {rate}'))
    assert speed_here(settings).memory == json.loads(kept.read_text())["memory"] > 1


def test_a_cache_that_cannot_be_written_is_no_obstacle(settings, kept):
    assert speed_here(replace(settings, cache_dir=kept / "not a folder")).arithmetic > 1
