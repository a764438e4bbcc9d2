"""The worker's queue of fixed words. An item leaves when it was heard to its end or withdrawn."""

import threading
from dataclasses import dataclass

from sonia_tui.config.languages import Language
from sonia_tui.tools.contract import Announcement, new_call_id

MAX_ITEMS = 1_000
QUICK_TRIES = 3  # then it waits between tries, so that a noisy room hears no stutter
RETRY_S = 5


def report(text: str, language: Language) -> Announcement:
    return Announcement(new_call_id(), "report", text, language)


@dataclass
class _Item:
    announcement: Announcement
    handed_over: bool = False
    cuts: int = 0
    not_before: float = 0.0


class Announcer:
    """It has no clock of its own. Any thread may call it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._items: list[_Item] = []

    def add(self, announcement: Announcement) -> None:
        with self._lock:
            self._items.append(_Item(announcement))
            if len(self._items) > MAX_ITEMS:  # only an engine that never reports gets here
                self._items.remove(next((i for i in self._items if i.handed_over), self._items[0]))

    def take(self, now: float) -> list[Announcement]:
        """What the engine is to be given now, the most urgent first."""
        with self._lock:
            self._items = [i for i in self._items if not i.announcement.withdrawn.cancelled]
            due = [item for item in self._items if not item.handed_over and now >= item.not_before]
            for item in due:
                item.handed_over = True
        return sorted((item.announcement for item in due), key=lambda each: -each.urgency)

    def announced(self, announcement: Announcement, complete: bool, now: float) -> None:
        with self._lock:
            for item in [each for each in self._items if each.announcement == announcement]:
                if complete or announcement.kind == "question":  # approval has rules of its own
                    self._items.remove(item)
                else:
                    item.handed_over, item.cuts = False, item.cuts + 1
                    item.not_before = now + RETRY_S * (item.cuts > QUICK_TRIES)

    @property
    def is_empty(self) -> bool:
        return not self._items

    def dismiss(self) -> None:
        """Drop the reports that were cut short. The scheduler ends a ring."""
        with self._lock:
            cut = [i.announcement for i in self._items if i.cuts and i.announcement.kind != "ring"]
        for announcement in cut:
            announcement.withdrawn.cancel()

    def take_back(self) -> None:
        """The engine has gone, with all that it had yet to say."""
        with self._lock:
            for item in self._items:
                item.handed_over = False
