import psutil
import pytest

from sonia_tui.tools.agents import permissions, runner
from sonia_tui.tools.events import Approval, Task
from tests.support.running import is_alive
from tests.support.scripted_agent import command_line, logged
from tests.support.waiting import wait_until


class Desk:
    """A toolbox with the scripted agent."""

    def __init__(self, bench, log):
        self.bench, self.hear, self.seen, self._log = bench, bench.hear, bench.seen, log

    def got(self, name, count=1):
        wait_until(lambda: len(logged(self._log, name)) >= count)
        return logged(self._log, name)

    def approval(self, number=1):
        desk = self.bench.toolbox.approvals
        wait_until(lambda: len(self.seen(Approval)) >= number and desk.is_waiting)
        return self.seen(Approval)[number - 1]

    def ended(self):
        wait_until(lambda: not self.bench.toolbox.agents.is_working)
        return [task.state for task in self.seen(Task) if task.kind == "agent"][-1]

    def reports(self):
        return [each.text for each in self.bench.announcements if each.kind == "report"]

    def left_nothing(self):
        def is_gone(pid):
            try:
                return not is_alive(psutil.Process(pid))
            except psutil.NoSuchProcess:
                return True

        return wait_until(lambda: all(map(is_gone, self.got("pid"))))


@pytest.fixture
def open_desk(open_bench, tmp_path, monkeypatch):
    monkeypatch.setattr(permissions, "ASK_AGAIN_SECONDS", 0.05)
    monkeypatch.setattr(runner, "CANCEL_SECONDS", 1)

    def start(fault="", **changes):
        log = tmp_path / "agent.log"
        return Desk(open_bench(agent=command_line(log, fault), **changes), log)

    return start


@pytest.fixture
def desk(open_desk):
    return open_desk()
