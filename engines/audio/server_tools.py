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
from dataclasses import dataclass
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
from sonia_tui.engines.audio.downmix import Downmix

_PAGE_BYTES = 4096  # the least that a pipe can hold, and also pw-cat's own buffer


@dataclass(frozen=True)
class Program:
    command: list[str]
    rate: int
    channels: int
    block_s: float  # of each write, which fits a page
    pipe_blocks: int
    buffer_s: float  # between the program and the air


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
        "--format=float32ne", f"--rate={rate}", "--channels=1",
        f"--latency-msec={round(buffer_s * 1000)}", "--client-name=sonia-tui",
    ]  # fmt: skip
    if name:
        command.append(f"--device={name}")
    program = Program(command, rate, 1, BLOCK_SECONDS, pipe_blocks=1, buffer_s=buffer_s)
    return PipedStream(direction, program, pinned=bool(name))


def _open_pw_cat(direction: Direction, name: str, _rate: int) -> "PipedStream":
    """It moves sound a page at a time, so it gets a format in which a page is only 10 ms."""
    command = [
        "pw-cat", "--record" if direction == "input" else "--playback",
        "--format=f32", "--rate=48000", "--channels=2", "--latency=10ms",
    ]  # fmt: skip
    if "--raw" in output_of(["pw-cat", "--help"]):  # older versions take a pipe as raw unasked
        command.append("--raw")
    if name:
        command += [f"--target={name}", "--properties={ node.dont-reconnect = true }"]
    blocks = round(OUTPUT_BUFFER_SECONDS / 0.01)  # the pipe has to be its buffer
    program = Program([*command, "-"], 48_000, 2, 0.01, pipe_blocks=blocks, buffer_s=0.02)
    return PipedStream(direction, program, pinned=bool(name))


class PipedStream:
    """A program that records to a pipe or plays from one. It ends when the pipe closes."""

    def __init__(self, direction: Direction, program: Program, pinned: bool) -> None:
        self._plays = direction == "output"
        self._program = program
        self._pinned = pinned
        self._pipe_s = program.pipe_blocks * program.block_s if self._plays else BLOCK_SECONDS
        self.rate = program.rate
        self.latency_s = program.buffer_s + self._pipe_s
        self.underruns = 0

    def start(self, exchange: Exchange) -> None:
        try:
            self._process = subprocess.Popen(
                self._program.command,
                stdin=subprocess.PIPE if self._plays else subprocess.DEVNULL,
                stdout=subprocess.DEVNULL if self._plays else subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=child_environment(),
                start_new_session=True,  # Ctrl+C is for the app, which then closes this
            )
        except OSError as error:
            raise SoniaError(f"{self._program.command[0]}: {error.strerror}") from error
        pump = self._play if self._plays else self._capture
        threading.Thread(target=pump, args=[exchange], name="sound-pipe", daemon=True).start()
        threading.Thread(target=self._read_reports, name="sound-reports", daemon=True).start()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def _capture(self, exchange: Exchange) -> None:
        assert self._process.stdout
        channels = self._program.channels
        size = round(self.rate * BLOCK_SECONDS) * channels * np.float32().nbytes
        downmix = Downmix(channels, self.rate)
        with self._process.stdout as pipe:
            while len(sound := pipe.read(size)) == size:
                exchange(downmix(np.frombuffer(sound, np.float32).reshape(-1, channels)))

    def _play(self, exchange: Exchange) -> None:
        assert self._process.stdin
        with self._process.stdin as pipe, suppress(BrokenPipeError):
            if sys.platform == "linux":
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, self._program.pipe_blocks * _PAGE_BYTES)
            room = select.poll()
            room.register(pipe, select.POLLOUT)
            while room.poll():  # sound pulled before there is room for it would grow stale
                block = np.zeros(round(self.rate * self._program.block_s), np.float32)
                exchange(block)
                os.write(pipe.fileno(), block.repeat(self._program.channels).tobytes())

    def _read_reports(self) -> None:
        assert self._process.stderr
        with self._process.stderr as pipe:
            while report := os.read(pipe.fileno(), _PAGE_BYTES):
                self.underruns += report.count(b"Stream underrun")
                if measured := re.search(rb"Latency: (\d+) usec", report):
                    self.latency_s += (int(measured[1]) / 1e6 + self._pipe_s - self.latency_s) / 10
                if self._pinned and b"Stream moved" in report:  # the chosen device is gone
                    self._process.kill()
