import pytest

from sonia_tui.engines.duplex.voicechat.timeline import BOS, EOS, PAD, Heard
from sonia_tui.engines.duplex.voicechat.turn_taking import TurnTaking

WORD = 500
SPEECH, BLANK = Heard(None, False, " word"), Heard(None)


def run(turns, heard, proposed, frames=1):
    chosen = []
    for _ in range(frames):
        turns.hear(heard)
        chosen.append(turns.choose(proposed))
    return chosen


def replying(forcing=True):
    turns = TurnTaking(forcing, greet=False)
    run(turns, SPEECH, PAD, 39)
    assert run(turns, SPEECH, BOS) == [BOS]
    return turns


def test_forty_blanks_after_speech_force_a_reply():
    turns = TurnTaking(True, greet=False)
    run(turns, SPEECH, PAD)
    run(turns, BLANK, PAD, 39)
    run(turns, SPEECH, PAD)
    assert run(turns, BLANK, PAD, 40) == [PAD] * 39 + [BOS]


@pytest.mark.parametrize("heard", [BLANK, Heard(None, False, "."), Heard(None, False, "")])
def test_without_words_no_reply_is_forced_or_allowed(heard):
    turns = TurnTaking(True, greet=False)
    assert set(run(turns, heard, BOS, 5) + run(turns, BLANK, WORD, 100)) == {PAD}


def test_a_greeting_is_allowed_once():
    turns = TurnTaking(True, greet=True)
    assert [run(turns, BLANK, token)[0] for token in (BOS, EOS, BOS)] == [BOS, EOS, PAD]


def test_forty_fresh_frames_of_speech_interrupt():
    turns = replying()
    assert run(turns, SPEECH, WORD, 40) == [WORD] * 39 + [EOS]
    assert turns.interrupted
    assert run(turns, BLANK, PAD, 40)[-1] == BOS


def test_a_blank_restarts_the_count_to_an_interruption():
    turns = replying()
    chosen = run(turns, SPEECH, WORD, 39) + run(turns, BLANK, WORD) + run(turns, SPEECH, WORD, 39)
    assert EOS not in chosen


def test_without_forcing_only_the_model_begins_and_ends():
    turns = TurnTaking(False, greet=False)
    run(turns, SPEECH, PAD)
    assert BOS not in run(turns, BLANK, PAD, 100)
    assert EOS not in run(replying(forcing=False), SPEECH, WORD, 100)


@pytest.mark.parametrize(("tokens", "pads"), [(0, 125), (5, 16), (6, 18), (30, 90)])
def test_the_pad_after_the_tail_closes_the_turn(tokens, pads):
    turns = replying()
    run(turns, BLANK, WORD, tokens)
    assert run(turns, BLANK, PAD, pads + 2) == [PAD] * pads + [EOS, PAD]
    assert not turns.interrupted


def test_pads_under_the_users_speech_do_not_close_the_turn():
    turns = replying()
    run(turns, BLANK, WORD)
    assert EOS not in run(turns, SPEECH, PAD, 30) + run(turns, BLANK, PAD, 16)


@pytest.mark.parametrize(("meanwhile", "token"), [(BLANK, BOS), (SPEECH, PAD)])
def test_a_held_wish_to_reply_is_granted_unless_the_user_went_on(meanwhile, token):
    turns = TurnTaking(True, greet=False)
    turns.is_held = True
    assert run(turns, SPEECH, BOS) + run(turns, meanwhile, PAD) == [PAD, PAD]
    turns.is_held = False
    assert run(turns, BLANK, PAD) == [token]


@pytest.mark.parametrize(("frames", "interrupted"), [(2, False), (3, True)])
def test_a_model_that_yields_to_the_user_may_answer_them(frames, interrupted):
    turns = replying()
    run(turns, SPEECH, WORD, frames)
    assert run(turns, BLANK, EOS) == [EOS]
    assert turns.interrupted == interrupted
    assert run(turns, BLANK, BOS) == [BOS if interrupted else PAD]
