"""The real engine on a tiny checkpoint, with the real toolbox and a real MCP server."""

import json
import queue
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.contract import EngineContext, Frame
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.duplex.voicechat import function_channel
from sonia_tui.engines.duplex.voicechat.engine import VoiceChatEngine
from sonia_tui.engines.duplex.voicechat.timeline import CALL_END, CALL_START
from sonia_tui.engines.duplex.voicechat.tool_format import CALL_OPENING
from sonia_tui.tools.toolbox import Toolbox
from tests.engines.duplex.voicechat.tiny import REPLY, sound
from tests.support.outside import program


class Run:
    def __init__(self, settings):
        self.events, self.jobs = [], queue.Queue()
        self.toolbox = Toolbox(settings, self.events.append, self._announce)
        self.conversation, self.player = Conversation(), Player(22_050)
        self.engine = VoiceChatEngine(
            EngineContext(
                settings, self.conversation, self.toolbox, self.events.append, self.jobs.put,
                self.player, hears=True, live=False,
            )
        )  # fmt: skip
        self.toolbox.start()
        self.engine.load()
        self.model = self.engine.dialogue.model

    def _announce(self, announcement):
        self.jobs.put(partial(self.engine.announce, announcement))

    def hear(self, samples):
        for frame in samples.reshape(-1, 1280):
            self.engine.hear(Frame(frame))
            self.engine.tick()
            while self.engine.working or not self.jobs.empty():
                try:
                    self.jobs.get(timeout=0.01)()
                except queue.Empty:
                    self.engine.tick()

    def hear_silence(self):
        while self.engine.expects_more:
            self.hear(sound(0, 1))

    def force_call(self, name, arguments):
        """Only the function head's choices are forced. Every position is really computed."""
        call = json.dumps([{"name": name, "arguments": arguments}], separators=(",", ":"))
        rest = f"<TOOLCALL>{call}</TOOLCALL>".removeprefix(CALL_OPENING)
        tokens = [CALL_START, *self.model.encode(rest), CALL_END]
        language, real_head = self.model.language, self.model.language.best_function
        language.may_call = lambda hidden: bool(tokens)
        language.best_function = lambda hidden: (real_head(hidden), tokens.pop(0))[1]


@pytest.fixture
def start(settings, checkpoints):
    runs = []

    def start(**changes):
        runs.append(Run(replace(settings, model=str(checkpoints["bundle"]), **changes)))
        return runs[-1]

    yield start
    for run in runs:
        run.toolbox.close()


@pytest.mark.slow
def test_a_forced_call_makes_the_round_trip_to_a_real_server(start, tmp_path, monkeypatch):
    monkeypatch.setattr(function_channel, "MAX_CALL_SECONDS", 600)  # the machine may be loaded
    repository = tmp_path / "repository"
    git = [program("git"), "-C", str(repository)]
    repository.mkdir()
    subprocess.run([*git, "init", "-q"], check=True)
    (repository / "tea.txt").touch()
    server = {"command": sys.executable, "args": ["-m", "mcp_server_git"]}
    config = tmp_path / "mcp.json"
    config.write_text(json.dumps({"mcpServers": {"git": server | {"enabledTools": ["git_add"]}}}))
    run = start(mcp_config=config, cmd_mode="off", mcp_timeout_seconds=120)
    assert '"name":"git_add"' in run.engine.dialogue.prompt

    def staged():
        return subprocess.run([*git, "ls-files"], capture_output=True, text=True).stdout

    run.conversation.add_user(f"Stage tea.txt in {repository}", "en")  # values must be the user's
    run.force_call("git_add", {"repo_path": str(repository), "files": ["tea.txt"]})
    run.hear(sound(4, 0))
    while run.engine.activity != "speaking":
        run.hear(sound(0, 1))
    run.hear(sound(0, 4))
    assert run.toolbox.approvals.is_waiting and not staged(), run.conversation.lines()
    run.toolbox.approvals.decide(True, None)
    run.jobs.get(timeout=120)()
    run.hear_silence()

    assert staged() == "tea.txt\n"
    [tool] = [event for event in run.events if event.type == "tool"]
    assert (tool.name, tool.ok) == ("git_add", True)
    assert run.conversation.lines()[-1].type == "assistant"
    steps = [event.step for event in run.events if event.type == "timeline"]
    wanted = ["call_parsed", "tool_started", "tool_ended", "result_synchronised"]
    assert [step for step in steps if step in wanted] == wanted
    assert run.engine.extra_metrics()["function_steps"] > 60


def test_rewind_and_clear_restore_the_real_caches(start):
    run = start(cmd_mode="off")
    language = run.model.language

    def state():
        return np.concatenate([np.array(each).ravel() for each in language.save().layers[-1]])

    primed = state()
    run.hear(sound(4, 0))
    while len(run.conversation.entries) < 2:
        run.hear(sound(0, 1))
    answered = state()
    assert run.conversation.lines()[-1].text == REPLY
    run.hear(sound(4, 0))
    run.engine.stop()
    run.conversation.add_user("later", "en")
    for cut, expected in (
        (partial(run.conversation.rewind, 2), answered),
        (run.conversation.clear, primed),
    ):
        assert not np.array_equal(state(), expected)
        cut()
        run.engine.history_changed()
        assert np.array_equal(state(), expected)
