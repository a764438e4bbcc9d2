"""When each engine says an announcement, on a virtual clock."""

import pytest

from sonia_tui.engines.speaking.announcement_policy import (
    ONE_VOICE,
    PAUSING,
    SECOND_VOICE,
    Act,
    AnnouncementPolicy,
    Moment,
)
from sonia_tui.tools.contract import Announcement

EVERY = pytest.mark.parametrize("manners", [PAUSING, SECOND_VOICE, ONE_VOICE])


def holding(manners, *kinds):
    policy = AnnouncementPolicy(manners)
    for number, kind in enumerate(kinds):
        policy.add(Announcement(str(number), kind, kind, "en"), 0)
    return policy


def acts(policy, moment, seconds, is_asking=False):
    """All but the waits, asked once a second: when, what, and the kinds that it says."""
    decided = ((now, *policy.decide(moment, is_asking, now)) for now in seconds)
    return [(at, act, [x.kind for x in said]) for at, act, said in decided if act is not Act.WAIT]


@EVERY
def test_at_a_gap_the_most_urgent_comes_first_and_each_comes_once(manners):
    policy = holding(manners, "report", "ring", "question")
    said = [kinds for _, _, kinds in acts(policy, Moment.GAP, range(9))]
    assert (said, len(policy)) == ([["question"], ["ring"], ["report"]], 0)


@EVERY
@pytest.mark.parametrize("moment", [Moment.USER, Moment.FIXED])
def test_nothing_cuts_into_the_user_or_into_fixed_words(manners, moment):
    policy = holding(manners, "report", "ring", "question")
    assert (acts(policy, moment, range(60)), len(policy)) == ([], 3)


@EVERY
def test_one_that_was_withdrawn_is_not_said(manners):
    policy = holding(manners)
    policy.add(ring := Announcement("t1", "ring", "Tea.", "en"))
    ring.withdrawn.cancel()
    assert (len(policy), acts(policy, Moment.GAP, range(3))) == (0, [])


@pytest.mark.parametrize(("manners", "first"), [(PAUSING, 3), (SECOND_VOICE, 0), (ONE_VOICE, 0)])
def test_between_a_question_and_its_answer_a_ring_only_chimes(manners, first):
    policy = holding(manners, "report", "ring")
    chimes = [(first + 8 * count, Act.CHIME, []) for count in range(3)]
    assert acts(policy, Moment.GAP, range(20), is_asking=True) == chimes
    assert acts(policy, Moment.GAP, [20]) == [(20, Act.SAY, ["ring"])]


@pytest.mark.parametrize("moment", [Moment.THINKING, Moment.REPLY])
def test_only_rings_cut_into_a_reply_that_can_pause(moment):
    policy = holding(PAUSING, "report", "ring", "ring")
    assert acts(policy, moment, range(60)) == [(3, Act.CUT_IN, ["ring", "ring"])]


@pytest.mark.parametrize(("kind", "at"), [("question", 0), ("ring", 3), ("report", 15)])
def test_a_second_voice_takes_over_after_a_wait_for_each_kind(kind, at):
    policy = holding(SECOND_VOICE, kind)
    assert acts(policy, Moment.REPLY, range(60)) == [(at, Act.TAKE_OVER, [kind])]


def test_one_voice_ends_its_reply_for_a_ring_and_says_it_at_the_gap():
    policy = holding(ONE_VOICE, "report", "ring")
    assert acts(policy, Moment.REPLY, range(4)) == [(3, Act.END_REPLY, [])]
    assert acts(policy, Moment.GAP, [4]) == [(4, Act.SAY, ["ring"])]


@pytest.mark.parametrize(("manners", "at"), [(SECOND_VOICE, 10), (PAUSING, 11), (ONE_VOICE, 13)])
def test_each_counts_the_wait_from_its_own_start(manners, at):
    policy = holding(manners, "ring")
    assert acts(policy, Moment.USER, range(8)) + acts(policy, Moment.FIXED, range(8, 10)) == []
    assert acts(policy, Moment.REPLY, range(10, 20))[0][0] == at
