"""Where the running app's socket is, and one request to it: a line of JSON each way."""

import json
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.strings import tr

NAME = "control.sock"
_LONGEST_BYTES = 100  # of a socket's path, on macOS and Linux alike
_SILENT_SECONDS = 10.0  # while it works on a request, the app sends a space every second


class NoApp(SoniaError):
    pass


class Client:
    def __init__(self, folder: Path) -> None:
        """Raises NoApp."""
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            if (folder / NAME).stat().st_uid != os.getuid():
                raise NoApp(tr("outside.not_yours", path=folder / NAME))
            with short_path(folder) as path:
                self._socket.connect(path)
        except OSError:
            self._socket.close()
            raise NoApp(tr("outside.no_app", folder=folder)) from None
        self._socket.settimeout(_SILENT_SECONDS)

    def request(self, action: str, source: str = "", **fields: object) -> Any:
        """Blocks; raises SoniaError. With no `source`, the app names the program that ran us."""
        request = {"action": action, "source": source, "parent": os.getppid(), **fields}
        try:
            with self._socket, self._socket.makefile("rb") as lines:
                self._socket.sendall(json.dumps(request).encode() + b"\n")
                answer = json.loads(lines.readline())
        except (OSError, ValueError):
            raise SoniaError(tr("outside.no_answer")) from None
        if "error" in answer:
            raise SoniaError(answer["error"])
        return answer["result"]

    def hang_up(self) -> None:
        """From any thread. A request that has yet to be served is given up."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)


def checked_text(text: str) -> str:
    if len(text) > limits.OUTSIDE_CHARACTERS:
        raise UsageError(tr("outside.too_long", limit=limits.OUTSIDE_CHARACTERS))
    if not text.strip():
        raise UsageError(tr("outside.empty"))
    return text.strip()


def checked_piped(text: str) -> str:
    if len(text) > limits.PIPED_CHARACTERS:
        raise UsageError(tr("outside.too_long", limit=limits.PIPED_CHARACTERS))
    return text


@contextmanager
def short_path(folder: Path) -> Iterator[str]:
    """Too long a path is reached through a link, which is needed only to bind or connect."""
    if len(os.fsencode(folder / NAME)) <= _LONGEST_BYTES:
        yield str(folder / NAME)
        return
    import tempfile

    with tempfile.TemporaryDirectory(dir="/tmp") as private:
        Path(private, "data").symlink_to(folder.absolute())
        yield f"{private}/data/{NAME}"
