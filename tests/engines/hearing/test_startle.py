from sonia_tui.engines.hearing.startle import Startle

QUIET = [0.002] * 30


def held(levels, startle=None, over_a_reply=True):
    startle = startle or Startle()
    return [startle.frame(level, over_a_reply) or startle.holds for level in levels]


def test_a_knock_pauses_a_reply_at_once_and_briefly():
    holds = held([*QUIET, 0.1, *QUIET])
    assert (holds.index(True), sum(holds)) == (len(QUIET), 12)


def test_an_echo_pauses_nothing():
    assert not any(held([*QUIET, 0.1, *QUIET], over_a_reply=False))


def test_typing_pauses_a_reply_only_when_it_begins():
    assert not any(held([0.08, *[0.002] * 7] * 20)[16:])


def test_the_last_question_does_not_deafen_it_to_the_next():
    startle = Startle()
    held([*QUIET, 0.1, 0.2, 0.2], startle, over_a_reply=False)
    startle.was_speech()
    assert held([*QUIET, 0.05], startle)[-1]
