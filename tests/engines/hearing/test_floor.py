import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sonia_tui.engines.hearing.floor import (
    AMID_TALK_S,
    TRANSITIONS,
    UNNAMED_CHATS,
    WINDOW_S,
    Act,
    Floor,
    Hers,
    Pause,
    Phase,
    Words,
)
from tests.support.outside import PROJECT

SPEAKING = Hers(wants_floor=True, has_sounded=True, is_reply=True)
RINGING = replace(SPEAKING, is_reply=False)
ASKING = Hers(is_reply=True, is_asking=True)
HERS = [
    Hers(), Hers(wants_floor=True, is_reply=True), Hers(is_reply=True), SPEAKING, RINGING, ASKING,
    replace(SPEAKING, is_asking=True),
]  # fmt: skip
OVER = Pause(900, is_likely_over=True, is_over=True, is_reply_ready=True)

words = st.builds(
    Words, st.sampled_from(["", "Mm-hm.", "Stop.", "Blue ones", "What about the queen?"]),
    st.booleans(), st.sampled_from([0.2, 2.0]), st.sampled_from([0.0, 3.0]), st.booleans(),
    st.booleans(), st.booleans(),
)  # fmt: skip
pauses = st.builds(Pause, st.sampled_from([64, 400, 900]), *[st.booleans()] * 4)
unnamed_steps = st.one_of(
    st.tuples(st.just("wait"), st.sampled_from([0.1, 2.0, 10.0])),
    st.tuples(st.just("she"), st.sampled_from(HERS)),
    st.tuples(st.just("heard"), words),
    st.tuples(st.just("paused"), pauses),
    st.tuples(st.sampled_from(["startled", "overheard"]), st.booleans()),
    st.tuples(st.sampled_from(["speak", "speak", "speech_ended", "doze"])),
)
any_steps = unnamed_steps | st.sampled_from(
    [("called",), ("hailed",), ("set_mode", True), ("set_mode", False)]
)


class Room:
    """Does with a floor what an engine does, on a clock that moves only when told to."""

    def __init__(self, needs_name):
        self.floor, self.now, self.turns = Floor(needs_name), 100.0, 0
        self.she(Hers())

    def wait(self, seconds):
        self.now += seconds
        self.she(self.floor.hers)

    def she(self, hers):
        self.floor.advance(self.now, hers)

    def speak(self):
        self.floor.speech_began(self.now)

    def heard(self, words):
        if (act := self.floor.heard(words)) is not Act.NOTHING:
            self.she(ASKING if act is Act.CUT_QUESTION else Hers())
        return act

    def paused(self, pause):
        if (act := self.floor.paused(pause)) is Act.COMMIT:
            self.turns += 1
            self.she(HERS[1])
            self.floor.turn_taken(self.now, is_chat=True)
        elif act in (Act.DROP, Act.DISMISS, Act.HAIL):
            self.floor.speech_ended()
        return act

    def do(self, name, *arguments):
        return getattr(self if hasattr(self, name) else self.floor, name)(*arguments)

    def chat(self, by_name=False):
        """Returns whether she answered."""
        self.wait(2)
        self.speak()
        self.floor.called() if by_name else self.floor.overheard(is_talk=False)
        self.heard(Words("Why is that so?", True, 1.0))
        is_answered = self.paused(OVER) is Act.COMMIT
        self.floor.speech_ended()
        if is_answered:
            self.she(SPEAKING)
            self.wait(2)
            self.she(Hers())
        return is_answered


@settings(max_examples=300)
@given(st.booleans(), st.lists(any_steps, max_size=40))
def test_whatever_happens_the_rules_of_the_floor_hold(needs_name, steps):
    room = Room(needs_name)
    floor = room.floor
    for step in steps:
        before, was_for_her = floor.phase, floor.is_for_her
        act = room.do(*step)
        if floor.is_for_her:
            assert floor.holds_back  # she never talks over the user
        if floor.phase in (Phase.OVERHEARING, Phase.TALKING_OVER):
            assert not floor.is_for_her and not floor.holds_back  # a ring sounds over any talk
        hers = (Phase.THINKING, Phase.SPEAKING, Phase.STARTLED, Phase.YIELDED, Phase.TALKING_OVER)
        assert (floor.phase in hers) == floor.hers.wants_floor
        assert floor.needs_name or not (floor.is_asleep or floor.phase is Phase.ASLEEP)
        assert was_for_her or act in (None, Act.NOTHING)
        assert act is not Act.COMMIT or before is Phase.DECIDING
    floor.speech_ended()
    room.she(Hers())
    room.wait(WINDOW_S)
    assert floor.phase is (Phase.ASLEEP if floor.needs_name else Phase.LISTENING)


@settings(max_examples=300)
@given(
    st.lists(
        unnamed_steps.filter(lambda step: step[0] != "she")
        | st.sampled_from([("she", RINGING), ("she", Hers())]),
        max_size=40,
    )
)
def test_with_no_call_and_no_reply_no_speech_is_ever_for_her(steps):
    room = Room(needs_name=True)
    for step in steps:
        room.do(*step)
        assert room.floor.is_asleep and not room.floor.is_for_her
    assert not room.turns


def test_the_manual_has_the_table_of_transitions():
    text = (PROJECT / "docs/architecture.md").read_text().partition("## The floor")[2]
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\|(.*→.*)\|$", text, re.M)
    documented = {
        (phase, cue, to)
        for phase, moves in rows
        for cues, to in re.findall(r"([\w, ]+) → `(\w+)`", moves)
        for cue in re.findall(r"\w+", cues)
    }
    assert documented == {
        (phase.name.lower(), cue.name.lower(), to.name.lower())
        for phase, moves in TRANSITIONS.items()
        for cue, to in moves.items()
    }


@pytest.mark.parametrize(("silence_s", "is_answered"), [(WINDOW_S - 3, True), (WINDOW_S, False)])
def test_a_reply_opens_a_short_window(silence_s, is_answered):
    room = Room(needs_name=True)
    assert not room.chat() and room.chat(by_name=True)
    room.wait(silence_s)
    assert room.chat() is is_answered


def test_windows_do_not_chain_for_ever_and_hardly_at_all_amid_talk():
    room = Room(needs_name=True)
    room.speak()
    room.floor.overheard()
    room.floor.speech_ended()
    assert [room.chat(by_name=True), room.chat(), room.chat()] == [True, True, False]
    room.wait(AMID_TALK_S)
    room.chat(by_name=True)
    assert sum(room.chat() for _ in range(10)) == UNNAMED_CHATS


def test_talk_that_outlasts_her_reply_does_not_fall_into_its_window():
    room = Room(needs_name=True)
    room.she(SPEAKING)
    room.speak()
    assert room.floor.phase is Phase.YIELDED
    room.she(Hers())
    assert room.floor.phase is Phase.OVERHEARING
