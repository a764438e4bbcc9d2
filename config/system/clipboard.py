"""The desktop's clipboard, through the system's own programs."""

import os
import shutil
import subprocess
import sys
from tempfile import TemporaryFile

MOST_BYTES = 1_000_000
_SECONDS = 3
_VARIABLES = ("PATH", "HOME", "DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")
# The variable that shows its desktop, and the commands that paste and copy.
_PROGRAMS = (
    ("WAYLAND_DISPLAY", "wl-paste --no-newline --type text", "wl-copy"),
    ("DISPLAY", "xclip -selection clipboard -out", "xclip -selection clipboard -in"),
    ("DISPLAY", "xsel --clipboard --output", "xsel --clipboard --input"),
)
# What a password manager adds to a copy that nothing should keep.
_CONCEALED = b"x-kde-passwordManagerHint"
_FORMATS = {"wl-paste": "wl-paste --list-types", "xclip": "xclip -sel clipboard -out -t TARGETS"}


class NoClipboard(Exception):
    """There is no desktop, no program for it, or no answer from it."""


def has_clipboard() -> bool:
    return _commands() is not None


def paste() -> str:
    """Empty if it holds no text. Raises NoClipboard."""
    if not (commands := _commands()):
        raise NoClipboard
    data = _output(commands[0])
    return "" if b"\0" in data else data.decode(errors="replace")


def is_concealed() -> bool:
    commands = _commands()
    formats = commands and _FORMATS.get(commands[0].split()[0])
    return bool(formats and _CONCEALED in _output(formats))


def copy(text: str) -> None:
    """It outlasts the app. Raises NoClipboard."""
    if not (commands := _commands()) or _run(commands[1], text.encode(errors="replace"))[0]:
        raise NoClipboard


def _commands() -> tuple[str, str] | None:
    if sys.platform == "darwin":
        return "pbpaste", "pbcopy"
    usable = (each for each in _PROGRAMS if os.environ.get(each[0]))
    return next(((out, into) for _, out, into in usable if shutil.which(out.split()[0])), None)


def _output(command: str) -> bytes:
    status, output = _run(command, b"")
    # They fail on an empty clipboard too, and only their words tell the two apart.
    if status and (b"display" in output.lower() or b"connect" in output.lower()):
        raise NoClipboard
    return b"" if status else output


def _run(command: str, data: bytes) -> tuple[int, bytes]:
    """Into a file, since a program that copies stays behind and would hold a pipe open."""
    kept = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
    try:
        with TemporaryFile() as output:
            ended = subprocess.run(
                command.split(), input=data, stdout=output, stderr=output, timeout=_SECONDS,
                env=kept | {"LC_CTYPE": "UTF-8"}, start_new_session=True,
            )  # fmt: skip
            output.seek(0)
            return ended.returncode, output.read(MOST_BYTES)
    except (OSError, subprocess.TimeoutExpired):
        raise NoClipboard from None
