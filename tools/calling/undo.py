"""The tool behind "undo", for a change of any ability's."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sonia_tui.config.languages import Language, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult, Trait
from sonia_tui.tools.defining import acting, doing, done, failed, tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.history import Change
from sonia_tui.tools.words import folded

UNDO = "restore_last_change"
_LONGEST_CHARACTERS = 120


class Undo(ToolProvider):
    tier, request_kind = Tier.ESSENTIAL, "undo"
    priority = -1  # "cancel that" is a timer's before it is this

    def tools(self) -> list[Tool]:
        undo = tool(UNDO, "Undo the last change.", acting(self._undo, writes=True))
        return [replace(undo, offered=False, traits=Trait.USERS_OWN | Trait.GOES_BACK)]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        topic = self.context.topic
        is_fresh = self.context.history.is_fresh and topic.is_open and not topic.is_asking
        is_meant = asks_to_undo(words, language) or (is_fresh and _says("regret", words, language))
        return [ToolCall(UNDO, {})] if is_meant else []

    def forget(self) -> None:
        self.context.history.clear()

    def _undo(self, arguments: Arguments, language: Language) -> ToolResult:
        undone = []

        def take_back(change: Change) -> str:
            if not change.undo:
                return tr_in(language, "undo.cannot", action=doing(change.call, language))
            undone.append(change)
            return change.undo(language)

        words = " ".join(self.context.history.undo_last(take_back))
        if not words:
            return failed(tr_in(language, "undo.nothing"))
        return done(words) if undone else failed(words)


def asks_to_undo(words: str, language: Language) -> bool:
    return _says("undo", words, language)


def _says(kind: str, words: str, language: Language) -> bool:
    """On the text itself, since "scratch that" is a retraction to the sentences."""
    if len(words) > _LONGEST_CHARACTERS:
        return False
    patterns = language_data(language, "grammar/undo")
    # After a remark, "remove it" is about what the remark names.
    remark = f"|{patterns['remark']}" if kind == "undo" else ""
    whole = f"(?:{patterns['before']}{remark})*(?:{patterns[kind]}){patterns['after']}"
    return bool(re.fullmatch(whole, folded(words).replace("’", "'").strip()))
