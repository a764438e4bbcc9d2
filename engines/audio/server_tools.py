"""Sound through PulseAudio's or PipeWire's own programs.

They serve where Linux lacks PortAudio, and for a server's devices, which PortAudio sees as one.
"""

import fcntl
import json
import os
import re
import select
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial

import numpy as np

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.audio.backend import (
    BLOCK_SECONDS,
    OUTPUT_BUFFER_SECONDS,
    Device,
    Direction,
    Exchange,
    child_environment,
    output_of,
)

# A pipe and a program's own buffer hold at least 4,096 bytes each, which in this format is 10 ms.
RATE, CHANNELS = 48_000, 2
_FRAME_BYTES = CHANNELS * 4
_PAGE_FRAMES = 480
_PAGE_SECONDS = _PAGE_FRAMES / RATE
_PAGE_BYTES = 4096


def devices(direction: Direction) -> list[Device]:
    """The server's own choice comes first, as `default`."""
    if sys.platform != "linux":
        return []
    for find, opener in ((_pulse_devices, _open_pacat), (_pipewire_devices, _open_pw_cat)):
        if found := find(direction):
            return [
                Device(name or "default", description, not name, partial(opener, direction, name))
                for name, description in [("", ""), *found]
            ]
    return []


def _pulse_devices(direction: Direction) -> list[tuple[str, str]]:
    listing = output_of(["pactl", "list", "sources" if direction == "input" else "sinks"])
    found = re.findall(r"^\tName: (.+)\n\tDescription: (.*)", listing, re.MULTILINE)
    return [(name, description) for name, description in found if not name.endswith(".monitor")]


def _pipewire_devices(direction: Direction) -> list[tuple[str, str]]:
    wanted = "Audio/Source" if direction == "input" else "Audio/Sink"
    # Changes made during the dump follow it as more documents.
    dump, _ = json.JSONDecoder().raw_decode(output_of(["pw-dump"]) or "[]")
    nodes = [(item.get("info") or {}).get("props") or {} for item in dump]
    return [
        (str(node["node.name"]), str(node.get("node.description", "")))
        for node in nodes
        if str(node.get("media.class")).startswith(wanted) and "node.name" in node
    ]


def _open_pacat(direction: Direction, name: str, rate: int) -> "PipedStream":
    buffer_s = BLOCK_SECONDS if direction == "input" else OUTPUT_BUFFER_SECONDS
    command = [
        "pacat", "--record" if direction == "input" else "--playback", "--verbose", "--raw",
        "--format=float32ne", f"--rate={RATE}", f"--channels={CHANNELS}",
        f"--latency-msec={round(buffer_s * 1000)}", "--client-name=sonia-tui",
    ]  # fmt: skip
    if name:
        command.append(f"--device={name}")
    return PipedStream(direction, command, buffer_s, pipe_pages=1, pinned=bool(name))


def _open_pw_cat(direction: Direction, name: str, rate: int) -> "PipedStream":
    command = [
        "pw-cat", "--record" if direction == "input" else "--playback", "--format=f32",
        f"--rate={RATE}", f"--channels={CHANNELS}", f"--latency={_PAGE_FRAMES}",
    ]  # fmt: skip
    if "--raw" in output_of(["pw-cat", "--help"]):  # older versions take a pipe as raw unasked
        command.append("--raw")
    if name:
        command += [f"--target={name}", "--properties={ node.dont-reconnect = true }"]
    # It keeps no buffer of its own, so the pipe is the buffer.
    pages = round(OUTPUT_BUFFER_SECONDS / _PAGE_SECONDS)
    return PipedStream(direction, [*command, "-"], 2 * _PAGE_SECONDS, pages, pinned=bool(name))


class PipedStream:
    """A program that records to a pipe or plays from one. It ends when the pipe closes."""

    rate = RATE

    def __init__(
        self,
        direction: Direction,
        command: list[str],
        buffer_s: float,
        pipe_pages: int,
        pinned: bool,
    ) -> None:
        self._plays = direction == "output"
        self._command = command
        self._pipe_pages = pipe_pages
        self._pinned = pinned
        self._pipe_s = pipe_pages * _PAGE_SECONDS if self._plays else BLOCK_SECONDS
        self.latency_s = buffer_s + self._pipe_s
        self.underruns = 0

    def start(self, exchange: Exchange) -> None:
        try:
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE if self._plays else subprocess.DEVNULL,
                stdout=subprocess.DEVNULL if self._plays else subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=child_environment(),
                start_new_session=True,  # Ctrl+C is for the app, which then closes this
            )
        except OSError as error:
            raise SoniaError(f"{self._command[0]}: {error.strerror}") from error
        pump = self._play if self._plays else self._capture
        threading.Thread(target=pump, args=[exchange], name="sound-pipe", daemon=True).start()
        threading.Thread(target=self._read_reports, name="sound-reports", daemon=True).start()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def _capture(self, exchange: Exchange) -> None:
        assert self._process.stdout
        size = round(RATE * BLOCK_SECONDS) * _FRAME_BYTES
        with self._process.stdout as pipe:
            while len(sound := pipe.read(size)) == size:
                exchange(np.frombuffer(sound, np.float32).reshape(-1, CHANNELS).mean(1))

    def _play(self, exchange: Exchange) -> None:
        assert self._process.stdin
        with self._process.stdin as pipe, suppress(BrokenPipeError):
            if sys.platform == "linux":
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, self._pipe_pages * _PAGE_BYTES)
            room = select.poll()
            room.register(pipe, select.POLLOUT)
            while room.poll():  # sound pulled before there is room for it would grow stale
                block = np.zeros(_PAGE_FRAMES, np.float32)
                exchange(block)
                os.write(pipe.fileno(), block.repeat(CHANNELS).tobytes())

    def _read_reports(self) -> None:
        assert self._process.stderr
        with self._process.stderr as pipe:
            while report := os.read(pipe.fileno(), _PAGE_BYTES):
                self.underruns += report.count(b"Stream underrun")
                if measured := re.search(rb"Latency: (\d+) usec", report):
                    self.latency_s += (int(measured[1]) / 1e6 + self._pipe_s - self.latency_s) / 10
                if self._pinned and b"Stream moved" in report:  # the chosen device is gone
                    self._process.kill()
