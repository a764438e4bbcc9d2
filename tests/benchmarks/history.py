"""Times typed turns after 1,000 and 100,000 stored messages. The server answers at once.

python -m tests.benchmarks.history
"""

import json
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import psutil

from tests.benchmarks.long_conversation import store_conversation
from tests.support.chat_server import ChatServer
from tests.support.running import Running

TURNS, WARM_UP = 200, 20


def measure(messages):
    with tempfile.TemporaryDirectory() as folder, ChatServer(context=8192) as server:
        store_conversation(Path(folder), messages)
        began = time.monotonic()
        with Running("--text", "--data-dir", folder, "--llm-base-url", server.url) as app:
            app.expect("ready")
            ready_s, process = time.monotonic() - began, psutil.Process(app.process.pid)
            talk(app, 0, WARM_UP)
            written, busy = process.io_counters().write_bytes, sum(process.cpu_times()[:2])
            talk(app, WARM_UP, TURNS)
            ends = [event["t"] for event in app.all("assistant")[WARM_UP:]]
            return {
                "messages": messages,
                "ready_s": round(ready_s, 1),
                "turn_ms": round(1000 * statistics.median(b - a for a, b in pairwise(ends)), 1),
                "cpu_ms": round(1000 * (sum(process.cpu_times()[:2]) - busy) / TURNS, 1),
                "written_kb": round(
                    (process.io_counters().write_bytes - written) / TURNS / 1000, 1
                ),
                "memory_mb": process.memory_info().rss // 10**6,
            }


def talk(app, first, count):
    for turn in range(first, first + count):
        app.type(f"Why is {turn} a good number?")
    app.expect("assistant", first + count)


if __name__ == "__main__":
    short, long = measure(1000), measure(100_000)
    print(json.dumps(short), json.dumps(long), sep="\n")
    sys.exit(long["turn_ms"] > 1.2 * short["turn_ms"])
