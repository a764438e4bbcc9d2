"""llama.cpp's own server, on a port that it picks."""

import re
import subprocess
from contextlib import contextmanager

from tests.support.outside import program
from tests.support.waiting import wait_until


@contextmanager
def llama_server(weights, log, *flags):
    command = [program("llama-server"), "-m", weights, "--port", "0", "-c", "512", "-t", "1"]
    with log.open("w") as output:
        process = subprocess.Popen([*command, *flags], stdout=output, stderr=output)
    try:
        yield wait_until(lambda: re.search(r"listening on (http\S+)", log.read_text()), 120)[1]
    finally:
        process.kill()
        process.wait()
