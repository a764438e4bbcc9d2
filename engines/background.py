"""Work off the engine's thread, whose results and bugs come back to it."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from sonia_tui.config.errors import SoniaError

Result = TypeVar("Result")
Job = Callable[[], None]
Post = Callable[[Job], None]


class LatestOnly:
    """Does one piece of work at a time, and keeps only the newest waiting."""

    def __init__(self, name: str, post: Post, failed: Callable[[SoniaError], None]) -> None:
        self.busy = False
        self._post, self._failed = post, failed
        self._next: tuple[Callable[[], Any], Callable[[Any], None]] | None = None
        self._name = name

    def submit(self, work: Callable[[], Result], done: Callable[[Result], None]) -> None:
        """Replaces a request that has not started."""
        self._next = work, done
        self._start_next()

    def forget_waiting(self) -> None:
        self._next = None

    def _start_next(self) -> None:
        if self._next and not self.busy:
            request, self._next, self.busy = self._next, None, True
            in_background(self._name, self._post, partial(self._run, *request))

    def _run(self, work: Callable[[], Result], done: Callable[[Result], None]) -> None:
        try:
            deliver = partial(done, work())
        except SoniaError as error:
            deliver = partial(self._failed, error)
        self._post(partial(self._finish, deliver))

    def _finish(self, deliver: Callable[[], None]) -> None:
        self.busy = False
        self._start_next()
        deliver()


def in_background(name: str, post: Post, work: Callable[[], object]) -> None:
    """A bug in `work` is raised on the engine's thread, which reports it and starts afresh."""

    def reraise(error: Exception) -> None:
        raise error

    def run() -> None:
        try:
            work()
        except Exception as error:
            post(partial(reraise, error))

    threading.Thread(target=run, name=name, daemon=True).start()
