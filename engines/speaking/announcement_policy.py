"""When an announcement is said. Pure: the moment and the time go in; what to do comes out.

docs/architecture.md shows the three `Manners` as a table.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from sonia_tui.tools.contract import Announcement

BETWEEN_CHIMES_S = 8


class Moment(Enum):
    USER = auto()  # the user speaks
    GAP = auto()
    THINKING = auto()  # a reply has the floor, but no words yet
    REPLY = auto()
    FIXED = auto()  # she says words that no announcement may cut


class Act(Enum):
    WAIT = auto()
    SAY = auto()
    CHIME = auto()  # for a ring whose words must wait
    CUT_IN = auto()  # say all of its kind; the reply then goes on
    TAKE_OVER = auto()  # end the reply, and say it
    END_REPLY = auto()  # and wait for a gap


class Since(Enum):
    """From when a wait is counted."""

    ARRIVAL = auto()
    FIRST_KEPT_BACK = auto()  # she first kept one of its kind waiting
    THIS_MOMENT = auto()  # the same, but afresh at each change of moment


Rules = Mapping[str, tuple[Act, float]]  # by kind: what to do, and after how many seconds


@dataclass(frozen=True)
class Manners:
    table: Mapping[tuple[Moment, bool], Rules]  # by whether an approval waits. All else waits
    since: Since


# No other words may come between a question and its answer.
_AT_A_GAP: Mapping[tuple[Moment, bool], Rules] = {
    (Moment.GAP, False): {"question": (Act.SAY, 0), "ring": (Act.SAY, 0), "report": (Act.SAY, 0)},
    (Moment.GAP, True): {"question": (Act.SAY, 0), "ring": (Act.CHIME, 0)},
}
# The cascade's reply can pause.
PAUSING = Manners({
    **_AT_A_GAP,
    (Moment.GAP, True): {"question": (Act.SAY, 0), "ring": (Act.CHIME, 3)},
    (Moment.THINKING, False): {"ring": (Act.CUT_IN, 3)},
    (Moment.THINKING, True): {"ring": (Act.CHIME, 3)},
    (Moment.REPLY, False): {"ring": (Act.CUT_IN, 3)},
}, Since.FIRST_KEPT_BACK)  # fmt: skip
# An aide has a voice of its own, beside a model that may never stop.
SECOND_VOICE = Manners({
    **_AT_A_GAP,
    (Moment.REPLY, False): {
        "question": (Act.TAKE_OVER, 0), "ring": (Act.TAKE_OVER, 3), "report": (Act.TAKE_OVER, 15),
    },
    (Moment.REPLY, True): {"question": (Act.TAKE_OVER, 0), "ring": (Act.CHIME, 0)},
}, Since.ARRIVAL)  # fmt: skip
# VoiceChat says them itself, and cannot pause. The frame that is due after 2.9 s ends at 3 s.
ONE_VOICE = Manners({
    **_AT_A_GAP,
    (Moment.REPLY, False): {"ring": (Act.END_REPLY, 2.9)},
    (Moment.REPLY, True): {"ring": (Act.END_REPLY, 2.9)},
}, Since.THIS_MOMENT)  # fmt: skip


class AnnouncementPolicy:
    """Holds those that an engine has yet to begin."""

    def __init__(self, manners: Manners) -> None:
        self._manners = manners
        self._waiting: list[tuple[Announcement, float]] = []  # each with its arrival
        self._kept_back_s: dict[str, float] = {}  # by kind
        self._moment = Moment.GAP
        self._next_chime_s = 0.0

    def __len__(self) -> int:
        return sum(not each.withdrawn.cancelled for each, _ in self._waiting)

    def add(self, announcement: Announcement, now_s: float = 0.0) -> None:
        self._waiting.append((announcement, now_s))

    def decide(
        self, moment: Moment, is_asking: bool, now_s: float
    ) -> tuple[Act, list[Announcement]]:
        """The act, and the announcements that it says, which wait no longer."""
        self._enter(moment)
        rules = self._manners.table.get((moment, is_asking), {})
        ruled = [each for each in self._waiting if each[0].kind in rules]
        act, said = Act.WAIT, []
        if ruled:
            first, since_s = max(ruled, key=lambda each: each[0].urgency)
            if self._manners.since is not Since.ARRIVAL:
                since_s = self._kept_back_s.get(first.kind, now_s)
            due, after_s = rules[first.kind]
            act = due if now_s - since_s >= after_s else Act.WAIT
            if act is Act.CUT_IN:
                said = [each for each, _ in ruled if each.kind == first.kind]
            elif act in (Act.SAY, Act.TAKE_OVER):
                said = [first]
        if act is Act.CHIME and now_s < self._next_chime_s:
            act = Act.WAIT
        elif act is Act.CHIME:
            self._next_chime_s = now_s + BETWEEN_CHIMES_S
        self._waiting = [each for each in self._waiting if each[0] not in said]
        if moment is not Moment.USER and not said:
            self._kept_back_s = {each.kind: now_s for each, _ in self._waiting} | self._kept_back_s
        return act, said

    def _enter(self, moment: Moment) -> None:
        self._waiting = [each for each in self._waiting if not each[0].withdrawn.cancelled]
        is_afresh = self._manners.since is Since.THIS_MOMENT and moment is not self._moment
        kinds = set() if is_afresh else {each.kind for each, _ in self._waiting}
        self._kept_back_s = {kind: at for kind, at in self._kept_back_s.items() if kind in kinds}
        self._moment = moment
