"""`say`, `ask`, `status`, `toggle` and `listen`: one request each to the running app."""

import json
import os
from argparse import Namespace
from contextlib import suppress
from select import select
from typing import Any

from sonia_tui.app.control.client import Client, checked_piped, checked_text
from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.config.languages import LANGUAGES
from sonia_tui.config.safe_text import exact, inert
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import countdown, tr

_PIPE_WAIT_S = 1.0


def run(settings: Settings, options: Namespace) -> int:
    action, fields = options.command, dict[str, object]()
    if action in ("say", "ask"):
        text = " ".join(options.words)
        if text == "-":
            fields["text"] = checked_text(_stdin(limits.OUTSIDE_CHARACTERS))
        elif action == "ask" and (piped := _piped(text)).strip():
            fields = {"text": text and checked_text(text), "piped": checked_piped(piped)}
        else:
            fields["text"] = checked_text(text)
    elif action == "listen":
        if not 1 <= options.timeout <= limits.UTTERANCE_SECONDS:
            raise UsageError(tr("outside.bad_timeout"))
        fields["seconds"] = options.timeout
    result = Client(settings.data_dir).request(action, getattr(options, "source", ""), **fields)
    if action == "status":
        print(json.dumps(result).replace("\x7f", "\\u007f") if options.json else _line(result))
    elif result:
        print(inert(result))
    return 0


def _piped(question: str) -> str:
    """A script's stdin may stay open and silent, so only a question that points at it waits."""
    from sonia_tui.tools.reading.wording import is_said  # it would slow a status bar

    points = any(is_said("common", "pointing", question, each) for each in LANGUAGES)
    with suppress(OSError):  # it is closed
        if not os.isatty(0) and (points or not question or select([0], [], [], _PIPE_WAIT_S)[0]):
            return _stdin(limits.PIPED_CHARACTERS)
    return ""


def _stdin(limit: int) -> str:
    try:
        with open(0, encoding="utf-8-sig", errors="replace", closefd=False) as stdin:
            return stdin.read(limit + 1)
    except OSError:  # it is closed
        return ""


def _line(status: dict[str, Any]) -> str:
    state = status["state"]
    if state == "listening":
        state = next((each for each in ("dictating", "muted", "asleep") if status[each]), state)
        state = state if status["hears"] else "typing"
    parts = [tr(f"tui.state_{state}"), *map(_task, status["tasks"])]
    if approval := status["approval"]:
        parts.append(tr("outside.approval", tool=approval["tool"]))
    return exact(" · ".join(parts))


def _task(task: dict[str, Any]) -> str:
    name, left = task["label"] or tr(f"tui.task_{task['kind']}"), task["seconds_left"]
    if task["state"] == "ringing":
        return f"{name} {tr('tui.ringing')}"
    if left is None or task["kind"] in ("watch", "command"):
        return name
    return f"{name} {countdown(left)}"
