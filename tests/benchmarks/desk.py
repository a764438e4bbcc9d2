"""A developer's turns, typed to the whole app in a small repository. It needs Xvfb and xclip.

    python -m tests.benchmarks.desk tests/benchmarks/desk_cases/fifth.toml [--all]

A turn is right if its reply has what it `holds` and no approval was asked, or its words reached a
note or the clipboard. One that she `declines` must make no call succeed and cite no source.
"""

import json
import os
import sys
import tempfile
import time
import tomllib
from pathlib import Path

from sonia_tui.config.system import clipboard
from tests.support.running import Running
from tests.support.tally import build_tally, own_display
from tests.support.waiting import wait_until

SAID = ["assistant"]
SETTLING_SECONDS = 0.3


def play(app, words):
    """The turn's events. Only a typed command is approved."""
    start, is_typed = len(app.events), words.startswith("/run")

    def since(kind):
        return [event for event in app.events[start:] if event["type"] == kind]

    def is_told():
        kinds = [event["type"] for event in app.events[start:]]
        is_called = "tool" in kinds or not (is_typed or "approval" in kinds)
        return is_called and [kind for kind in kinds if kind in ("tool", "assistant")][-1:] == SAID

    app.type(words)
    wait_until(lambda: is_told() or since("approval"), 60)
    if since("approval"):
        app.type(f"/{'approve' if is_typed else 'deny'} {since('approval')[0]['id']}")
        wait_until(is_told, 60)
    if is_typed:  # a slow one goes on in the background, and its end is announced
        wait_until(lambda: any(task["state"] != "running" for task in since("task")), 60)
        time.sleep(SETTLING_SECONDS)
    return since


def verdict(app, case, notes):
    app.type("/clear")
    clipboard.copy("meeting moved to room 4")
    for words in case.get("before", ()):
        play(app, words)
    since = play(app, case["say"])
    reply = " ".join(event["text"] for event in since("assistant"))
    acted = since("source") or any(call["ok"] for call in since("tool"))
    saved = " ".join(json.loads(notes.read_text())["notes"]) if notes.exists() else ""
    checks = [
        *(part.lower() in reply.lower() for part in case.get("holds", ())),
        *(part.lower() not in reply.lower() for part in case.get("lacks", ())),
        case.get("note", "").lower() in saved.lower(),
        case.get("clipboard", "").lower() in clipboard.paste().lower(),
        not (acted if case.get("declines") else since("approval")),
    ]
    return all(checks), " ".join([reply, *(str(each["arguments"]) for each in since("approval"))])


def main():
    cases, right = tomllib.loads(Path(sys.argv[1]).read_text("utf-8"))["case"], 0
    with tempfile.TemporaryDirectory() as name, own_display() as display:
        os.environ["DISPLAY"] = display
        os.environ.pop("WAYLAND_DISPLAY", None)
        os.chdir(build_tally(Path(name)))
        for language in sorted({case["language"] for case in cases}):
            data = Path(name, language)
            with Running("--text", "--data-dir", data, "--locale", language) as app:
                app.expect("ready")
                for case in (each for each in cases if each["language"] == language):
                    is_right, reply = verdict(app, case, data / "notes.json")
                    right += is_right
                    if not is_right or case.get("declines") or "--all" in sys.argv:
                        print(f"{'right' if is_right else 'MISS'}: {case['say']}\n    {reply}")
    print(f"{right} of {len(cases)} right")


if __name__ == "__main__":
    main()
