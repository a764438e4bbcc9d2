"""Times a program from outside, through virtual sound devices.

The published figures come from ../shared/room.py. Where that is absent, `timed` applies the same
rules to the tests' own sound server, and gives a report of the same shape.
"""

import json
import os
import re
import subprocess
import time
from contextlib import suppress

import numpy as np
import soxr

from tests.benchmarks import clips
from tests.support.outside import SHARED
from tests.support.room import room
from tests.support.running import SONIA
from tests.support.sound_server import RATE, SoundServer
from tests.support.waiting import wait_until

STEP = RATE // 100
AUDIBLE = 0.004  # RMS
PATIENCE_S = 10
OVER_STEPS = 200  # of silence, after which a reply is over
YIELDED_STEPS = 60


def app(folder, *flags):
    return [*SONIA, "--data-dir", folder / "data", *flags]


def timed(command, said, keep, echo=None, interrupt=None, ready="Listening"):
    """`echo` is in decibels, and `interrupt` a clip to speak a second into each reply."""
    if (SHARED / "room.py").exists():
        given = {"--echo": echo, "--interrupt": interrupt}
        options = [word for pair in given.items() if pair[1] is not None for word in pair]
        return room(command, said, keep, *options, ready=ready)
    return on_own_server(command, said, keep, echo, interrupt, ready)


def on_own_server(command, said, keep, echo=None, interrupt=None, ready="Listening"):
    keep.mkdir(parents=True, exist_ok=True)
    log = keep / "command.log"
    with SoundServer() as server, log.open("wb") as output:
        if echo is not None:
            leak(server, echo)
        variables = os.environ | server.environment | {"PYTHONUNBUFFERED": "1"}
        streams = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output}
        with subprocess.Popen(list(map(str, command)), env=variables, **streams) as program:
            try:
                wait_until(lambda: re.search(ready, log.read_text(errors="replace")), 600)
                time.sleep(1)
                turns = [one_turn(server, clip, interrupt) for clip in said]
            finally:
                program.terminate()
    events = []
    for line in log.read_text(errors="replace").splitlines():
        with suppress(ValueError):
            events.append(json.loads(line))
    return {"turns": turns, "events": events}


def leak(server, decibels):
    server.pactl(
        "load-module", "module-loopback", "source=speaker.monitor", "sink=air", "latency_msec=60",
        "adjust_time=0",
    )  # fmt: skip
    rows = server.pactl("list", "sink-inputs", "short").splitlines()
    [number] = [row.split()[0] for row in rows if "loopback" in row]
    server.pactl("set-sink-input-volume", "--", number, f"{decibels}dB")


def one_turn(server, clip, interrupt):
    start = server.now()
    _, last = speak(server, clip, start)
    turn, deadline = {"clip": clip.name, "reply_ms": None}, time.monotonic() + PATIENCE_S
    while not len(hers := her_steps(server, start)):
        if time.monotonic() > deadline:
            return turn
        time.sleep(0.05)
    turn["reply_ms"] = int(hers[0] - last) * 10
    if interrupt:
        time.sleep(max(0, 1 - (server.now() - start) / RATE + hers[0] / 100))
        cut, _ = speak(server, interrupt, start)
    while (server.now() - start) // STEP < (hers := her_steps(server, start))[-1] + OVER_STEPS:
        time.sleep(0.1)
    turn["reply_s"] = int(hers[-1] + 1 - hers[0]) / 100
    if interrupt:
        later = np.array([cut - 1, *hers[hers >= cut], np.inf])
        turn["yield_ms"] = int(later[(np.diff(later) > YIELDED_STEPS).argmax()] + 1 - cut) * 10
    return turn


def speak(server, clip, since):
    """The steps after `since` at which its speech starts and is over."""
    sound, began = clips.sound_of(clip), server.now()
    played = soxr.resample(sound * 0.5 / np.abs(sound).max(), clips.RATE, RATE)
    server.say(played)
    wait_until(lambda: server.now() - began > len(played) + RATE // 4)
    own, heard = levels(played), levels(server.tape(since)[:, 0])
    earliest = (began - since) // STEP
    offset = earliest + np.correlate(heard[earliest:], own, "valid").argmax()
    voiced = np.flatnonzero(~clips.quiet_steps(sound))
    return offset + voiced[0], offset + voiced[-1] + 1


def her_steps(server, since):
    return np.flatnonzero(levels(server.tape(since)[:, 1]) > AUDIBLE)


def levels(sound):
    return np.sqrt(np.square(sound[: len(sound) // STEP * STEP].reshape(-1, STEP)).mean(axis=1))
