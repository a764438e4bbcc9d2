import pytest

from sonia_tui.engines.duplex.voicechat.engine import VoiceChatEngine
from sonia_tui.engines.duplex.voicechat.timeline import BOS, OUTPUT_SAMPLES
from tests.engines.duplex.voicechat.scripted import Rig, encode


def speaking(settings, **changes):
    rig = Rig(settings, **changes)
    rig.say("hello")
    rig.language.texts += [BOS, *encode("a" * 300)]
    return rig


@pytest.mark.parametrize(
    ("milliseconds", "details", "steps"),
    [
        (87, {"waiting": 2}, 8),
        (88.1, {}, 2),
        (10, {"waiting": 3}, 2),
        (119, {"waiting": 5}, 2),
        (120.1, {}, 1),
        (10, {"waiting": 6}, 1),
        (10, {"skipped": 1}, 1),
    ],
)
def test_refinement_falls_under_load_and_recovers(settings, milliseconds, details, steps):
    rig = speaking(settings)
    rig.speech_seconds = milliseconds / 1000
    rig.frame(**details)
    rig.speech_seconds = 0.92 * 0.08  # the published RTF is enough to recover
    rig.pause(102)
    assert set(rig.speech.steps[1:99]) == {steps}
    assert rig.speech.steps[-1] == 8


def test_a_recording_keeps_full_refinement(settings):
    rig = speaking(settings, live=False)
    rig.speech_seconds = 1
    rig.pause(5)
    assert rig.speech.steps == [8] * 5
    assert rig.dialogue.laps_ms["speech"] == pytest.approx(1000)


def test_a_sustained_overload_is_one_episode(settings):
    rig = Rig(settings)
    for _ in range(10):
        rig.frame(skipped=2)
        rig.pause(50)
    assert [notice.level for notice in rig.of("notice")] == ["warning"]
    rig.pause(50)
    assert "1.6 s" in rig.of("notice")[1].text
    rig.frame(skipped=1)
    assert len(rig.of("notice")) == 3


def test_a_turn_survives_an_overload_and_skipped_words_are_marked(settings):
    rig = Rig(settings)
    rig.say("turn off")
    rig.frame(skipped=3)
    rig.frame(" lights", skipped=1)
    assert rig.pause_until("speaking") == 40
    assert rig.lines() == [("user", "turn off [audio skipped] lights")]
    assert VoiceChatEngine.capabilities.max_queued_frames == 8


@pytest.mark.parametrize(("pause", "words"), [(2, "[audio skipped] yes"), (20, "yes")])
def test_audio_lost_just_before_a_word_is_marked(settings, pause, words):
    rig = Rig(settings)
    rig.frame(skipped=5)
    rig.pause(pause)
    rig.say("yes")
    rig.pause(10)
    assert rig.toolbox.offered[0][0] == words


@pytest.mark.parametrize(("changes", "first"), [({}, 3), ({"prebuffer_frames": 5}, 5)])
def test_playback_buffers_a_few_frames_and_eight_after_a_gap(settings, changes, first):
    rig = speaking(settings, **changes)

    def frames_until_playing():
        position, frames = rig.player.position, 0
        while rig.player.position == position:
            rig.frame()
            frames += 1
        return frames

    assert frames_until_playing() == first
    rig.player.pull(10 * OUTPUT_SAMPLES)
    assert frames_until_playing() == 8
