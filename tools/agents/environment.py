"""What an agent is given of the environment: the user's own, and nothing of hers."""

import os
from contextlib import suppress

from sonia_tui.config.errors import UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.tools.blotting.secrets import SHORTEST_KEY, command_environment, secret_values
from sonia_tui.tools.mcp.config import contents_of


def server_secrets(settings: Settings) -> frozenset[str]:
    """What her MCP servers are given. A path such as ${HOME} is no secret."""
    values: list[str] = []
    with suppress(UsageError):  # then no server has been given anything
        if settings.mcp_config:
            for server in contents_of(settings.mcp_config, "", with_disabled=True).servers:
                values += [*server.filled_in, *secret_values(server.env)]
                values += [word for each in server.headers.values() for word in each.split()[-1:]]
    return frozenset(each for each in values if len(each) >= SHORTEST_KEY and not _is_path(each))


def agent_environment(settings: Settings, withheld: frozenset[str]) -> dict[str, str]:
    return {
        name: value
        for name, value in command_environment(settings).items()
        if not name.upper().startswith("SONIA_") and not any(each in value for each in withheld)
    }


def _is_path(value: str) -> bool:
    return any(map(os.path.isdir, value.split(os.pathsep)))
