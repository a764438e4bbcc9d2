"""Times the full-screen app on a long conversation: `python -m tests.benchmarks.long_conversation`.

The app runs in a pseudo-terminal and opens a real chat.json. No model runs. A thread stands in for
the speaker: it pulls 20 ms from the real player every 20 ms, and a pull that comes later than a
device's buffer would allow counts as a gap. Run it on a quiet machine.
"""

import argparse
import json
import sys
import tempfile
import threading
import time
from itertools import cycle
from pathlib import Path

from sonia_tui.config.settings import Settings
from tests.app.tui.pseudo_terminal import terminal

RATE, SLICE_S, DEVICE_BUFFER_S = 22_050, 0.02, 0.04
PAGE_UP, WHEEL_UP, QUIT = b"\x1b[5~", b"\x1b[<64;20;15M", b"\x11"
KEYS_PER_SECOND = 30
LAST_WORD = "Finis"
REPLY = """Here is **answer {n}**, long enough to wrap, with `code` and a [link](https://example.com).

- the first point, which is *short*
- the second point, which goes on for a little longer than the first one did"""


def store_conversation(folder, lines):
    def message(n):
        if n % 2:
            return {"role": "user", "content": f"What about question {n}?"}
        return {"role": "assistant", "content": LAST_WORD if n == lines else REPLY.format(n=n)}

    entries = [{"id": n, "msg": message(n)} for n in range(1, lines + 1)]
    (folder / "chat.json").write_text(json.dumps({"v": 1, "entries": entries}))


def measure(lines, seconds):
    import psutil

    with tempfile.TemporaryDirectory() as name:
        store_conversation(Path(name), lines)
        began = time.monotonic()
        with terminal(__spec__.name, "--serve", name, size=(120, 40), SONIA_CONFIG_DIR=name) as app:
            app.shows("Loading")
            painted = time.monotonic()
            app.shows(LAST_WORD)
            opened = time.monotonic()
            process = psutil.Process(app.process.pid)
            idle = share_of_a_core(process, app, seconds, [b""])
            app.type(b"play\r")
            time.sleep(0.2)  # text that comes with a key is a paste, and is not sent
            scrolling = share_of_a_core(process, app, seconds, [PAGE_UP, WHEEL_UP])
            memory = process.memory_info().rss
            app.type(QUIT)
            app.status()
        playback = json.loads((Path(name) / "playback.json").read_text())
        assert playback["played_s"] >= seconds, "the speaker was not playing throughout"
        return {
            "lines": lines,
            "first_screen_s": round(painted - began, 3),
            "open_s": round(opened - painted, 3),
            "listening_cpu_percent": idle,
            "scrolling_cpu_percent": scrolling,
            "memory_mb": memory // 10**6,
            **playback,
        }


def share_of_a_core(process, app, seconds, keys):
    process.cpu_percent()
    for _, key in zip(range(seconds * KEYS_PER_SECOND), cycle(keys)):
        app.type(key)
        app.read()
        time.sleep(1 / KEYS_PER_SECOND)
    return process.cpu_percent()


def serve(folder):
    """The measured process."""
    from sonia_tui.app.cli.collector import spare_the_collector
    from sonia_tui.app.cli.main import SWITCH_INTERVAL_S
    from sonia_tui.app.tui.run import run_tui
    from sonia_tui.engines.events import Levels, Metrics, Transcript
    from tests.app.tui.stage import READY, FakeSession

    playback = {"playback_gaps": 0, "longest_stall_ms": 0.0, "played_s": 0.0}

    def listen():
        from sonia_tui.app.session.chat_store import ChatStore

        conversation = ChatStore(session.settings, session.emit).open()
        session.emit(Transcript("restored", conversation.lines()), *READY)
        for tick in cycle(range(10)):  # as if the room were never steady
            session.emit(Levels(0.002 * 1.5**tick, 0))
            if tick % 5 == 0:
                session.emit(Metrics(0.05, 0, tick, 32))
            time.sleep(0.1)

    session = FakeSession(Settings(data_dir=folder))
    sys.setswitchinterval(SWITCH_INTERVAL_S)  # both as the command line sets them up
    session.subscribe(spare_the_collector)
    session.start = threading.Thread(target=listen, daemon=True).start
    session.submit = lambda _: threading.Thread(target=play, args=[playback], daemon=True).start()
    run_tui(session)
    (folder / "playback.json").write_text(json.dumps(playback))


def play(figures):
    import numpy as np

    from sonia_tui.engines.audio.player import Player

    player = Player(RATE)
    due = time.monotonic()
    while True:
        if player.queued < RATE:
            player.play(np.full(RATE, 0.1, np.float32))
        time.sleep(max(due - time.monotonic(), 0))
        player.pull(int(RATE * SLICE_S))
        late = time.monotonic() - due
        figures["longest_stall_ms"] = max(figures["longest_stall_ms"], round(late * 1000, 1))
        figures["played_s"] = round(player.position / RATE, 1)
        if late > DEVICE_BUFFER_S:
            figures["playback_gaps"] += 1
            due += late
        due += SLICE_S


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=10_000, help="an even number")
    parser.add_argument("--seconds", type=int, default=15, help="of listening, then of scrolling")
    parser.add_argument("--serve", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.serve)
    else:
        print(json.dumps(measure(options.lines, options.seconds), indent=2))


if __name__ == "__main__":
    main()
