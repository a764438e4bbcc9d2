"""Confinement on macOS, through the system's own sandbox-exec."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from sonia_tui.config.system.processes import Errors, Process
from sonia_tui.tools.shell.walls import Walls

NAME = "Seatbelt"

# Of two rules for one operation, the later holds. The one service turns user ids into names.
_PROFILE = """(version 1)
(deny default)
(allow process-exec process-fork process-info* sysctl-read file-read*)
(allow signal (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data (literal "/dev/null"))
(deny file-read-data (regex #"^/dev/(r?disk|tty)"))
"""


def start(
    command: Sequence[str], environment: Mapping[str, str], errors: Errors, walls: Walls,
    scratch: Path,
) -> Process:  # fmt: skip
    rules = [
        ("allow file-write*", "subpath", scratch),
        *(("deny file-read-data", "subpath", path) for path in walls.hidden),
        *(("allow file-read-data", "literal", path) for path in walls.readable),
    ]
    profile, paths = _PROFILE, []
    for number, (rule, reach, path) in enumerate(rules):
        # As a parameter, no file's name can be read as part of the profile.
        profile += f'({rule} ({reach} (param "P{number}")))\n'
        paths.append(f"-DP{number}={path}")
    confined = ["/usr/bin/sandbox-exec", "-p", profile, *paths, "--", *command]
    return Process(confined, environment, errors=errors)
