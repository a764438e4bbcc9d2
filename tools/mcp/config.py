"""Reads the file of servers that other MCP clients use too."""

from dataclasses import dataclass, field
from pathlib import Path

from sonia_tui.config.errors import UsageError
from sonia_tui.config.strings import tr
from sonia_tui.tools.mcp.document import entries_in, read_document
from sonia_tui.tools.mcp.entry import ServerConfig, is_switched_off, server_from, slips_in


@dataclass
class Contents:
    servers: list[ServerConfig] = field(default_factory=list)
    off: list[str] = field(default_factory=list)
    wrong: dict[str, str] = field(default_factory=dict)  # by server, what to put right
    slips: list[str] = field(default_factory=list)


def contents_of(path: Path, only: str, with_disabled: bool = False) -> Contents:
    """Raises UsageError only if no part of the file can be used."""
    path, contents = path.expanduser(), Contents()
    try:
        document = read_document(path)
        entries = entries_in(document)
        if only and only not in entries:
            raise UsageError(tr("mcp.unknown_server", server=only, names=", ".join(entries)))
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error
    for name, entry in entries.items():
        if name != only and (only or (is_switched_off(entry) and not with_disabled)):
            contents.off.append(name)
            continue
        try:
            contents.servers.append(server_from(name, entry, path.absolute(), document))
            contents.slips += [f"{path}: {slip}" for slip in slips_in(name, entry)]
        except UsageError as error:
            contents.wrong[name] = f"{path}: {error}"
    return contents
