"""A real toolbox, with the test in the place of the engine."""

import time
from concurrent.futures import Future
from datetime import datetime
from threading import Thread

from sonia_tui.engines.speech.language import language_of
from sonia_tui.tools.contract import ToolCall, Turn
from sonia_tui.tools.events import Task
from sonia_tui.tools.provider.host import Host
from sonia_tui.tools.toolbox import Toolbox
from tests.support.waiting import wait_until


class StillClocks:
    """Time that passes only when told to."""

    passed, set_by = 0, 0

    def steady(self):
        return self.passed

    def monotonic(self):
        return time.monotonic()

    def wall(self):
        return 1_800_000_000 + self.passed + self.set_by

    def set_to(self, local):
        self.set_by += datetime.fromisoformat(local).timestamp() - self.wall()

    def pass_until(self, local):
        self.passed += datetime.fromisoformat(local).timestamp() - self.wall()


class Workbench:
    language = "en"  # of words that do not tell

    def __init__(self, settings, classifier=None, comprehension=None):
        """With no `classifier`, only the grammars understand."""
        self.events, self.announcements, host = [], [], Host()
        host.classifier, host.comprehension = classifier, comprehension
        self.toolbox = Toolbox(settings, self.events.append, self.announcements.append, host)

    def call(self, name, turn=None, /, **arguments):
        return self.toolbox.call(ToolCall(name, arguments), turn or Turn("", "en"))

    def say(self, words):
        """The result of an instant command."""
        [call], language = self.toolbox.providers.understand(words, "en")
        return self.toolbox.call(call, Turn(words, language))

    def hear(self, *utterances):
        """What is said back to the last of these turns. None if it is for the model."""
        for words in utterances:
            if self.toolbox.answer(words, None):
                said = ""
                continue
            language = language_of(words, self.language)
            request = self.request = self.toolbox.understand(words, language)
            turn = Turn(words, request.language)
            self.toolbox.commit(request, turn)
            self.results = [self.toolbox.call(call, turn) for call in request.calls]
            said = (
                " ".join([*(each.spoken for each in self.results), request.reply]).strip() or None
            )
        return said

    def instant(self, words, language="en"):
        """The one call that a grammar has for these words, and its language."""
        calls, language = self.toolbox.providers.understand(words, language) or ((), language)
        return (calls[0], language) if len(calls) == 1 else None

    def lists(self, language="en"):
        return self.toolbox.providers.named("lists").contents(language)

    def notes(self):
        return self.toolbox.providers.named("notes").contents("en")[""]

    def due(self):
        """The local time and label of each task that is set, soonest first."""
        tasks = {task.id: task for task in self.seen(Task)}.values()
        running = sorted((t.due_at, t.label) for t in tasks if t.state == "running")
        return [(f"{datetime.fromtimestamp(at):%m-%d %H:%M}", label) for at, label in running]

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
