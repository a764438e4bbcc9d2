import numpy as np

from sonia_tui.engines.audio.player import MAX_QUEUED_SECONDS, Player

RATE = 1000


def sound(count):
    return np.full(count, 0.5, np.float32)


def test_running_dry_is_a_gap_only_before_the_end():
    player = Player(RATE)
    player.play(sound(30))
    player.pull(40)
    player.play(sound(30))
    player.finish()
    player.pull(40)
    assert (player.gaps, player.position) == (1, 60)


def test_it_buffers_more_after_a_gap():
    player = Player(RATE)
    player.set_prebuffer(first=30, after_gap=80)
    player.play(sound(20))
    assert not player.pull(20).any()
    player.play(sound(10))
    assert player.pull(40)[:30].all()
    player.play(sound(70))
    assert not player.pull(20).any()
    player.play(sound(10))
    assert player.pull(20).all()


def test_a_pause_fades_out_and_loses_nothing():
    player = Player(RATE)
    player.play(sound(100))
    player.pull(20)
    player.paused = True
    tail = player.pull(20)
    assert np.abs(np.diff([0.5, *tail])).max() < 0.2
    assert (tail[-1], player.queued) == (0, 80)


def test_the_recent_level_outlasts_the_sound_by_half_a_second():
    player = Player(RATE)
    player.play(sound(20))
    levels = [(player.pull(20), player.recent_level)[1] for _ in range(30)]
    assert (levels[24], levels[29]) == (0.5, 0)


def test_the_queue_is_bounded():
    player = Player(RATE)
    player.play(sound(MAX_QUEUED_SECONDS * RATE + 1))
    player.play(sound(7))
    assert player.dropped == 7
