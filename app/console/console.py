"""Runs a session that prints its events and reads lines from stdin."""

import os
import select
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from sonia_tui.app.console.printing import PlainLog
from sonia_tui.app.session.alerts import calls_for_alert
from sonia_tui.app.session.session import Session
from sonia_tui.config import limits
from sonia_tui.config.strings import tr
from sonia_tui.engines.commands import Decide
from sonia_tui.engines.events import Event, Notice, Ready, State

_BURST_S = 0.01  # no person types a line in this time
_AHEAD_S = 0.005  # a line that is read this soon was in the pipe already
_LAST_REFUSALS = 50

Render = Callable[[Event, float], str | None]


class Console:
    def __init__(self, session: Session, render: Render) -> None:
        self.ended = threading.Event()
        self._session, self._render = session, render
        self._hears = False
        self._went_wrong = False
        session.subscribe(self._print)

    @property
    def status(self) -> int:
        failure = self._session.failure
        return failure.exit_status if failure else int(self._went_wrong)

    def converse(self) -> int:
        threading.Thread(target=self._read, name="stdin", daemon=True).start()
        self._session.start()
        self.ended.wait()
        return self.status

    def _read(self) -> None:
        session = self._session
        session.wait_until_idle()
        ready_at = time.monotonic()
        for line in self._typed_lines() if os.isatty(0) else _stdin_lines():
            was_written_ahead = time.monotonic() - ready_at < _AHEAD_S and not os.isatty(0)
            if was_written_ahead and session.settings.agent and _is_an_answer(line):
                self._wait_for_agent()
            session.submit(line)
            if not self._hears and not os.isatty(0):
                session.wait_until_idle()
            ready_at = time.monotonic()
        if not self._hears:
            session.wait_until_idle()
            if session.settings.agent:
                self._see_the_agent_out()
            self.ended.set()

    def _wait_for_agent(self) -> None:
        self._session.wait_for_agent()
        self._session.wait_until_idle(and_announced=True)

    def _see_the_agent_out(self) -> None:
        """Nobody is left to answer, so what it asks is refused."""
        for _ in range(_LAST_REFUSALS):
            self._wait_for_agent()
            if not ((worker := self._session.worker) and worker.toolbox.agents.is_working):
                break
            if worker.toolbox.approvals.is_waiting:
                self._session.send(Decide(False))
                self._session.wait_until_idle()
        self._session.wait_until_idle(and_announced=True)

    def _typed_lines(self) -> Iterator[str]:
        """Lines that come together were pasted. They wait for Enter, and are one message."""
        draft: list[str] = []
        with suppress(OSError):
            while burst := bytearray(os.read(0, 65536)):
                while select.select([0], [], [], _BURST_S)[0] and (more := os.read(0, 65536)):
                    burst += more
                lines = burst.decode(errors="replace").splitlines()
                draft += filter(None, lines)
                if len(lines) > 1 and draft:
                    self._session.emit(Notice("info", tr("session.pasted")))
                else:
                    yield " ".join(draft)
                    draft = []

    def _print(self, event: Event, time: float) -> None:
        if isinstance(event, Ready):
            self._hears = event.hears
        is_error = isinstance(event, Notice) and event.level == "error"
        self._went_wrong |= is_error
        try:
            if (line := self._render(event, time)) is not None:
                print(line, flush=True)
            elif isinstance(event, Notice) and event.level != "info":
                print(PlainLog().line(event, time), file=sys.stderr)
        except OSError as error:
            self._lose_stdout(error)
        if calls_for_alert(event, self._session.settings) and os.isatty(2):
            with suppress(OSError):
                os.write(2, b"\a")
        if isinstance(event, State) and event.activity == "failed":
            self.ended.set()

    def _lose_stdout(self, error: OSError) -> None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` may leave
            self._went_wrong = True
            print(tr("cli.cannot_print", cause=error.strerror), file=sys.stderr)
        self.ended.set()


def _is_an_answer(line: str) -> bool:
    """A script's "yes" is for the question that the agent has yet to ask."""
    from sonia_tui.tools.calling.approval.answers import Answer, read_answer

    is_command = line.lower().split()[:1] in (["/approve"], ["/deny"], ["/always"])
    return is_command or read_answer(line) in (Answer.YES, Answer.NO)


def _stdin_lines() -> Iterator[str]:
    """An overlong line is cut just past the limit, for the session to refuse."""
    size = limits.TYPED_MESSAGE_CHARACTERS + 2
    try:
        with open(0, encoding="utf-8-sig", errors="replace", closefd=False) as stdin:
            while line := stdin.readline(size):
                yield line.rstrip("\n")
                while line and not line.endswith("\n"):
                    line = stdin.readline(size)
    except OSError:  # closed, or not for reading, as under nohup
        return
