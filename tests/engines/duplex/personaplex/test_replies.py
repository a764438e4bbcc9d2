"""The rules that turn an endless stream into lines. Time is counted in frames."""

import numpy as np

from sonia_tui.config import limits
from sonia_tui.engines.duplex.personaplex.replies import Replies, Reply
from sonia_tui.engines.duplex.personaplex.streams import PAD
from sonia_tui.engines.hearing.utterances import Utterances

LOUD = 0.1


def spelling():
    """Each token is one byte of UTF-8."""
    return Replies(lambda tokens: bytes(tokens).decode(errors="replace"))


def say(replies, text, user_talking=False):
    return [replies.push(byte, LOUD, n, user_talking) for n, byte in enumerate(text.encode(), 1)]


def frames_until_it_ends(replies, level=0.0, user_talking=False):
    for frames in range(1, 100):
        if reply := replies.push(PAD, level, 0, user_talking):
            return frames, reply
    return None


def test_control_tokens_and_wordless_sound_are_no_reply():
    replies = spelling()
    for token in (0, 1, 2, 3):
        replies.push(token, LOUD, 0, False)
    assert not replies.under_way


def test_a_character_is_shown_only_once_it_is_whole():
    replies, shown = spelling(), []
    for byte in "a€".encode():
        replies.push(byte, LOUD, 0, False)
        shown.append(replies.text)
    assert shown == ["a", "a", "a", "a€"]


def test_fifteen_silent_frames_end_a_reply_and_a_shorter_pause_does_not():
    replies = spelling()
    say(replies, "One.")
    assert not any(replies.push(PAD, 0, 0, False) for _ in range(14))
    say(replies, " Two.")
    assert frames_until_it_ends(replies) == (15, Reply("One. Two.", False, 15))
    assert (replies.text, replies.under_way, replies.awaited) == ("", False, False)


def test_a_reply_that_trails_off_in_noise_ends_too():
    replies = spelling()
    say(replies, "So")
    assert frames_until_it_ends(replies, LOUD)[0] == 50


def test_an_endless_reply_is_cut_into_lines(monkeypatch):
    monkeypatch.setattr(limits, "REPLY_CHARACTERS", 4)
    assert [reply.text for reply in say(spelling(), "abcdefgh") if reply] == ["abcd", "efgh"]


def test_falling_silent_in_mid_sentence_under_the_users_voice_is_an_interruption():
    for text, overlapped, interrupted in (
        ("It is a", True, True),
        ("It is.", True, False),
        ("It is a", False, False),
    ):
        replies = spelling()
        say(replies, text, overlapped)
        assert frames_until_it_ends(replies, user_talking=True) == (5, Reply(text, interrupted, 5))


def test_a_cut_keeps_only_what_had_played():
    replies = spelling()
    say(replies, "Hello there")
    assert replies.cut(played=5) == Reply("Hello", True, 0)
    assert replies.cut(played=5) is None


def test_a_cut_after_the_last_word_has_played_interrupts_nothing():
    replies = spelling()
    say(replies, "Hi.")
    for _ in range(6):
        replies.push(PAD, 0, 0, False)
    assert replies.cut(played=3) == Reply("Hi.", False, 6)


def test_an_answer_is_awaited_for_five_seconds_and_a_greeting_is_not_one():
    replies = spelling()
    say(replies, "Hi")
    replies.user_spoke()
    waited = 0
    while replies.awaited:
        replies.push(PAD, 0, 0, False)
        waited += 1
    assert waited == 1 + 62


def utterances_in(probabilities):
    """Each as the numbers of its first and last block."""
    utterances = Utterances()
    blocks = (np.full(512, n, np.float32) for n in range(len(probabilities)))
    ended = map(utterances.push, blocks, probabilities)
    return [(audio[0], audio[-1]) for audio in ended if audio is not None]


def test_an_utterance_has_its_pre_roll_and_outlasts_a_short_pause():
    assert utterances_in([0] * 20 + [1] * 5 + [0] * 24 + [1] + [0] * 40) == [(10, 74)]


def test_a_blip_is_no_utterance():
    assert utterances_in([0, 1, 1, 0] * 10 + [0] * 40) == []


def test_endless_speech_is_cut_at_the_limit_and_nothing_is_lost(monkeypatch):
    monkeypatch.setattr(limits, "UTTERANCE_SECONDS", 4)
    assert utterances_in([1] * 250) == [(0, 124), (125, 249)]
