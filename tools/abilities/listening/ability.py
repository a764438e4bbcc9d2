"""Whether she listens: sleep, where only her name is answered, and the microphone."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sonia_tui.config.languages import Language, language_data, starting_with
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments, Request, Tool, ToolCall, ToolResult, Trait
from sonia_tui.tools.defining import FLAG, acting, done, failed, marked, read_tool, tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.host import Microphone
from sonia_tui.tools.reading.said import LONGEST_CHARACTERS
from sonia_tui.tools.words import words_of

_SLEEP, _MICROPHONE = "change_listening", "change_microphone"


class Listening(ToolProvider):
    tier = Tier.EVERYDAY
    priority = 2
    request_kind = "voice"
    _awake_mode = "open"

    def tools(self) -> list[Tool]:
        change = tool(
            _SLEEP, "Answer only to your name, or to all speech.", acting(self._change), ["asleep"],
            asleep=FLAG,
        )  # fmt: skip
        switch = tool(
            _MICROPHONE, "Close or open the microphone.", acting(self._switch), ["muted"],
            muted=FLAG,
        )  # fmt: skip
        check = read_tool("check_listening", "Say whether you listen.", self._check)
        changes = (marked(each, Trait.SETTING | Trait.PRIVACY) for each in (change, switch))
        return [replace(marked(each, Trait.USERS_OWN), offered=False) for each in (*changes, check)]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        patterns = language_data(language, "grammar/listening")["searched"]
        line = " ".join(words_of(words[:LONGEST_CHARACTERS]))
        if re.search(patterns["own"], line):
            return ()
        if re.search(patterns["asleep"], line):
            return [ToolCall(_SLEEP, {"asleep": True})]
        if re.search(patterns["muted"], line):
            return [ToolCall(_MICROPHONE, {"muted": True})]
        return super().understand(words, language)

    def suspect(self, words: str, language: Language) -> Request | None:
        """A wish for the microphone to be closed is never left to a model, which could pretend."""
        line = " ".join(words_of(words))
        for each in starting_with(language):
            patterns = language_data(each, "grammar/listening")["searched"]
            is_elsewhere = re.search(patterns["elsewhere"], line)
            if re.search(patterns["perhaps_muted"], line) and not is_elsewhere:
                call = ToolCall(_MICROPHONE, {"muted": True}, is_instant=True)
                question = tr_in(each, "listening.whether_to_close")
                return Request(self.request_kind, each, words, 0.9, waiting=(call,), reply=question)
        return None

    def _change(self, arguments: Arguments, language: Language) -> ToolResult:
        host, mode = self.context.host, self.context.settings.listen_mode
        asleep = arguments["asleep"]
        if mode == "push-to-talk":
            return failed(tr_in(language, "listening.by_key"))
        if asleep:
            host.doze()
        if asleep != (mode == "name"):
            host.change_settings({"listen_mode": "name" if asleep else self._awake_mode})
            self._awake_mode = mode if asleep else "open"
        return done(tr_in(language, "listening.asleep" if asleep else "listening.awake"))

    def _switch(self, arguments: Arguments, language: Language) -> ToolResult:
        if self.context.host.microphone() == "absent":
            return failed(tr_in(language, "listening.no_microphone"))
        if self.context.settings.listen_mode == "push-to-talk":
            return failed(tr_in(language, "listening.by_key"))
        self.context.host.mute(arguments["muted"])
        return self._told("closed" if arguments["muted"] else "open", language)

    def _check(self, _: Arguments, language: Language) -> ToolResult:
        return self._told(self.context.host.microphone(), language)

    def _told(self, microphone: Microphone, language: Language) -> ToolResult:
        mode = self.context.settings.listen_mode
        if microphone == "absent":
            return done(tr_in(language, "listening.no_microphone"))
        if mode == "push-to-talk":
            return done(tr_in(language, "listening.by_key"))
        if microphone == "closed":
            return done(tr_in(language, "listening.closed"))
        return done(tr_in(language, "listening.for_name" if mode == "name" else "listening.open"))
