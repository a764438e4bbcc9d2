"""A real toolbox, with the test in the place of the engine."""

import time
from concurrent.futures import Future
from threading import Thread

from sonia_tui.tools.contract import ToolCall, Turn
from sonia_tui.tools.events import Task
from sonia_tui.tools.toolbox import Toolbox
from tests.support.waiting import wait_until


class Workbench:
    def __init__(self, settings):
        self.events, self.announcements = [], []
        self.toolbox = Toolbox(settings, self.events.append, self.announcements.append)

    def call(self, name, turn=None, **arguments):
        return self.toolbox.call(ToolCall(name, arguments), turn or Turn("", "en"))

    def say(self, words):
        """The result of an instant command."""
        call, language = self.toolbox.instant(words, "en")
        return self.toolbox.call(call, Turn(words, language))

    def begin(self, name, turn=None, **arguments):
        """A call that will block, as a future."""
        result = Future()
        run = lambda: result.set_result(self.call(name, turn, **arguments))  # noqa: E731
        Thread(target=run, daemon=True).start()
        return result

    def announcement(self, number=1):
        wait_until(lambda: len(self.announcements) >= number)
        return self.announcements[number - 1]

    def answer_aloud(self, words):
        return self.toolbox.answer(words, time.monotonic() + 1e-6)

    def seen(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def states(self, id):
        return [task.state for task in self.seen(Task) if task.id == id]
