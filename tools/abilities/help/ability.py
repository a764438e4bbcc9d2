"""Answers "What can you do?" from the providers that are really on."""

from sonia_tui.config.strings import Language, tr_in
from sonia_tui.tools.contract import Action, Tool, ToolResult, Turn
from sonia_tui.tools.defining import done, listed, reading, tool
from sonia_tui.tools.provider import ToolProvider
from sonia_tui.tools.provider.host import Ability


class Help(Ability):
    name = "help"
    _kind = "help"

    def tools(self) -> list[Tool]:
        return [
            reading(
                tool(
                    "list_abilities",
                    "What you can do.",
                    lambda _, turn: Action(lambda: self._tell(turn)),
                )
            )
        ]

    def summary(self, language: Language) -> str:
        return ""

    def _tell(self, turn: Turn) -> ToolResult:
        def summary(provider: ToolProvider) -> str:
            needs_a_model = type(provider).understand is ToolProvider.understand
            is_reached = turn.model_has_tools or (turn.model_fills and provider._can_be_chosen)
            return "" if needs_a_model and not is_reached else provider.summary(language)

        language = turn.language
        abilities = list(filter(None, self.house.providers.each(summary)))
        return done(tr_in(language, "help.abilities", abilities=listed(abilities, language)))
