"""Fits the start of a prompt to the context, whatever the conversation that follows it. Pure."""

import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from sonia_tui.engines.llm.contract import Prompt
from sonia_tui.engines.llm.messages import tool_definitions
from sonia_tui.engines.llm.window import estimate_tokens
from sonia_tui.tools.contract import ToolSpec

# In JSON, a tokenizer takes a run of marks for one token, and most keys too.
_JSON_TOKEN = re.compile(r"[A-Za-z]{1,8}|\d|[^\sA-Za-z\d]{1,3}")
_SHARE_WITH_SPARE_TOOLS, _MOST_SHARE = 0.6, 0.9


def fitted(prompt: Prompt, room: int) -> Prompt:
    """First the spare tools go, then the others from the last, and then the system prompt's end."""
    system, tools, most = prompt.system, prompt.tools, room * _MOST_SHARE
    if estimate_tokens(system) > most:
        lengths = range(len(system))
        length = bisect_right(lengths, most, key=lambda end: estimate_tokens(system[:end]))
        system = system[: max(length - 1, 0)]
    used = estimate_tokens(system)
    if used + tokens_of_tools(tools) > room * _SHARE_WITH_SPARE_TOOLS:
        tools = [spec for spec in tools if spec.name not in prompt.spare_tools]
        totals = list(accumulate(tokens_of_tools([spec]) for spec in tools))
        tools = tools[: bisect_right(totals, most - used)]
    return replace(prompt, system=system, tools=tools)


def tokens_of_tools(specs: Sequence[ToolSpec]) -> int:
    return len(_JSON_TOKEN.findall(json.dumps(tool_definitions(specs))))
