"""Puts in place of "that day" or "at the same time" what an earlier request named."""

import re
from collections.abc import Sequence

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.registry import Providers
from sonia_tui.tools.words import folded


def spelt_out(
    words: str, language: Language, latest: Sequence[ToolCall], providers: Providers
) -> str:
    """`latest` is what the last request that was served did."""
    made = [(call, tool.referents) for call in latest if (tool := providers.tool(call.name))]
    for referent, pattern in language_data(language, "grammar/common")["referents"].items():
        found = re.search(pattern, folded(words))
        values = (call.arguments.get(own[referent]) for call, own in made if referent in own)
        if found and (value := next(filter(None, values), None)):
            text = ", ".join(map(str, value)) if isinstance(value, list) else value
            return f"{words[: found.start()]}{text}{words[found.end() :]}"
    return words
