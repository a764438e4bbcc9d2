import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.engines.audio.ports import rms
from sonia_tui.engines.audio.resampler import Resampler
from tests.engines.audio.ends import tone

RATES = [(48_000, 16_000), (44_100, 16_000), (22_050, 48_000), (8_000, 24_000), (24_000, 44_100)]


@pytest.mark.parametrize(("rate_in", "rate_out"), RATES)
def test_a_tone_comes_out_clean_after_the_stated_delay(rate_in, rate_out):
    resampler = Resampler(rate_in, rate_out)
    out = resampler(tone(1000, rate_in, rate_in))
    exact = 0.3 * np.sin(2 * np.pi * 1000 * (np.arange(rate_out) / rate_out - resampler.delay_s))
    assert resampler.delay_s <= 0.002
    assert np.abs(out - exact)[200:].max() < 3e-4


def test_what_the_lower_rate_cannot_hold_is_removed():
    high = tone(10_000, 48_000, 48_000)
    assert rms(Resampler(48_000, 16_000)(high)[100:]) < rms(high) / 1000


def test_a_sound_rings_on_into_the_silent_block_after_it():
    sound = np.concatenate([tone(700, 22_050, 441), np.zeros(882, "f"), tone(700, 22_050, 441)])
    resampler = Resampler(22_050, 48_000)
    pieces = [resampler(piece) for piece in np.split(sound, 4)]
    assert [bool(piece.any()) for piece in pieces] == [True, True, False, True]
    np.testing.assert_allclose(np.concatenate(pieces), Resampler(22_050, 48_000)(sound), atol=1e-6)


@given(st.sampled_from(RATES), st.lists(st.integers(0, 2000), max_size=8))
def test_block_sizes_do_not_change_the_sound(rates, cuts):
    sound, resampler = tone(700, rates[0], 2000), Resampler(*rates)
    pieces = [resampler(piece) for piece in np.split(sound, sorted(cuts))]
    np.testing.assert_allclose(np.concatenate(pieces), Resampler(*rates)(sound), atol=1e-6)
