"""audio.cpp's live route: sound goes up while words come down, on one connection.

httpx2 sends a whole body before it reads, so this speaks HTTP through the standard library.
"""

import http.client
import json
import socket
import threading
from contextlib import suppress
from urllib.parse import urlencode

import httpx2
import numpy as np

from sonia_tui.config import limits
from sonia_tui.config.system.event_stream import events_in
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.speech.contract import HEARING_RATE

_SECONDS = 10.0


class LiveTranscript:
    """Never raises. If it fails, `finish` gives None and the sound is to be uploaded."""

    def __init__(self, client: httpx2.Client, model: str, language: str | None) -> None:
        self.text = ""
        self.sent = 0  # samples
        self.is_refused = False
        self._is_whole = False
        self._ended = threading.Event()
        self._socket: socket.socket | None = None
        query = {"model": model, "sample_rate": HEARING_RATE, "channels": 1}
        query |= {"sample_format": "s16le"} | ({"language": language} if language else {})
        url = client.base_url
        connection = http.client.HTTPConnection(url.host, url.port, timeout=_SECONDS)
        try:
            connection.putrequest("POST", f"{url.path}audio/transcriptions/live?{urlencode(query)}")
            connection.putheader("Content-Type", "application/octet-stream")
            connection.putheader("Transfer-Encoding", "chunked")
            if key := client.headers.get("Authorization"):
                connection.putheader("Authorization", key)
            connection.endheaders()
        except (OSError, ValueError, http.client.HTTPException):
            self._ended.set()
            return
        self._socket = connection.sock
        threading.Thread(target=self._read, args=(connection.sock,), daemon=True).start()

    def send(self, audio: Audio) -> None:
        self.sent += len(audio)
        if pcm := (np.clip(audio, -1, 1) * 32767).astype("<i2").tobytes():
            self._write(b"%x\r\n%s\r\n" % (len(pcm), pcm))

    def finish(self) -> str | None:
        self._write(b"0\r\n\r\n")
        self._ended.wait(_SECONDS)
        self.abandon()
        return self.text if self._is_whole else None

    def abandon(self) -> None:
        """The server's model does nothing else for as long as this is open."""
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def _write(self, data: bytes) -> None:
        if self._socket and not self._ended.is_set():
            try:
                self._socket.sendall(data)
            except OSError:
                self.abandon()

    def _read(self, line: socket.socket) -> None:
        faults = (OSError, ValueError, TypeError, LookupError, RecursionError)
        response = http.client.HTTPResponse(line)
        with line, response, suppress(http.client.HTTPException, httpx2.SSEError, *faults):
            response.begin()
            self.is_refused = response.status != 200
            for event in events_in(() if self.is_refused else iter(response.read1, b"")):
                self._take(json.loads(event.data))
                if self._is_whole:
                    break
        self._ended.set()

    def _take(self, event: dict[str, str]) -> None:
        if event["type"] == "transcript.text.done":
            self.text, self._is_whole = str(event["text"] or self.text), True
        elif event["type"] == "transcript.text.delta":
            self.text += event["delta"]
        if event["type"] == "error" or len(self.text) > limits.REPLY_CHARACTERS:
            raise ValueError
