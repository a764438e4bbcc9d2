# ruff: noqa: E402

import numpy as np

from tests.engines.duplex.mlx_extra import need_mlx

need_mlx()

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines import aide
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.duplex.personaplex.streams import (
    AGENT,
    AGENT_SILENCE,
    FRAME_SAMPLES,
    PAD,
    TEXT,
)
from sonia_tui.engines.events import Assistant, Caption, Latency, Notice, Partial, User
from tests.engines.duplex.personaplex.rig import SILENCE, VOICE, scripted


def memory(rig):
    return rig.engine.speaker.generator.memory()


def test_the_seed_repeats_a_run_and_the_voice_prompt_and_sampling_change_it(load):
    def sound(**changes):
        return load(**changes).feed(VOICE, 4, waiting=1)

    first = sound()
    np.testing.assert_array_equal(sound(), first)
    for change in (
        {"seed": 2},
        {"voice": "VARF2"},
        {"system_prompt_text": "tea"},
        {"audio_top_k": 1},
        {"text_temperature": 50, "text_top_k": 0},
    ):
        assert not np.array_equal(sound(**change), first), change


def test_the_penalty_keeps_a_word_from_coming_back_within_thirty_frames(greedy):
    greedy.change_settings(repetition_penalty=1000)
    greedy.feed(SILENCE, 30)
    words = [token for token in memory(greedy)[:, TEXT] if token > PAD]
    assert len(set(words)) == len(words) > 20


def test_each_frame_gives_sound_live_text_and_its_stages(greedy):
    assert greedy.feed(SILENCE, 5).any()
    assert greedy.player.position == 5 * FRAME_SAMPLES
    spoken = greedy.engine.speaker.tokenizer.decode(memory(greedy)[:, TEXT].tolist())
    assert greedy.of(Partial)[-1].text == spoken.rstrip("\ufffd").strip() != ""
    assert list(greedy.engine.laps_ms) == ["encode", "temporal", "depformer", "decode"]
    assert greedy.engine.activity == "speaking" and not greedy.engine.working


def test_stop_silences_the_speaker_and_the_model_hears_itself_stop(greedy):
    greedy.feed(SILENCE, 6)
    heard = greedy.of(Partial)[-1].text
    greedy.feed(SILENCE, 4, plays=False)
    greedy.engine.stop()
    assert greedy.of(Assistant) == [Assistant(heard, 1, interrupted=True)]

    assert not greedy.feed(SILENCE, 15)[FRAME_SAMPLES:].any()
    assert greedy.engine.activity == "listening"
    assert memory(greedy)[-1, : AGENT.stop].tolist() == [PAD, *AGENT_SILENCE]
    assert greedy.feed(SILENCE, 2).any()


def test_rewind_clear_and_undo_change_what_the_model_remembers(greedy):
    opening = greedy.feed(SILENCE, 5)
    remembered = {}
    for checkpoint in (1, 2):
        greedy.engine.stop()
        remembered[checkpoint] = memory(greedy)
        greedy.feed(SILENCE, 20)

    greedy.change_history(greedy.conversation.rewind, 1)
    np.testing.assert_array_equal(memory(greedy), remembered[1])
    greedy.change_history(greedy.conversation.undo)
    np.testing.assert_array_equal(memory(greedy)[:25], remembered[2])
    greedy.change_history(greedy.conversation.clear)
    np.testing.assert_array_equal(greedy.feed(SILENCE, 5), opening)
    assert not greedy.of(Notice)


def test_after_a_restart_old_lines_are_said_to_be_forgotten_and_cannot_be_restored(load):
    conversation = Conversation()
    conversation.add_user("Hello", "en")
    rig = load(conversation=conversation)
    rig.feed(SILENCE, 3)
    rig.change_history(conversation.rewind, 1)
    restarted, refused = rig.of(Notice)
    assert "does not remember" in restarted.text and "cannot be restored" in refused.text
    assert not len(memory(rig))


def test_the_users_line_does_not_remember_the_answer_that_had_begun(greedy):
    greedy.feed(VOICE, 4)
    greedy.feed(SILENCE, 12)
    greedy.settle()
    greedy.change_history(greedy.conversation.rewind, greedy.of(User)[0].checkpoint)
    assert len(memory(greedy)) in (4, 5)  # the resampler may carry the last block over


def test_a_question_is_captioned_answered_and_then_a_recording_may_end(greedy):
    say = scripted(greedy)
    greedy.feed(VOICE, 8)
    greedy.run_next_post()
    assert greedy.of(Caption) == [Caption("who was")]
    greedy.talk(SILENCE, 3)
    say("Noon.")
    greedy.talk(SILENCE, 19)
    assert greedy.engine.expects_more
    greedy.feed(SILENCE, 1)
    assert greedy.conversation.lines() == (User("Who was Plato?", "en", 1), Assistant("Noon.", 2))
    assert greedy.of(Caption)[-1].text == "" and not greedy.engine.expects_more
    [latency] = greedy.of(Latency)
    assert latency.stages_ms["end_of_turn"] in (160, 240, 320)


def test_max_steps_bounds_the_frames_after_the_users_last_word(load):
    rig = load(max_steps=12)
    rig.feed(VOICE, 14, waiting=1)
    frames = 0
    while rig.engine.expects_more:
        rig.feed(SILENCE, 1)
        frames += 1
    assert frames in (12, 13)


def test_a_slow_transcript_still_comes_before_its_answer(greedy, dictation):
    say = scripted(greedy)
    dictation.may_answer.clear()
    greedy.feed(VOICE, 4)
    say("Noon, I think.")
    greedy.feed(SILENCE, 40)
    assert greedy.engine.working and not greedy.conversation.entries
    dictation.may_answer.set()
    greedy.settle()
    greedy.engine.tick()
    assert [type(line) for line in greedy.conversation.lines()] == [User, Assistant]


def test_words_still_being_transcribed_do_not_enter_a_cleared_conversation(greedy, dictation):
    scripted(greedy)
    greedy.feed(VOICE, 4)
    dictation.may_answer.clear()
    greedy.feed(SILENCE, 12)
    greedy.change_history(greedy.conversation.clear)
    dictation.may_answer.set()
    greedy.run_next_post()
    assert not greedy.conversation.entries


def test_a_stuck_recogniser_holds_a_bounded_number_of_utterances(greedy, dictation):
    scripted(greedy)
    dictation.may_answer.clear()
    for _ in range(9):
        greedy.feed(VOICE, 3, waiting=1)
        greedy.feed(SILENCE, 12, waiting=1)
    dictation.may_answer.set()
    greedy.settle()
    assert len(greedy.of(User)) == 8
    assert ["too far behind" in notice.text for notice in greedy.of(Notice)] == [True]


def test_yielding_to_the_user_counts_as_a_barge_in(greedy):
    scripted(greedy)("It is about")
    greedy.feed(SILENCE, 7)
    greedy.feed(VOICE, 10)
    assert (greedy.of(Assistant), greedy.engine.barge_ins) == (
        [Assistant("It is about", 1, True)],
        1,
    )


def test_when_behind_captions_give_way_and_dropped_audio_is_marked(greedy, dictation):
    scripted(greedy)
    greedy.feed(VOICE, 20, waiting=7, skipped=1)
    greedy.feed(SILENCE, 12, waiting=2)
    greedy.settle()
    assert (dictation.captions, greedy.of(User)[0].text) == (0, "Who was Plato? […]")


def test_a_failed_transcript_is_reported_and_the_next_one_works(greedy, dictation):
    scripted(greedy)
    for dictation.fault in (SoniaError("The server is down."), None):
        greedy.feed(VOICE, 4)
        greedy.feed(SILENCE, 12)
        greedy.settle()
    assert "The server is down." in greedy.of(Notice)[0].text
    assert len(greedy.of(User)) == 1


def test_without_a_recogniser_it_says_so_and_still_talks(load, monkeypatch):
    def refuse(*_):
        raise SoniaError("No model.")

    monkeypatch.setattr(aide, "open_recogniser", refuse)
    rig = load()
    assert "recognition" not in rig.models and "No model." in rig.of(Notice)[0].text
    assert rig.feed(VOICE, 3).any()


def test_live_playback_buffers_and_a_backlog_is_paid_off_in_silence_only(load):
    rig = load(live=True)
    scripted(rig)("A long reply.")
    assert not rig.feed(SILENCE, 2).any() and rig.feed(SILENCE, 1).any()
    rig.feed(SILENCE, 10, plays=False)
    assert rig.player.queued == 12 * FRAME_SAMPLES
    assert np.count_nonzero(rig.feed(SILENCE, 40).reshape(40, -1).std(axis=1) > 0.1) == 12
    assert (rig.player.queued, rig.player.gaps) == (4 * FRAME_SAMPLES, 0)
