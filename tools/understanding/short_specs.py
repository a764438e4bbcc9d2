"""A tool's schema without its limits, which cost a model many tokens."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sonia_tui.tools.contract import ToolSpec

_ESSENTIAL = ("type", "enum", "description", "required")


def shortened(spec: ToolSpec) -> ToolSpec:
    def essentials(schema: Mapping[str, Any]) -> dict[str, Any]:
        kept = {key: value for key, value in schema.items() if key in _ESSENTIAL}
        if "items" in schema:
            kept["items"] = essentials(schema["items"])
        if "properties" in schema:
            kept["properties"] = {n: essentials(each) for n, each in schema["properties"].items()}
        return kept

    return replace(spec, parameters=essentials(spec.parameters))
