"""What a server says of a tool."""

from typing import TYPE_CHECKING

from sonia_tui.tools.contract import ToolSpec
from sonia_tui.tools.defining import brief

if TYPE_CHECKING:
    from mcp import types

_TITLE_CHARACTERS = 60


def spec_of(tool: "types.Tool") -> ToolSpec:
    hints = tool.annotations
    title = brief(tool.title or (hints and hints.title) or "", _TITLE_CHARACTERS)
    reads = hints.read_only_hint if hints else None
    return ToolSpec(tool.name, tool.description or "", tool.input_schema, title, reads)
