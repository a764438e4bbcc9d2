from dataclasses import replace

import numpy as np

from sonia_tui.engines.audio.chime import chime
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.duplex.voicechat.timeline import BOS, EOS, OUTPUT_SAMPLES, PAD
from sonia_tui.tools.contract import Announcement
from tests.engines.duplex.voicechat.scripted import Rig, decode, encode


def test_a_question_and_its_reply_become_lines(settings):
    rig = Rig(settings)
    rig.exchange("how far", "Far.")
    assert rig.lines() == [("user", "how far"), ("assistant", "Far.")]
    assert [caption.text for caption in rig.of("caption")] == ["how", "how far", ""]
    assert [partial.text for partial in rig.of("partial")] == ["F", "Fa", "Far", "Far."]
    assert [step.step for step in rig.of("timeline")] == ["phrase", "pronunciation_ended"]
    [latency] = rig.of("latency")
    assert latency.stages_ms == {"end_of_turn": 80, "synthesis": 160, "buffer": 160}
    assert rig.speech.tokens == [PAD, PAD, BOS, *encode("Far."), *[PAD] * 16, EOS]


def test_every_frame_reaches_the_model_and_idle_silence_is_no_gap(settings):
    rig = Rig(settings)
    rig.pause(30)
    rig.exchange("hello", "Hi.")
    rig.pause(30)
    assert len(rig.language.positions) == len(rig.speech.tokens) == len(rig.played)
    assert (rig.player.gaps, rig.player.queued) == (0, 0)


def test_a_recording_gets_sound_for_every_frame(settings):
    rig = Rig(settings, live=False)
    rig.pause(5)
    rig.exchange("hello", "Hi.")
    assert rig.player.position == len(rig.played) * OUTPUT_SAMPLES


def test_a_recording_goes_on_until_it_is_answered(settings):
    rig = Rig(settings, live=False)
    assert not rig.dialogue.expects_more
    rig.say("hello")
    rig.language.texts += [PAD] * 70 + encode("Hi")  # its first word is 2.4 s in coming
    while rig.dialogue.expects_more:
        assert not rig.dialogue.working
        rig.frame()
    assert rig.speech.tokens[-50:] == [BOS, *[PAD] * 30, *encode("Hi"), *[PAD] * 16, EOS]


def test_a_word_captioned_after_the_reply_began_stays_in_the_question(settings):
    rig = Rig(settings)
    rig.say("how")
    rig.language.texts += [BOS, *encode("Far.")]
    rig.frame()
    rig.say("far")
    rig.pause_until("listening")
    assert rig.lines() == [("user", "how far"), ("assistant", "Far.")]


def test_talking_over_a_reply_cuts_it_to_what_was_heard(settings):
    rig = Rig(settings)
    rig.say("count")
    rig.language.texts += [BOS, *encode("one two three four five six " * 9)]
    rig.pause(12)
    rig.say("stop " * 40)
    assert (rig.dialogue.barge_ins, rig.player.queued) == (1, 0)
    assert rig.conversation.lines()[1].interrupted
    rig.pause_until("speaking")
    assert rig.lines() == [
        ("user", "count"),
        ("assistant", "one two"),
        ("user", "stop " * 39 + "stop"),
    ]


def test_stop_closes_the_turn_in_the_model_and_the_voice(settings):
    rig = Rig(settings)
    rig.say("count")
    rig.language.texts += [BOS, *encode("one two three four five six")]
    rig.pause(20)
    rig.dialogue.stop()
    assert (rig.speech.tokens[-1], rig.player.queued) == (EOS, 0)
    rig.pause(100)
    assert rig.language.positions[21][1] == EOS
    assert rig.lines() == [("user", "count"), ("assistant", "one")]


def test_releasing_push_to_talk_ends_the_turn(settings):
    rig = Rig(settings)
    rig.say("hello")
    for _ in range(10):
        rig.frame(muted=True)
    assert rig.dialogue.activity == "speaking"


def test_only_with_greet_does_it_speak_first(settings):
    for greet in (False, True):
        rig = Rig(settings, greet=greet)
        rig.language.texts += [BOS, *encode("Hi.")]
        rig.pause(30)
        assert rig.lines() == [("assistant", "Hi.")] * greet
        assert ("greeting" in rig.language.prompt) == greet


def test_an_announcement_waits_for_a_gap_and_the_model_knows_it_was_said(settings):
    rig = Rig(settings)
    rig.say("hello")
    rig.dialogue.announcements.add(Announcement("t1", "report", "Tea.", "en"))
    rig.exchange("there", "Hi.")
    rig.language.texts += encode("its own words")
    rig.pause_until("listening")
    rig.frame()
    assert rig.lines()[1:] == [("assistant", "Hi."), ("assistant", "Tea.")]
    assert rig.language.said() == "Hi.Tea."
    assert rig.toolbox.reports == [("t1", True)]


def test_a_ring_starts_with_a_chime(settings):
    rig = Rig(settings)
    rig.dialogue.announcements.add(Announcement("t1", "ring", "Tea.", "en"))
    rig.pause(1)
    assert np.array_equal(rig.played[0], chime(22_050)[:OUTPUT_SAMPLES])
    rig.pause_until("listening")
    assert not rig.toolbox.reports  # the chime holds its last words back
    rig.pause(5)
    assert rig.toolbox.reports == [("t1", True)]


def test_a_withdrawn_announcement_is_dropped_even_mid_word(settings):
    rig = Rig(settings)
    first, second = (Announcement(name, "report", name * 20, "en") for name in "ab")
    rig.dialogue.announcements.add(first)
    rig.dialogue.announcements.add(second)
    first.withdrawn.cancel()
    rig.pause(3)
    second.withdrawn.cancel()
    rig.pause(3)
    assert decode(rig.speech.tokens) == "bbb"
    assert rig.toolbox.reports == [("b", False)]


def change(rig, cut, *arguments):
    rig.dialogue.stop()
    cut(*arguments)
    rig.dialogue.history_changed()
    return rig.language.heard(), rig.language.said()


def test_rewind_undo_and_clear_change_what_the_model_remembers(settings):
    rig = Rig(settings)
    rig.exchange("one", "First.")
    rig.exchange("two", "Second.")
    assert change(rig, rig.conversation.rewind, 2) == (" one", "First.")
    assert change(rig, rig.conversation.undo) == (" one two", "First.Second.")
    assert change(rig, rig.conversation.rewind, 3) == (" one two", "First.")
    assert rig.language.text == PAD
    assert change(rig, rig.conversation.clear) == ("", "")
    assert not rig.of("notice")


def test_a_checkpoint_past_the_memory_budget_is_said_to_be_lost(settings):
    rig = Rig(settings)
    for _ in range(5):
        rig.exchange("again", "Yes.")
    assert change(rig, rig.conversation.rewind, 2) == ("", "")
    assert "Checkpoint 2 cannot be restored" in rig.of("notice")[0].text


def test_clear_takes_up_a_changed_prompt(settings):
    rig = Rig(settings)
    rig.exchange("one", "First.")
    rig.context.settings = replace(settings, system_prompt_text="Be a pirate.")
    change(rig, rig.conversation.clear)
    assert rig.language.prompt.startswith("Be a pirate.")


def test_a_restart_says_that_the_model_remembers_nothing(settings):
    earlier = Conversation()
    earlier.add_user("hello", "en")
    assert "does not remember" in Rig(settings, conversation=earlier).of("notice")[0].text


def test_an_endless_utterance_is_cut_into_lines(settings):
    rig = Rig(settings)
    rig.say("on " * 1501)
    assert len(rig.lines()[0][1].split()) == 1500


def test_a_long_reply_ends_for_a_ring(settings):
    rig = Rig(settings)
    rig.say("tell a story")
    rig.language.texts += [BOS, *encode("on and " * 50)]
    rig.pause_until("speaking")
    rig.dialogue.announcements.add(Announcement("t1", "ring", "Tea.", "en"))
    rig.pause(5000 // 80)
    assert "Tea." in decode(rig.speech.tokens)
