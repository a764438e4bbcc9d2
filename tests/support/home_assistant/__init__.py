"""A real Home Assistant in a process of its own. `.ci/run` shows how it is installed."""

import json
import os
import socket
import subprocess
import tomllib
from pathlib import Path

from tests.support.outside import unavailable
from tests.support.waiting import wait_until

FOLDER = Path(__file__).parent
HOME = tomllib.loads((FOLDER / "home.toml").read_text())
_TOOLS = Path(os.environ.get("SONIA_CI_TOOLS", Path.home() / ".cache/sonia-tui-ci"))
_PYTHON = _TOOLS / "homeassistant/bin/python"


class HomeAssistant:
    def __init__(self, folder):
        if not _PYTHON.exists():
            unavailable(f"needs Home Assistant, for {_PYTHON}")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self._process = subprocess.Popen(
            [_PYTHON, "-I", FOLDER / "server.py", folder, str(port)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
        )  # fmt: skip
        token = self._process.stdout.readline().strip()
        assert token, "Home Assistant did not start"
        # As in the manual's recipe.
        url, headers = f"http://127.0.0.1:{port}/api/mcp", {"Authorization": f"Bearer {token}"}
        self.entry = {"url": url, "headers": headers}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    def arrange(self, home):
        """Back to the start, as the test home in "en" or "it", or as the untouched "demo"."""
        print(home, file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def states(self):
        """Once nothing moves."""
        return self.arrange("")


def changed(before, after):
    return {id: state for id, state in after.items() if state != before[id]}


def exchange(app, words):
    """Types a turn, and approves all but a shell command. Gives what she asked, and her reply."""
    start = len(app.events)

    def since(kind):
        return [event for event in app.events[start:] if event["type"] == kind]

    app.type(words)
    wait_until(lambda: since("assistant"), 120)
    while len(since("approval")) == len(said := since("assistant")):
        app.type("/deny" if since("approval")[-1]["tool"] == "run_command" else "/approve")
        wait_until(lambda: len(since("assistant")) > len(said), 120)
    *questions, reply = (event["text"] for event in said)
    return " ".join(questions), reply
