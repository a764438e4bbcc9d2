"""A small process that runs one server, and ends it and all it started once the app is gone.

The app holds a pipe to it, which the system closes however the app ends, SIGKILL included.
The first line on that pipe says what to run.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

GRACE_SECONDS = 0.3
_PR_SET_CHILD_SUBREAPER = 36
_KILL_ROUNDS = 200
# One process that cannot be inspected or signalled must not save the others.
_OUT_OF_REACH = (psutil.Error, OSError, ValueError)


def main() -> int:
    lifeline = os.fdopen(int(sys.argv[1]), "rb", buffering=0)
    request = json.loads(lifeline.readline())
    if sys.platform == "linux":  # orphans that left the session then remain our descendants
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    over = threading.Event()
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: over.set())
    try:
        server = subprocess.Popen(request["argv"], cwd=request["folder"], env=request["env"])
    except (OSError, ValueError) as error:
        print(error, file=sys.stderr)
        return 127

    def watch(ending: Callable[[], object]) -> None:
        ending()
        over.set()

    for ending in (lifeline.read, lambda: _reap_until(server)):
        threading.Thread(target=watch, args=(ending,), daemon=True).start()
    over.wait()
    status = server.returncode or 0
    _end_family()
    return status if status >= 0 else 128 - status


def _reap_until(server: subprocess.Popen[bytes]) -> None:
    """Also collects the orphans that come to us, which would pile up as zombies."""
    while (ended := os.wait())[0] != server.pid:
        pass
    server.returncode = os.waitstatus_to_exitcode(ended[1])


def _end_family() -> None:
    family = _family()
    _send(family, signal.SIGTERM)
    deadline = time.monotonic() + GRACE_SECONDS
    while any(map(_is_running, family)) and time.monotonic() < deadline:
        time.sleep(0.01)
    # Again and again, as one may fork while it is being killed.
    for _ in range(_KILL_ROUNDS):
        family = set(filter(_is_running, family | _family()))
        if not _send(family, signal.SIGKILL):
            return
        time.sleep(0.01)


def _family() -> set[psutil.Process]:
    family = set()
    with suppress(*_OUT_OF_REACH):
        family.update(psutil.Process().children(recursive=True))
    for pid in filter(None, psutil.pids()):  # macOS lists 0, which getsid takes to mean ourselves
        with suppress(*_OUT_OF_REACH):
            if os.getsid(pid) == os.getpid() != pid:
                family.add(psutil.Process(pid))
    return family


def _send(processes: set[psutil.Process], number: int) -> bool:
    """Whether any of them could be signalled."""
    sent = False
    for process in processes:
        with suppress(*_OUT_OF_REACH):
            process.send_signal(number)
            sent = True
    return sent


def _is_running(process: psutil.Process) -> bool:
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
    except _OUT_OF_REACH:  # it may still be possible to signal it
        return True


if __name__ == "__main__":
    os._exit(main())  # a thread may still be reading the pipe
