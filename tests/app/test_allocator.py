import platform
import subprocess
import sys

import pytest

COUNT_HEAPS = """
import ctypes, sys, threading
from sonia_tui.app.cli.main import share_one_heap
if sys.argv[1] == "shared":
    share_one_heap()
thread = threading.Thread(target=lambda: bytearray(50_000))
thread.start()
thread.join()
ctypes.CDLL(None).malloc_stats()
"""


def heaps(mode):
    command = [sys.executable, "-c", COUNT_HEAPS, mode]
    return subprocess.check_output(command, stderr=subprocess.STDOUT).count(b"Arena ")


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the heaps are glibc's")
def test_a_thread_gets_no_heap_of_its_own():
    assert heaps("default") > heaps("shared") == 1
