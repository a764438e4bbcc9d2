"""Runs the full-screen app, and leaves the terminal as it was but for a last snapshot."""

import asyncio
import signal
import sys
import threading
from contextlib import suppress

from sonia_tui.app.session.export import shareable
from sonia_tui.app.session.port import SessionPort
from sonia_tui.app.session.signals import ENDING_SIGNALS
from sonia_tui.app.tui.application import SoniaApp
from sonia_tui.app.tui.snapshot import last_snapshot
from sonia_tui.app.tui.terminal import private_screen


def run_tui(session: SessionPort) -> int:
    """0, or 128 plus the signal that ended it. Ctrl+C counts as SIGINT."""
    with private_screen():
        app = SoniaApp(session)
        usual_hook, threading.excepthook = threading.excepthook, app.report_dead_thread
        try:
            status = asyncio.run(_run_until_signalled(app))
        finally:
            threading.excepthook = usual_hook
    if app.crash:
        raise app.crash
    with suppress(OSError):  # the terminal may have gone
        text = last_snapshot(app.main, session.settings)
        if warning := app.unrung.warning(session.settings):
            text += shareable(f"{warning}\n", session.settings)
        with open(sys.stdout.fileno(), "w", errors="replace", closefd=False) as terminal:
            terminal.write(text)
    return status


async def _run_until_signalled(app: SoniaApp) -> int:
    loop = asyncio.get_running_loop()

    def end(number: int, frame: object) -> None:
        loop.call_soon_threadsafe(app.exit, 128 + number)

    handlers = {number: signal.signal(number, end) for number in ENDING_SIGNALS}
    try:
        return await app.run_async() or 0
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
