"""Listens on the socket. A client that stalls or floods holds up only itself."""

import json
import select
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from sonia_tui.app.control.client import NAME, Client, NoApp, short_path
from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.tools.cancellation import Cancellation

_REQUEST_BYTES = 7 * limits.PIPED_CHARACTERS  # JSON takes six for an escape
_BLOCK_BYTES = 1 << 20
_READ_SECONDS = 5.0
_MOST_READING = 64  # then the one that has taken longest gives way
_BETWEEN_CLIENTS_S = 0.004  # so that a flood leaves Python to the audio threads
_BETWEEN_BLOCKS_S = 0.02  # and so does a drip
_LOOK_S, _HEARTBEAT_S = 0.1, 1.0

Serve = Callable[[Any, Cancellation], Future[Any]]
"""Takes a request, and what is cancelled when its client has gone. Raises SoniaError."""


class ControlServer:
    def __init__(self, folder: Path, serve: Serve, blot: Callable[[str], str]) -> None:
        self._folder, self._serve, self._blot = folder, serve, blot
        self._socket: socket.socket | None = None
        self._made_folder = False
        self._reading: dict[socket.socket, None] = {}  # oldest first
        self._lock = threading.Lock()

    def open(self) -> bool:
        """False if another instance has it. Raises SoniaError."""
        with suppress(NoApp):
            Client(self._folder).hang_up()
            return False
        path, listener = self._folder / NAME, socket.socket(socket.AF_UNIX)
        try:
            self._made_folder = not self._folder.exists()
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            path.unlink(missing_ok=True)  # of a run that was killed
            with short_path(self._folder) as short:
                listener.bind(short)
            path.chmod(0o600)  # nobody can connect before it listens
            listener.listen(128)
        except OSError as error:
            listener.close()
            cause = error.strerror or error
            raise SoniaError(tr("outside.cannot_open", path=path, cause=cause)) from error
        self._socket = listener
        threading.Thread(target=self._accept, args=[listener], name="control", daemon=True).start()
        return True

    def close(self) -> None:
        listener, self._socket = self._socket, None
        if listener:
            with suppress(OSError):
                (self._folder / NAME).unlink()
                if self._made_folder:
                    self._folder.rmdir()
            _shut(listener)
            listener.close()

    def _accept(self, listener: socket.socket) -> None:
        while self._socket is listener:
            with suppress(OSError):
                client, _ = listener.accept()
                with self._lock:
                    if len(self._reading) >= _MOST_READING:
                        _shut(oldest := next(iter(self._reading)))
                        del self._reading[oldest]
                    self._reading[client] = None
                threading.Thread(target=self._talk, args=[client], daemon=True).start()
            time.sleep(_BETWEEN_CLIENTS_S)

    def _talk(self, client: socket.socket) -> None:
        left = Cancellation()
        with client, suppress(OSError):
            try:
                outcome = self._serve(self._request_of(client), left)
                answer = {"result": self._await(outcome, client)}
            except SoniaError as refusal:
                answer = {"error": str(refusal)}
            client.sendall(self._blot(json.dumps(answer)).encode() + b"\n")
        left.cancel()

    def _request_of(self, client: socket.socket) -> Any:
        line, deadline = bytearray(), time.monotonic() + _READ_SECONDS
        try:
            while b"\n" not in line and len(line) < _REQUEST_BYTES:
                client.settimeout(max(deadline - time.monotonic(), 0.001))
                if not (block := client.recv(_BLOCK_BYTES)):
                    break
                line += block
                if b"\n" not in block:
                    time.sleep(_BETWEEN_BLOCKS_S)
            client.settimeout(_READ_SECONDS)
            return json.loads(line.partition(b"\n")[0])
        except (ValueError, RecursionError):
            raise SoniaError(tr("outside.bad_request")) from None
        finally:
            with self._lock:
                self._reading.pop(client, None)

    def _await(self, outcome: Future[Any], client: socket.socket) -> Any:
        beat_at, hang_up = time.monotonic() + _HEARTBEAT_S, select.poll()
        hang_up.register(client, select.POLLHUP)
        while self._socket and not hang_up.poll(0):
            with suppress(TimeoutError):
                return outcome.result(_LOOK_S)
            if time.monotonic() > beat_at:
                beat_at += _HEARTBEAT_S
                client.sendall(b" ")
        raise ConnectionAbortedError


def _shut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
