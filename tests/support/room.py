"""Runs ../shared/room.py, which speaks to a program through virtual sound devices."""

import json
import subprocess
import sys
from contextlib import suppress

from tests.support.outside import program, shared

READY_EVENT = '"type": "ready"'  # each model's `loading` event ends at the stage "ready" too


def room(command, clips, keep, *options, ready="Listening"):
    """room.py's report, with the JSON events that the program printed, if any, as `events`."""
    program("pulseaudio")
    said = [word for clip in clips for word in ("--say", clip)]
    line = [sys.executable, shared("room.py"), "--ready", ready, "--keep", keep, *said, *options]
    report = json.loads(subprocess.check_output([*map(str, line), "--", *map(str, command)]))
    report["events"] = []
    for printed in (keep / "command.log").read_text(errors="replace").splitlines():
        with suppress(ValueError):
            report["events"].append(json.loads(printed))
    return report


def events_in(report, kind):
    return [event for event in report["events"] if event["type"] == kind]
