"""A model that does as it is told, and a virtual clock, to test the frame loop's rules."""

import queue
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.contract import EngineContext, Frame
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.duplex.voicechat.dialogue import Dialogue
from sonia_tui.engines.duplex.voicechat.timeline import (
    BOS,
    CALL_END,
    CALL_START,
    CONTROL_TOKENS,
    EOS,
    OUTPUT_RATE,
    OUTPUT_SAMPLES,
    PAD,
    Heard,
)
from sonia_tui.engines.duplex.voicechat.tool_format import CALL_OPENING
from sonia_tui.tools.contract import Deed, Request, Tool, ToolResult, ToolSpec

FIRST_CHARACTER = 100


def encode(text):
    return [FIRST_CHARACTER + ord(character) for character in text]


def decode(tokens):
    return "".join(chr(token - FIRST_CHARACTER) for token in tokens if token not in CONTROL_TOKENS)


@dataclass(frozen=True)
class Saved:
    positions: tuple
    text: int
    function: int
    size = 200_000_000


class Language:
    """`positions` holds what it was fed: the sound, and the text and function tokens before."""

    def __init__(self, rig):
        self._rig = rig
        self.texts, self.functions = deque(), deque()  # what it will propose
        self.probe_fires, self.chunks, self.full_heads = False, [], 0

    def prime(self, prompt):
        self.prompt, self.positions, self.text, self.function = decode(prompt), [], PAD, PAD

    def step(self, sound):
        self._rig.now += self._rig.language_seconds
        self.positions.append((sound, self.text, self.function))
        return "hidden"

    def prefill(self, sounds, functions):
        self.chunks.append(len(sounds))
        for sound, function in zip(sounds, functions, strict=True):
            self.step(sound)
            self.text, self.function = PAD, function

    def best_text(self, hidden):
        return self.texts.popleft() if self.texts else PAD

    def may_call(self, hidden):
        fired, self.probe_fires = self.probe_fires, False
        return fired

    def best_function(self, hidden):
        self.full_heads += 1
        return self.functions.popleft() if self.functions else PAD

    def save(self):
        return Saved(tuple(self.positions), self.text, self.function)

    def restore(self, saved):
        self.positions, self.text, self.function = list(saved.positions), saved.text, saved.function

    def heard(self):
        return "".join(sound for sound, _, _ in self.positions if sound != "silence")

    def said(self):
        return decode(text for _, text, _ in self.positions)

    def read(self):
        return decode(function for _, _, function in self.positions)


class Speech:
    """Each token of text sounds for two frames."""

    def __init__(self, rig):
        self._rig = rig
        self.reset()

    def reset(self):
        self.tokens, self.steps, self._sounding = [], [], 0

    def speak(self, token, refinement_steps):
        self._rig.now += self._rig.speech_seconds
        self.tokens.append(token)
        self.steps.append(refinement_steps)
        self._sounding = 0 if token == EOS else self._sounding + 2 * (token not in CONTROL_TOKENS)
        level, self._sounding = 0.1 * bool(self._sounding), max(0, self._sounding - 1)
        return np.full(OUTPUT_SAMPLES, level, np.float32)

    def rest(self, frames=1):
        self.tokens += [PAD] * frames


class Listener:
    silence = "silence"

    def hear(self, word):
        return Heard(word, blank=not word, text=word)

    def reset(self):
        pass


class Toolbox:
    """A call blocks until the test gives its result."""

    def __init__(self):
        self.approvals = self.menu = self.providers = self.caller = self
        self.is_waiting = False
        self.calls, self.results = queue.Queue(), queue.Queue()
        self.reports, self.offered = [], []

    def added_tools(self):
        return ["lookup"]

    def tool(self, name):
        return Tool(ToolSpec(name, "Looks it up.", {"type": "object"}), None)

    def understand_patiently(self, words, language, before):
        return Request("chat", language, words)

    def commit(self, request, turn):
        pass

    def deed(self, call, result):
        return Deed(call.name, result, changes=False)

    def call(self, call, turn, gate):
        self.calls.put((call, turn))
        return self.results.get(timeout=60)

    def announced(self, announcement, complete=True):
        self.reports.append((announcement.id, complete))

    def answer(self, words, began, language):
        self.offered.append((words, began))
        waited = self.is_waiting
        self.is_waiting &= words != "yes"
        return waited and words in ("yes", "okay")


class Rig:
    encode, decode = staticmethod(encode), staticmethod(decode)

    def __init__(self, settings, live=True, conversation=None, toolbox=None, **changes):
        self.now = self.speech_seconds = self.language_seconds = 0.0
        self.events, self.posted, self.played = [], queue.Queue(), []
        self.listener, self.language, self.speech = Listener(), Language(self), Speech(self)
        self.toolbox, self.player = toolbox or Toolbox(), Player(OUTPUT_RATE)
        self.conversation = conversation or Conversation()
        self.context = EngineContext(
            replace(settings, **changes), self.conversation, self.toolbox, self.events.append,
            self.posted.put, self.player, hears=True, live=live,
        )  # fmt: skip
        self.dialogue = Dialogue(self.context, self, lambda: self.now)

    def frame(self, word="", **details):
        self.now += 0.08
        self.dialogue.hear(Frame(word, **details))
        self.played.append(self.player.pull(OUTPUT_SAMPLES))
        referee = self.dialogue.referee
        while referee.is_weighing or referee.router.working:
            with suppress(queue.Empty):
                self.posted.get(timeout=0.01)()
        self.dialogue.tick()

    def say(self, words):
        for word in words.split():
            self.frame(f" {word}")

    def pause(self, frames):
        for _ in range(frames):
            self.frame()

    def pause_until(self, activity):
        for frames in range(1, 1000):
            self.frame()
            if self.dialogue.activity == activity:
                return frames
        raise AssertionError(f"never {activity}")

    def exchange(self, question, answer):
        self.say(question)
        self.language.texts += [BOS, *encode(answer)]
        self.pause_until("listening")

    def plan_call(self, rest='lookup","arguments":{"q":1}}]</TOOLCALL>'):
        assert not rest.startswith(CALL_OPENING)
        self.language.probe_fires = True
        self.language.functions += [CALL_START, *encode(rest), CALL_END]

    def call_tool(self, words="look it up", **plan):
        self.say(words)
        self.plan_call(**plan)
        self.pause_until("thinking")
        return self.toolbox.calls.get(timeout=60)

    def finish_tool(self, result=None):
        self.toolbox.approvals.is_waiting = False
        self.toolbox.results.put(result or ToolResult(True, "42"))
        self.posted.get(timeout=60)()
        self.dialogue.tick()

    def of(self, kind):
        return [event for event in self.events if event.type == kind]

    def lines(self):
        lines = self.conversation.lines()
        return [(line.type, line.result if line.type == "tool" else line.text) for line in lines]
