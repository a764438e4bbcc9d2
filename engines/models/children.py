"""A child process that speaks lines of JSON, stays off the terminal and sees no key."""

import json
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from sonia_tui.config.safe_text import quoted
from sonia_tui.config.settings import Settings
from sonia_tui.config.system.processes import Process
from sonia_tui.tools.blotting.secrets import command_environment

_LAST_LINES = 2
_GRACE_SECONDS = 0.5


class Child:
    """Raises OSError if the program cannot be started."""

    def __init__(
        self,
        command: Sequence[str],
        settings: Settings,
        variables: Mapping[str, str],
        cwd: Path | None = None,
        own_session: bool = True,
    ) -> None:
        environment = {**command_environment(settings), **variables}
        self._process = Process(command, environment, cwd=cwd, own_session=own_session)
        self.pid = self._process.popen.pid

    def send(self, message: Mapping[str, object]) -> None:
        """A dead child shows in `lines`, not here."""
        with suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def lines(self) -> Iterator[str]:
        """What it prints. Once this ends, the child is gone and its pipes are closed."""
        with self._process.stdout as output:
            for line in output:
                yield line.decode(errors="replace").strip()
        self.end()
        with suppress(OSError):
            self._process.stdin.close()

    def end(self) -> None:
        self._process.end(_GRACE_SECONDS)

    def last_words(self) -> str:
        """Why it ended."""
        self._process.join(1)
        lines = [line for line in self._process.complaints.splitlines() if line.strip()]
        said, status = " ".join(lines[-_LAST_LINES:]), self._process.popen.returncode
        ending = signal.strsignal(-status) if status and status < 0 else f"exit {status}"
        return quoted(f"{ending}; {said}" if said else str(ending))
