"""The keeper's end, on a system whose list of processes has some that are out of reach."""

import subprocess
import sys

import pytest

from sonia_tui.tools.mcp import keeper

# It runs in a session of its own, so its family is only the two children that it starts.
SCRIPT = """
import os, runpy, signal, subprocess, sys, psutil
keeper = runpy.run_path(sys.argv[1])
signal.signal(signal.SIGTERM, signal.SIG_IGN)
odd, usual = (subprocess.Popen(["sleep", "60"]) for _ in range(2))

def break_for_the_odd_one(owner, name, error):
    real = getattr(owner, name)
    def broken(process, *rest, **options):
        if getattr(process, "pid", process) == odd.pid:
            raise error
        return real(process, *rest, **options)
    setattr(owner, name, broken)

def list_pid_zero():
    pids, create = psutil.pids, psutil.Process.__init__
    def as_on_macos(process, pid=None):
        create(process, pid or None)
        if pid == 0:
            process._pid, process._ident = 0, (0, None)
            process.is_running, process._raise_if_pid_reused = lambda: True, lambda: None
    psutil.pids, psutil.Process.__init__ = lambda: [0, *pids()], as_on_macos

try:
    exec(sys.argv[2])
    keeper["_end_family"]()
    print(usual.wait(5), odd.poll())
finally:
    odd.kill(), usual.kill()
"""


@pytest.mark.parametrize(
    ("fault", "ends"),
    [
        ("list_pid_zero()", "-9 -9"),
        ("break_for_the_odd_one(os, 'getsid', PermissionError())", "-9 -9"),
        ("break_for_the_odd_one(psutil.Process, 'status', psutil.AccessDenied())", "-9 -9"),
        ("break_for_the_odd_one(psutil.Process, 'send_signal', OSError())", "-9 None"),
    ],
)
def test_one_process_out_of_reach_does_not_save_the_others(fault, ends):
    command = [sys.executable, "-P", "-c", SCRIPT, keeper.__file__, fault]
    result = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
    assert (result.stdout.strip(), result.stderr) == (ends, "")
