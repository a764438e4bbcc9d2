"""Holds a conversation with a language model, as an engine would."""

import threading

from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.llm.contract import Prompt, Retract, Text
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import ToolSpec

SYSTEM = "You are Sonia. Answer in one short sentence."
TIMER = ToolSpec(
    "set_timer", "Set a timer.", {"type": "object", "properties": {"seconds": {"type": "integer"}}}
)


def spoken(parts):
    text = ""
    for part in parts:
        if isinstance(part, Text):
            text += part.delta
        elif isinstance(part, Retract):
            text = ""
    return text


class Talk:
    def __init__(self, model, system=SYSTEM, tools=()):
        self.model, self.system, self.tools = model, system, tools
        self.conversation = Conversation()

    @property
    def prompt(self):
        return Prompt(self.system, self.conversation.entries, self.tools)

    def begin(self, words, cancellation=None):
        self.conversation.add_user(words, "en")
        return self.model.reply(self.prompt, cancellation or Cancellation())

    def ask(self, words):
        return self.conversation.add_assistant(spoken(self.begin(words))).text

    def retry(self):
        reply = spoken(self.model.reply(self.prompt, Cancellation()))
        return self.conversation.add_assistant(reply).text


class Background(threading.Thread):
    """Reads a reply while the test goes on."""

    def __init__(self, reply):
        super().__init__(daemon=True)
        self.reply, self.parts, self.error = reply, [], None
        self.start()

    def run(self):
        try:
            for part in self.reply:
                self.parts.append(part)
        except Exception as error:
            self.error = error

    def outcome(self):
        self.join(30)
        assert not self.is_alive()
        return self.error
