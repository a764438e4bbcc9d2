"""Answers "What can you do?" from the providers that are really on."""

from dataclasses import replace

from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Action, Arguments, Tool, Turn
from sonia_tui.tools.defining import done, listed, tool
from sonia_tui.tools.provider import Tier, ToolProvider


class Help(ToolProvider):
    tier = Tier.EVERYDAY
    request_kind = "help"

    def tools(self) -> list[Tool]:
        return [replace(tool("list_abilities", "What you can do.", self._prepare), risk="read")]

    def _prepare(self, arguments: Arguments, turn: Turn) -> Action:
        language, has_a_model = turn.language, turn.model_has_tools or turn.model_fills
        abilities = listed(self.context.providers.summaries(language, has_a_model), language)
        return Action(lambda: done(tr_in(language, "help.abilities", abilities=abilities)))
