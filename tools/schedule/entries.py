"""A timer, alarm or reminder, and the clocks that it runs on."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sonia_tui.config.languages import Language
from sonia_tui.tools.contract import Announcement
from sonia_tui.tools.schedule.rules import Rule

Kind = Literal["timer", "alarm", "reminder"]
Step = tuple[int, str]  # a length in seconds, and a label

PREFIXES: dict[Kind, str] = {"timer": "t", "alarm": "al", "reminder": "r"}  # a1 is an approval


@dataclass
class Ringing:
    """Times are on the steady clock."""

    sounded: bool = False
    dismissed: bool = False  # before it could sound, so it is still said once
    first_heard: float | None = None
    again_at: float | None = None


@dataclass(eq=False)
class Timer:
    """It counts down to `due`, unless it has a rule and is not snoozed."""

    id: str
    label: str
    seconds: int  # its length, or 0 with a rule
    language: Language
    due: float  # on the steady clock
    paused_with: float | None = None  # seconds left
    ring: Announcement | None = None
    missed: bool = False
    kind: Kind = "timer"
    rule: Rule | None = None
    next: datetime | None = None  # the rule's moment that has yet to be dismissed
    since: float = 0  # the Unix time at which `next` was worked out
    snoozed: bool = False
    then: tuple[Step, ...] = ()  # the timers that follow it, each when the one before ends

    @property
    def repeats(self) -> bool:
        return bool(self.rule and self.rule.unit)

    @property
    def counts_down(self) -> bool:
        return self.rule is None or self.snoozed
