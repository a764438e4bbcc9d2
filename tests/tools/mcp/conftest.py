import json
import sys
import threading
import time
from dataclasses import replace

import pytest

from sonia_tui.tools.contract import ToolCall, Turn
from sonia_tui.tools.events import Notice, Servers
from sonia_tui.tools.toolbox import Toolbox
from tests.support.outside import PROJECT


class Rig:
    """The real toolbox over real processes, with a user who answers each question at once."""

    def __init__(self, settings, folder):
        self.settings = replace(settings, mcp_config=folder / "mcp.json")
        self.folder = folder
        self.events, self.questions = [], []
        self.answer = "yes"
        self.toolbox = None

    def stand_in(self, *flags, script="mcp_server.py", env=None, **fields):
        return {
            "command": sys.executable,
            "args": [str(PROJECT / "tests/support" / script), *flags],
            "env": {"CALL_LOG": str(self.folder / "calls"), **(env or {})},
            **fields,
        }

    def write(self, **servers):
        self.settings.mcp_config.write_text(json.dumps({"mcpServers": servers}))

    def build(self, server, **settings):
        self.write(demo=server)
        self.toolbox = Toolbox(replace(self.settings, **settings), self.events.append, self._hear)

    def start(self, server, **settings):
        self.build(server, **settings)
        self.toolbox.start()

    def call(self, tool, words="", /, *, earlier=(), language="en", **arguments):
        turn = words if isinstance(words, Turn) else Turn(words, language, tuple(earlier))
        return self.toolbox.call(ToolCall(tool, arguments), turn)

    def calls(self):
        log = self.folder / "calls"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def notices(self):
        return [event.text for event in self.events if isinstance(event, Notice)]

    def servers(self):
        return [event for event in self.events if isinstance(event, Servers)][-1].servers

    def states(self):
        return {server.name: server.state for server in self.servers()}

    def _hear(self, question):
        self.questions.append(question.text)
        threading.Thread(target=self._reply, args=(question,), daemon=True).start()

    def _reply(self, question):
        self.toolbox.announced(question)
        self.toolbox.answer(self.answer, time.monotonic() + 0.001)


@pytest.fixture
def rig(settings, tmp_path):
    rig = Rig(settings, tmp_path)
    yield rig
    if rig.toolbox:
        rig.toolbox.close()
