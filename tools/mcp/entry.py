"""One server's entry in the file, checked and with its variables filled in."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sonia_tui.config.errors import UsageError
from sonia_tui.config.settings.files import read_env_file
from sonia_tui.config.strings import tr
from sonia_tui.tools.mcp.oauth.options import OAuthOptions, options_in
from sonia_tui.tools.mcp.variables import Variables

REMINDERS_ADAPTER = "apple-reminders-eventkit"

_ADDRESSES = ("url", "serverUrl", "httpUrl")
_SHAPES: dict[str, type] = {
    "command": str, "args": list, "env": dict, "envFile": str, "workingDirectory": str, "cwd": str,
    "enabledTools": list, "disabledTools": list, "readOnlyTools": list, "adapter": str,
    "disabled": bool, "type": str, "headers": dict, **dict.fromkeys(_ADDRESSES, str),
}  # fmt: skip
_EXAMPLES = {str: '"..."', list: '["...", "..."]', dict: '{"NAME": "..."}', bool: "true"}
_HEADER = re.compile(r"[!-9;-~]+:[ -~]*")


@dataclass(frozen=True)
class ServerConfig:
    name: str
    argv: tuple[str, ...]
    folder: Path
    env: Mapping[str, str] = field(repr=False)
    enabled: tuple[str, ...] | None
    read_only: tuple[str, ...]
    adapter: str | None
    url: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    transport: str = ""  # of a `url`: "http", "sse", or empty for whichever answers
    disabled_tools: tuple[str, ...] = ()
    filled_in: tuple[str, ...] = field(default=(), repr=False)  # the values of its variables
    oauth: OAuthOptions | None = None  # for a `url` that has no credentials of its own


def is_switched_off(entry: Any) -> bool:
    if not isinstance(entry, dict):
        return False
    return entry.get("disabled") is True or entry.get("enabled") is False


def slips_in(name: str, entry: dict[str, Any]) -> Iterator[str]:
    """Keys of other clients are passed over in silence, unless they look like one of ours."""
    ours = {known.lower(): known for known in _SHAPES}
    for key in (key for key in entry if key not in _SHAPES):
        if near := difflib.get_close_matches(key.strip().lower()[:100], ours, 1, 0.85):
            yield tr("mcp.misspelt_key", server=name, key=key, near=ours[near[0]])


def server_from(name: str, entry: Any, file: Path, document: Mapping[str, Any]) -> ServerConfig:
    """Raises UsageError."""
    entry = _checked(name, entry)
    variables = Variables(name, file, document)
    server = ServerConfig(
        name, (), Path.cwd(), {},
        _names(entry["enabledTools"]) if "enabledTools" in entry else None,
        _names(entry.get("readOnlyTools", [])), entry.get("adapter"),
        disabled_tools=_names(entry.get("disabledTools", [])),
    )  # fmt: skip
    address = next(filter(None, (entry.get(key, "").strip() for key in _ADDRESSES)), "")
    if entry.get("command", "").strip():
        server = _local(server, entry, variables, file.parent)
    elif address:
        server = _remote(server, entry, variables, address)
    else:
        raise UsageError(" ".join([tr("mcp.no_command", server=name), *slips_in(name, entry)]))
    return replace(server, filled_in=tuple(variables.used))


def _checked(name: str, entry: Any) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise UsageError(tr("mcp.no_command", server=name))
    given = {key: value for key, value in entry.items() if value is not None}
    for key, shape in _SHAPES.items():
        value = given.get(key, shape())
        items = value.values() if isinstance(value, dict) else value if shape is list else ()
        if not isinstance(value, shape) or any(isinstance(i, dict | list) for i in items):
            raise UsageError(tr("mcp.wrong_shape", server=name, key=key, shape=_EXAMPLES[shape]))
    if given.get("adapter", REMINDERS_ADAPTER) != REMINDERS_ADAPTER:
        raise UsageError(tr("mcp.unknown_adapter", server=name, known=REMINDERS_ADAPTER))
    return given


def _local(
    server: ServerConfig, entry: dict[str, Any], variables: Variables, base: Path
) -> ServerConfig:
    def filled(value: Any) -> str:
        return _from_home(variables.expanded(_as_text(value)))

    env = variables.own
    if entry.get("envFile"):
        env |= read_env_file(variables.workspace / filled(entry["envFile"]))
    for key, value in entry.get("env", {}).items():
        if value is not None:
            env[key] = variables.expanded(_as_text(value))
    chosen = entry.get("workingDirectory") or entry.get("cwd")
    folder = base / filled(chosen) if chosen else variables.workspace
    argv = tuple(map(filled, [entry["command"].strip(), *entry.get("args", [])]))
    return replace(server, argv=argv, folder=folder, env=env)


def _remote(
    server: ServerConfig, entry: dict[str, Any], variables: Variables, address: str
) -> ServerConfig:
    url = variables.expanded(address)
    if not re.fullmatch(r"(?i)https?://[^\s/]\S*", url):
        raise UsageError(tr("mcp.bad_url", server=server.name))
    given = entry.get("headers", {}).items()
    headers = {key: variables.expanded(_as_text(v)).strip() for key, v in given if v is not None}
    for key, value in headers.items():
        if not _HEADER.fullmatch(f"{key}:{value}"):
            raise UsageError(tr("mcp.bad_header", server=server.name, key=key))
    kind = entry.get("type", "").lower()
    transport = "sse" if kind == "sse" else "http" if "http" in kind else ""
    has_own = "authorization" in map(str.lower, headers) or re.match(r"\w+://[^/?#]*@", url)
    oauth = None if has_own else options_in(server.name, entry, variables.expanded)
    return replace(server, url=url, headers=headers, transport=transport, oauth=oauth)


def _names(values: list[Any]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_as_text(value).strip() for value in values))


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _from_home(word: str) -> str:
    return f"{Path.home()}{word[1:]}" if word.partition("/")[0] == "~" else word
