"""Blocking calls, kept off the interface's thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


async def in_background(call: Callable[[], Result]) -> Result:
    """Like `asyncio.to_thread`, but on a daemon, so that a slow call cannot hold up quitting."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="tui-background", daemon=True).start()
    return await asyncio.wrap_future(future)
