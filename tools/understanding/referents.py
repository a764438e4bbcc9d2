"""Puts in place of "that day" or "at the same time" what an earlier request named."""

import re
from collections.abc import Sequence

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.words import folded


def spelt_out(words: str, language: Language, latest: Sequence[ToolCall]) -> str:
    """`latest` is what the last request that was served did."""
    for referent in language_data(language, "grammar/common")["referents"].values():
        found = re.search(referent["words"], folded(words))
        calls = (call for call in latest if call.name in referent["calls"])
        values = (call.arguments.get(name) for call in calls for name in referent["arguments"])
        if found and (value := next(filter(None, values), None)):
            text = value if isinstance(value, str) else ", ".join(value)
            return f"{words[: found.start()]}{text}{words[found.end() :]}"
    return words
