"""One run of a server's program: its environment, its pipes and its end."""

import json
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sonia_tui.config.safe_text import inert
from sonia_tui.config.system.processes import Process
from sonia_tui.tools.mcp.entry import ServerConfig

_INHERITED = ("PATH", "HOME", "TMPDIR", "TMP", "TEMP", "LANG", "LANGUAGE")


class ServerProcess:
    def __init__(self, config: ServerConfig) -> None:
        inherited = {k: v for k, v in os.environ.items() if k in _INHERITED or k.startswith("LC_")}
        their_end, our_end = os.pipe()
        self._lifeline = os.fdopen(our_end, "wb", buffering=0)
        try:
            self._keeper = Process(
                [sys.executable, "-P", Path(__file__).with_name("keeper.py"), str(their_end)],
                {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                pass_fds=[their_end],
            )
        finally:
            os.close(their_end)
        self.stdin, self.stdout = self._keeper.stdin, self._keeper.stdout
        self.said_too_much = False
        threading.Thread(target=self._reap, name="mcp-exit", daemon=True).start()
        env = {**inherited, **config.env}
        request = {"argv": config.argv, "folder": str(config.folder), "env": env}
        with suppress(BrokenPipeError):  # then it has ended, which its reader reports
            self._lifeline.write(json.dumps(request).encode() + b"\n")

    def end(self) -> None:
        """Start ending the server and all its children. Safe on any thread, and more than once."""
        self._lifeline.close()

    def join(self, seconds: float) -> None:
        self._keeper.join(seconds)

    def last_words(self, secrets: Sequence[str]) -> str:
        """The end of its stderr, which is shown only to explain a failure."""
        log = self._keeper.complaints
        for secret in secrets:
            log = log.replace(secret, "***")
        return inert(" ".join(log.split())[-300:])

    @property
    def status(self) -> int | None:
        return self._keeper.popen.returncode

    def _reap(self) -> None:
        if self._keeper.popen.wait() < 0:  # killed itself, so it has not ended the others
            self._keeper.signal_group()
