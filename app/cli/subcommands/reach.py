"""`say`, `ask`, `status`, `toggle` and `listen`: one request each to the running app."""

import json
from argparse import Namespace
from typing import Any

from sonia_tui.app.control.client import Client, checked_text
from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.config.safe_text import exact, inert
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import countdown, tr


def run(settings: Settings, options: Namespace) -> int:
    action, fields = options.command, dict[str, object]()
    if action in ("say", "ask"):
        words = options.words
        fields["text"] = checked_text(_stdin() if words == ["-"] else " ".join(words))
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


def _stdin() -> str:
    try:
        with open(0, encoding="utf-8-sig", errors="replace", closefd=False) as stdin:
            return stdin.read(limits.OUTSIDE_CHARACTERS + 1)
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
