"""Going to sleep, where only her name is answered, and waking from it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sonia_tui.config.languages import language_data
from sonia_tui.config.strings import Language, tr_in
from sonia_tui.tools._house import Ability
from sonia_tui.tools._reading.said import LONGEST_CHARACTERS
from sonia_tui.tools.builtin.defining import acting, done, failed, tool
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.words import words_of

TOOL = "change_listening"


class Listening(Ability):
    name = "listening"
    _kind = "voice"
    _rank = 98
    _awake_mode = "open"

    def tools(self) -> list[Tool]:
        change = tool(
            TOOL, "Answer only to your name, or to all speech.", acting(self._change), ["asleep"],
            asleep={"type": "boolean"},
        )  # fmt: skip
        return [replace(change, offered=False, _is_users_own=True)]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        patterns = language_data(language, "grammar/listening")["searched"]
        line = " ".join(words_of(words[:LONGEST_CHARACTERS]))
        if re.search(patterns["own"], line):
            return ()
        if re.search(patterns["asleep"], line):
            return [ToolCall(TOOL, {"asleep": True})]
        return super().understand(words, language)

    def _change(self, arguments: Arguments, language: Language) -> ToolResult:
        host, mode, asleep = self.house.host, self.context.settings.listen_mode, arguments["asleep"]
        if mode == "push-to-talk":
            return failed(tr_in(language, "listening.by_key"))
        if asleep:
            host.doze()
        if asleep != (mode == "name"):
            host.change_settings({"listen_mode": "name" if asleep else self._awake_mode})
            self._awake_mode = mode if asleep else "open"
        return done(tr_in(language, "listening.asleep" if asleep else "listening.awake"))
