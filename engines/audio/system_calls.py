"""Calls to the system's sound libraries, in order, on one thread that may be lost.

PortAudio is not thread-safe, and CoreAudio can deadlock in stopping a stream. So a call that is
overdue fails its caller and all later ones, until it returns, if it ever does.
"""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import SimpleQueue
from typing import Any, TypeVar

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr

CALL_SECONDS = 10.0  # a Bluetooth headset takes several to open
CLOSE_SECONDS = 2.0
_LOOK_SECONDS = 0.05

Result = TypeVar("Result")


def call(work: Callable[[], Result]) -> Result:
    """Raises SoniaError if the thread is stuck. `work` is then dropped, unless it has begun."""
    if not is_stuck():
        future = _THREAD.submit(work, CALL_SECONDS)
        if _awaited(future):
            return future.result()
        future.cancel()
    raise SoniaError(tr("sound.no_answer"))


def close(work: Callable[[], None]) -> None:
    """If the thread is stuck, `work` waits for it, and the caller does not."""
    if _awaited(future := _THREAD.submit(work, CLOSE_SECONDS)):
        future.result()


def is_stuck() -> bool:
    return time.monotonic() > _THREAD.due


def _awaited(future: Future[Any]) -> bool:
    while not future.done() and not is_stuck():
        wait([future], _LOOK_SECONDS)
    return future.done()


class _Thread:
    """An executor's thread would be waited for at exit."""

    def __init__(self) -> None:
        self.due = math.inf  # when the call under way should have returned
        self._waiting = SimpleQueue[tuple[Future[Any], Callable[[], Any], float]]()
        threading.Thread(target=self._run, name="sound-calls", daemon=True).start()

    def submit(self, work: Callable[[], Result], seconds: float) -> Future[Result]:
        future = Future[Result]()
        self._waiting.put((future, work, seconds))
        return future

    def _run(self) -> None:
        while True:
            future, work, seconds = self._waiting.get()
            if future.set_running_or_notify_cancel():
                self.due = time.monotonic() + seconds
                try:
                    future.set_result(work())
                except Exception as error:  # it is the caller's
                    future.set_exception(error)
                self.due = math.inf


_THREAD = _Thread()
