"""How much real servers read for each turn of a recurrent model, in a running session.

`pytest -s` prints the counts. The model's words are random, so its calls are scripted.
"""

import json
import os
import re
import sys
import threading
from collections import Counter, deque
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import product

import pytest

from sonia_tui.app.session.session import Session, no_sound
from sonia_tui.engines import commands
from sonia_tui.engines.events import Assistant, Notice, Ready, ToolUsed
from sonia_tui.engines.llm import survey, tuning
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.contract import Text
from sonia_tui.engines.llm.endpoint import Endpoint
from sonia_tui.engines.models.machine import Machine
from sonia_tui.engines.speaking.stopwatch import Stopwatch
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import ToolCall
from tests.support import tiny_recurrent
from tests.support.hundred_tools import TOOLS
from tests.support.llama_server import llama_server
from tests.support.outside import PROJECT
from tests.support.waiting import wait_until

BOUND = 300
COUNT = re.compile(rb'(?:"stop":true|"finish_reason":"\w+").*"prompt_n":(\d+)')
SERVERS = ["built-in", "llama-server"]
SIZES = {"0.8B": (10**9, 10**9), "2B": (0, 10**9), "4B": (0, 0)}  # the thresholds that make it so
RAMBLE = "The walk went on past the mill, over the hill and down to the river. " * 8


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    return tiny_recurrent.build(tmp_path_factory.mktemp("recurrent") / "tiny.gguf")


class Talk:
    """A session, and the tokens that its server says it read for turns and while she was idle."""

    def __init__(self, settings, weights, folder, server):
        self.weights, self.folder, self.server = weights, folder, server
        self.settings = replace(
            settings, llm_max_tokens=5, cache_dir=folder / "cache", chat_persist=False,
            mcp_config=folder / "mcp.json", skills_dir=folder / "skills",
        )  # fmt: skip
        self.settings.cache_dir.mkdir()
        (self.settings.cache_dir / "fitted").symlink_to(settings.cache_dir / "fitted")
        self.offer(TOOLS[-1:])
        for name in ("pasta", "bicycle"):
            (folder / "skills" / name).mkdir(parents=True)
            (folder / "skills" / name / "SKILL.md").write_text(f"Advice on {name}.")
        self.running, self.script = ExitStack(), deque()
        self.step, self.turn, self.idle = "", Counter(), Counter()
        self.events, self.starts = [], set()

    def watch(self, monkeypatch):
        stream, reply = Endpoint.stream, ChatModel.reply

        def counted(endpoint, path, body, *rest):
            counts = self.turn if body and body.get("max_tokens", 1) > 2 else self.idle
            if body and "tools" in body:
                self.starts.add(json.dumps([body["tools"], body["messages"][0]]))
            for piece in stream(endpoint, path, body, *rest):
                counts[self.step] += sum(map(int, re.findall(COUNT, piece)))
                yield piece

        def scripted(model, prompt, cancellation):
            list(reply(model, prompt, cancellation))
            part = self.script.popleft() if self.script else Text("That sounds like a long day.")
            yield part or Text("That sounds like a ")
            if not part:
                cancellation.wait(60)

        monkeypatch.setattr(Endpoint, "stream", counted)
        monkeypatch.setattr(ChatModel, "reply", scripted)

    def start(self, step, **changes):
        """The server too."""
        self.running.close()
        self.step, self.events, place = step, [], {"llm_model": str(self.weights)}
        if self.server == "llama-server":
            flags = "-c", "8192", "--slot-save-path", self.settings.cache_dir
            server = llama_server(self.weights, self.folder / "log", *flags)
            place = {"llm_base_url": self.running.enter_context(server)}
        self.session = Session(replace(self.settings, **place, **changes), no_sound)
        self.running.callback(self.session.close)
        self.session.subscribe(lambda event, _: self.events.append(event))
        self.session.start()
        wait_until(lambda: self.all(Ready), 120)
        self.responder = self.session.worker.engine.responder
        self.rest()

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def rest(self):
        self.session.wait_until_idle()
        wait_until(lambda: not self.responder.reply)
        wait_until(lambda: "prefill" not in [each.name for each in threading.enumerate()], 120)
        wait_until(lambda: not self.responder._prefills.busy, 120)

    def ask(self, step, words, *script):
        self.step, self.script = step, deque(script)
        self.session.submit(words)
        self.rest()

    def send(self, step, command):
        self.step = step
        self.session.send(command)
        self.rest()

    def offer(self, tools):
        server = {
            "command": sys.executable,
            "args": [str(PROJECT / "tests/support/mcp_server.py")],
            "env": {"CALL_LOG": str(self.folder / "calls"), "TOOLS": json.dumps(tools)},
            "readOnlyTools": ["list_invoices", "list_containers"],
        }
        self.settings.mcp_config.write_text(json.dumps({"mcpServers": {"demo": server}}))

    def connect_a_server(self):
        self.offer(TOOLS)
        self.send("a late server", commands.ReloadServers())
        wait_until(lambda: len(self.session.worker.toolbox.servers.tools()) == len(TOOLS))

    def cut_off(self, step, begin):
        self.step, self.script = step, deque([None])
        begin()
        wait_until(lambda: not self.script, 15)

    def draft(self, words):
        prepare = partial(self.responder.prepare, words, "en", Stopwatch())
        self.session.worker.when(lambda: True, prepare)


@pytest.fixture
def talk(request, monkeypatch, settings, weights, tmp_path):
    server, size = request.param
    for name, value in zip(("SMALL_PARAMETERS", "LARGE_PARAMETERS"), SIZES[size], strict=True):
        monkeypatch.setattr(survey, name, value)
    monkeypatch.setattr(tuning, "this_machine", lambda: Machine(1, 1, 8))
    monkeypatch.setattr(tuning, "_SMALL_MODEL_BYTES", 0)
    talk = Talk(settings, weights, tmp_path, server)
    talk.watch(monkeypatch)
    with talk.running:
        yield talk
    for step in talk.turn | talk.idle:
        print(f"{server} {size} {step}: {talk.turn[step]} in the turn, {talk.idle[step]} when idle")


@pytest.mark.parametrize("talk", [*product(SERVERS, SIZES)], indirect=True, ids="-".join)
def test_no_turn_reads_much_more_than_its_own_words(talk):
    talk.start("start")
    talk.ask("chat", "I had a long day at work.")
    talk.ask("Italian", "Oggi ho fatto una lunga passeggiata con mia sorella.")
    talk.ask("English again", "My sister made a cake yesterday.")
    talk.ask("a judged call", "Switch to it.", ToolCall("list_timers", {}))
    talk.connect_a_server()
    talk.ask(
        "a server's tool", "List my invoices.", ToolCall("use_tool", {"name": "list_invoices"})
    )
    talk.ask("another of its tools", "Which containers do I have?")
    talk.send("other skills", commands.ActivateSkills(frozenset({"pasta"})))
    talk.ask("other skills", "The kitchen was a mess today.")
    talk.ask("fetching", "Switch to it.", ToolCall("search_library", {"question": "mills"}))
    for turn in range(4):
        talk.ask(f"{turn + 1} after fetching", "My bus was late again.")
    talk.cut_off("interrupted", lambda: talk.session.submit("The garden looks lovely today."))
    talk.ask("interrupting", "I slept badly all week.")
    talk.cut_off("a draft", lambda: talk.draft("My cousin got a cat."))
    talk.ask("after a draft", "My cousin got a kitten.")
    talk.send("a rewind", commands.Rewind(talk.all(Assistant)[1].checkpoint))
    talk.ask("a rewind", "I slept badly last night.")
    own = {f"long {turn}": 160 for turn in range(15)}
    for step in own:
        talk.ask(step, f"I went for a walk today. {RAMBLE}", Text("What a walk! " * 20))

    assert {step: n for step, n in talk.turn.items() if n > BOUND + own.get(step, 0)} == {}
    assert all(talk.turn[step] for step in ("chat", "interrupting", "after a draft", *own))
    assert len(talk.starts) <= 1
    assert max(n for step, n in talk.idle.items() if step != "start") < 2000
    assert not [each for each in talk.all(Notice) if each.level == "error"]
    assert "list_invoices" in [each.name for each in talk.all(ToolUsed)]


@pytest.mark.parametrize("talk", [*product(SERVERS, ["4B"])], indirect=True, ids="-".join)
def test_the_first_read_outlasts_a_restart_until_the_prompt_or_the_model_changes(talk):
    def saved():
        [file] = talk.settings.cache_dir.rglob("sonia-start.bin")
        return file.read_bytes()

    talk.start("first", tool_gate=False)
    before = saved()
    talk.ask("first", "My code word is marmalade.")
    talk.start("again", tool_gate=False)
    talk.ask("again", "I had a long day at work.")
    assert talk.idle["first"] > 3000 and talk.idle["again"] + talk.turn["again"] < 100
    assert saved() == before

    endpoint = talk.session.worker.engine.parts.model.reach(Cancellation())
    slot = tuning.CONVERSATION_SLOT if talk.server == "built-in" else 0
    list(endpoint.stream(f"/slots/{slot}?action=erase", {}, 30, Cancellation()))
    talk.ask("a lost cache", "My bus was late again.")
    assert 0 < talk.turn["a lost cache"] < BOUND

    talk.ask("another prompt", "My code word is marmalade.")
    talk.session.apply({"system_prompt": "teacher"})
    wait_until(lambda: talk.responder._prefills.busy or saved() != before)
    talk.ask("another prompt", "I had a long day at work.")
    assert saved() != before and talk.turn["another prompt"] < BOUND
    assert tiny_recurrent.token_bytes(" word is") not in saved()
    assert tiny_recurrent.token_bytes(" patient teacher") in saved()

    os.utime(talk.weights)
    talk.start("another model", tool_gate=False, system_prompt="teacher")
    assert talk.idle["another model"] > 3000
