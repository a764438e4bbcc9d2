"""Ctrl+C, SIGTERM and SIGHUP unwind the main thread, wherever it waits."""

import os
import signal
import threading
import time
from typing import NoReturn

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_NUDGE = signal.SIGURG  # ignored by default, so nothing else depends on it
_LAST_RESORT_S = 5.0  # closing takes 2 at most, unless it is stuck writing where nobody reads


def unwind_on_signals() -> None:
    for number in ENDING_SIGNALS:
        signal.signal(number, _unwind)
    signal.signal(_NUDGE, lambda *_: None)
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    threading.Thread(target=_nudge, args=[reader, threading.get_ident()], daemon=True).start()


def _unwind(number: int, _frame: object) -> NoReturn:
    for each in ENDING_SIGNALS:  # a second Ctrl+C must not cut the closing short
        signal.signal(each, signal.SIG_IGN)
    raise SystemExit(128 + number)


def _nudge(reader: int, main_thread: int) -> None:
    """Any thread may catch a signal, but its handler runs only once the main one wakes."""
    while (caught := os.read(reader, 1)[0]) not in ENDING_SIGNALS:
        pass
    signal.pthread_kill(main_thread, _NUDGE)
    time.sleep(_LAST_RESORT_S)
    os._exit(128 + caught)
