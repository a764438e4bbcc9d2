"""Finds the servers in the JSON files that other MCP clients keep."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.config.strings import tr

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")


def read_document(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(limits.MCP_FILE_BYTES + 1)
        if len(content) > limits.MCP_FILE_BYTES:
            raise UsageError(tr("mcp.too_large", size=limits.MCP_FILE_BYTES // 10**6))
        text = content.decode(json.detect_encoding(content))
        text = _LAST_COMMA.sub(_blanked, _COMMENT.sub(_blanked, text))
        document = json.loads(text, object_pairs_hook=_without_repeats)
        _check_nesting(document, limits.CONFIG_NESTING)
    except OSError as error:
        raise UsageError(tr("mcp.cannot_read", cause=error.strerror)) from error
    except json.JSONDecodeError as error:
        raise UsageError(tr("mcp.not_json", line=error.lineno, column=error.colno)) from error
    except UnicodeDecodeError as error:
        raise UsageError(tr("mcp.not_utf8")) from error
    except (RecursionError, ValueError) as error:
        raise UsageError(tr("mcp.too_deep", levels=limits.CONFIG_NESTING)) from error
    return document if isinstance(document, dict) else {}


def entries_in(document: dict[str, Any]) -> dict[str, Any]:
    """VS Code's settings keep them under "mcp", and Claude Code's under each project too."""
    places = [
        ("servers",), ("mcp", "servers"), ("mcpServers",),
        ("projects", str(Path.cwd()), "mcpServers"),
    ]  # fmt: skip
    entries: dict[str, Any] = {}
    for keys in places:
        found: Any = document
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        entries |= found if isinstance(found, dict) else {}
    if not entries:
        raise UsageError(tr("mcp.no_servers"))
    if len(entries) > limits.MCP_SERVERS:
        raise UsageError(tr("mcp.too_many_servers", most=limits.MCP_SERVERS))
    return entries


def _blanked(found: re.Match[str]) -> str:
    """Spaces take its place, so that an error still has its line and column."""
    return found[1] or re.sub(r"[^\n]", " ", found[0])


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise UsageError(tr("mcp.repeated_key", key=key))
    return members


def _check_nesting(value: Any, levels: int) -> None:
    if isinstance(value, dict | list):
        if not levels:
            raise RecursionError
        for inner in value.values() if isinstance(value, dict) else value:
            _check_nesting(inner, levels - 1)
