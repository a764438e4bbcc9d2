"""The desktop notification for a ring, for a user who is in another window."""

import html
import shutil
import subprocess
import sys
import threading
from contextlib import suppress

from sonia_tui.config.safe_text import exact
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Event, Outside, Task
from sonia_tui.tools.blotting.secrets import command_environment

_SECONDS = 5
_SCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"


def calls_for_alert(event: Event, settings: Settings) -> bool:
    if isinstance(event, Outside):  # there may be no speaker, or nobody in front of the screen
        return event.action == "listen"
    is_due = isinstance(event, Task) and event.state in ("ringing", "missed")
    return is_due and settings.notifications


def desktop_caveat() -> str:
    """What may keep a notification from showing, or nothing."""
    if sys.platform == "darwin":  # osascript reports success even without the permission
        return tr("doctor.notifications_macos")
    return "" if shutil.which("notify-send") else tr("doctor.no_notify_send")


def notify_desktop(event: Event, settings: Settings) -> None:
    """Returns at once. The label is an argument, never part of a script."""
    if not (isinstance(event, Task) and calls_for_alert(event, settings)):
        return
    title = f"Sonia: {tr(f'plain.{event.kind}')} {tr(f'plain.task_{event.state}')}"
    label = exact(event.label)
    if sys.platform == "darwin":
        command = ["osascript", "-e", _SCRIPT, title, label]
    else:  # its body is markup, and it reads backslashes as C does
        body = html.escape(label, quote=False).replace("\\", "\\\\")
        command = ["notify-send", "--app-name=Sonia", "--", title, body]

    def run() -> None:
        with suppress(OSError, subprocess.TimeoutExpired):  # there may be no desktop
            subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS,
                env=command_environment(settings),
            )  # fmt: skip

    threading.Thread(target=run, name="notification", daemon=True).start()
