"""Runs one shell command within bounds, and leaves nothing of it behind."""

import os
import selectors
import subprocess
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import Literal

from sonia_tui.config import limits
from sonia_tui.config.settings import Settings
from sonia_tui.config.system.processes import Errors, Process
from sonia_tui.tools.blotting.secrets import blotted, command_environment
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.shell.confinement import confined
from sonia_tui.tools.shell.policy.repository import ONLY_READING
from sonia_tui.tools.shell.walls import Walls

Ending = Literal["exited", "timed_out", "too_long", "cancelled"]

# The shell's stdin is a pipe that only this process holds. A sentry in the command's process group
# waits for it to close, so the group ends even if we are killed. The command reads /dev/null.
# It comes in a variable, since `pgrep -f` would find it among a shell's arguments.
_WITH_SENTRY = """
exec 3<&0 </dev/null
(read -r -u 3; kill -KILL 0) >/dev/null 2>&1 &
exec "$BASH" -c 'eval "unset _LINE; $_LINE"' bash 3<&-
"""
_NOT_INTERACTIVE = {"TERM": "dumb", "PAGER": "cat", "GIT_PAGER": "cat", "GIT_TERMINAL_PROMPT": "0"}
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Finished:
    ending: Ending
    status: int
    output: str


def run_shell(
    command: str, settings: Settings, stop: Cancellation, with_errors: bool = True,
    may_last: bool = False, walls: Walls | None = None,
) -> Finished:  # fmt: skip
    """One that `may_last` is held to far wider limits, and the middle of its output is let go."""
    output = bytearray()
    seconds, most = bounds(settings, may_last)
    errors: Errors = "in output" if with_errors else "dropped"
    with _shell(command, settings, errors, walls) as shell, shell.popen as process:
        try:
            with stop.calling(shell.signal_group):
                ending = _collect(process, output, time.monotonic() + seconds, most)
        finally:
            shell.signal_group()
    text = blotted(output.decode(errors="replace"), settings)
    return Finished("cancelled" if stop.cancelled else ending, process.returncode, text.rstrip())


def bounds(settings: Settings, may_last: bool) -> tuple[float, int]:
    """The seconds that a command may take, and the bytes that it may print."""
    if may_last:
        return limits.LASTING_COMMAND_SECONDS, limits.LASTING_OUTPUT_BYTES
    return settings.cmd_timeout_seconds, limits.TOOL_OUTPUT_BYTES


def _shell(
    command: str, settings: Settings, errors: Errors, walls: Walls | None
) -> AbstractContextManager[Process]:
    bash = ["bash", "--norc", "-c", _WITH_SENTRY]
    environment = command_environment(settings) | _NOT_INTERACTIVE | {"_LINE": command}
    if walls:
        return confined(bash, environment | ONLY_READING, errors, walls)
    return nullcontext(Process(bash, environment, errors=errors))


def _collect(
    process: subprocess.Popen[bytes], output: bytearray, deadline: float, most: int
) -> Ending:
    """Ends with the shell, not with the pipe, which a background job may hold open."""
    assert process.stdout
    half = limits.TOOL_OUTPUT_BYTES // 2
    with selectors.DefaultSelector() as selector:
        pipe = selector.register(process.stdout, selectors.EVENT_READ).fd
        while time.monotonic() < deadline:
            exited = process.poll() is not None
            ready = selector.select(0 if exited else _POLL_SECONDS)
            chunk = os.read(pipe, 65_536) if ready else b""
            output += chunk
            if (most := most - len(chunk)) < 0:
                return "too_long"
            if len(output) > 4 * half:
                del output[half:-half]
            if exited and not chunk:
                return "exited"
            if ready and not chunk:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
    return "timed_out"
