"""Reads the `mcpServers` file that other MCP clients use too."""

import difflib
import json
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.config.strings import tr

ENABLED_TOOLS = 5
REMINDERS_ADAPTER = "apple-reminders-eventkit"

_SHAPES: dict[str, type] = {
    "command": str, "args": list, "env": dict, "workingDirectory": str, "cwd": str,
    "enabledTools": list, "readOnlyTools": list, "adapter": str, "disabled": bool,
}  # fmt: skip


@dataclass(frozen=True)
class ServerConfig:
    name: str
    argv: tuple[str, ...]
    folder: Path
    env: Mapping[str, str] = field(repr=False)
    enabled: tuple[str, ...] | None
    read_only: tuple[str, ...]
    adapter: str | None


def read_config(path: Path, only: str = "") -> list[ServerConfig]:
    """The servers to start: all that are not disabled, or the one named."""
    path = path.expanduser()
    try:
        entries = _chosen(_document(path), only)
        servers = [_server(name, entry, path.absolute().parent) for name, entry in entries.items()]
        _check_total(servers)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error
    return servers


def _document(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            content = file.read(limits.CONFIG_FILE_BYTES + 1)
        if len(content) > limits.CONFIG_FILE_BYTES:
            raise UsageError(tr("mcp.too_large", size=limits.CONFIG_FILE_BYTES // 1000))
        document = json.loads(content, object_pairs_hook=_without_repeats)
        _check_nesting(document, limits.CONFIG_NESTING)
    except OSError as error:
        raise UsageError(tr("mcp.cannot_read", cause=error.strerror)) from error
    except json.JSONDecodeError as error:
        raise UsageError(tr("mcp.not_json", line=error.lineno, column=error.colno)) from error
    except UnicodeDecodeError as error:
        raise UsageError(tr("mcp.not_utf8")) from error
    except (RecursionError, ValueError) as error:
        raise UsageError(tr("mcp.too_deep", levels=limits.CONFIG_NESTING)) from error
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise UsageError(tr("mcp.repeated_key", key=key))
    return dict(pairs)


def _check_nesting(value: Any, levels: int) -> None:
    if isinstance(value, dict | list):
        if not levels:
            raise RecursionError
        for inner in value.values() if isinstance(value, dict) else value:
            _check_nesting(inner, levels - 1)


def _chosen(document: Any, only: str) -> dict[str, dict[str, Any]]:
    entries = document.get("mcpServers") if isinstance(document, dict) else None
    if not isinstance(entries, dict) or not all(isinstance(e, dict) for e in entries.values()):
        raise UsageError(tr("mcp.no_servers"))
    if only and only not in entries:
        raise UsageError(tr("mcp.unknown_server", server=only, names=", ".join(entries)))
    names = (
        [only] if only else [name for name in entries if entries[name].get("disabled") is not True]
    )
    if not names:
        raise UsageError(tr("mcp.no_servers"))
    return {name: entries[name] for name in names}


def _server(name: str, entry: dict[str, Any], base: Path) -> ServerConfig:
    entry = {key: value for key, value in entry.items() if value is not None}
    for key, value in entry.items():
        _check_field(name, key, value)
    if not entry.get("command", "").strip():
        raise UsageError(tr("mcp.no_command", server=name))
    if entry.get("adapter", REMINDERS_ADAPTER) != REMINDERS_ADAPTER:
        raise UsageError(tr("mcp.unknown_adapter", server=name, known=REMINDERS_ADAPTER))
    chosen = entry.get("workingDirectory") or entry.get("cwd")
    folder = base / _from_home(chosen) if chosen else Path.cwd()
    if not os.path.isdir(folder):  # noqa: PTH112  (Path.is_dir raises on a name that is too long)
        raise UsageError(tr("mcp.no_folder", server=name, folder=folder))
    words = [entry["command"].strip(), *map(_as_text, entry.get("args", []))]
    return ServerConfig(
        name,
        tuple(map(_from_home, words)),
        folder,
        {key: _as_text(value) for key, value in entry.get("env", {}).items()},
        _names(entry["enabledTools"]) if "enabledTools" in entry else None,
        _names(entry.get("readOnlyTools", [])),
        entry.get("adapter"),
    )


def _check_field(server: str, key: str, value: Any) -> None:
    """Keys of other clients are passed over, unless they look like a slip for one of ours."""
    if key not in _SHAPES:
        ours = {known.lower(): known for known in _SHAPES}
        if near := difflib.get_close_matches(key.strip().lower(), ours, 1, 0.85):
            raise UsageError(tr("mcp.misspelt_key", server=server, key=key, near=ours[near[0]]))
        return
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    if not isinstance(value, _SHAPES[key]) or not all(
        isinstance(i, str | int | float) for i in items
    ):
        example = {str: '"..."', list: '["...", "..."]', dict: '{"NAME": "..."}', bool: "true"}
        raise UsageError(tr("mcp.wrong_shape", server=server, key=key, shape=example[_SHAPES[key]]))


def _check_total(servers: list[ServerConfig]) -> None:
    counts = Counter(tool for server in servers for tool in server.enabled or ())
    if counts.total() > ENABLED_TOOLS:
        raise UsageError(tr("mcp.too_many_tools", count=counts.total(), most=ENABLED_TOOLS))
    if shared := [tool for tool, count in counts.items() if count > 1]:
        raise UsageError(tr("mcp.shared_tool", tool=shared[0]))


def _names(values: list[Any]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_as_text(value).strip() for value in values))


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _from_home(word: str) -> str:
    return f"{Path.home()}{word[1:]}" if word.partition("/")[0] == "~" else word
