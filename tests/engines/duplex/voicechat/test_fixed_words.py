from sonia_tui.tools.contract import Announcement
from tests.engines.duplex.voicechat.scripted import Rig, decode

WRITTEN = "It's 7:30 AM, and -2 °C outside."


def announcing(settings):
    rig = Rig(settings)
    rig.dialogue.announcements.add(Announcement("t1", "report", WRITTEN, "en"))
    rig.pause_until("speaking")
    return rig


def test_fixed_text_is_voiced_in_words_and_shown_as_written(settings):
    rig = announcing(settings)
    rig.pause_until("listening")
    said = "It's seven thirty a m, and minus two degrees Celsius outside."
    assert decode(rig.speech.tokens) == said
    assert rig.lines() == [("assistant", WRITTEN)]
    assert all(WRITTEN.startswith(partial.text) for partial in rig.of("partial"))


def test_cut_short_it_keeps_the_start_of_what_was_written(settings):
    rig = announcing(settings)
    rig.pause(50)
    rig.dialogue.stop()
    [(_, kept)] = rig.lines()
    assert kept and WRITTEN.startswith(f"{kept} ")
