"""Fills in the `${...}` of one server's entry, in each client's spelling."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sonia_tui.config.errors import UsageError
from sonia_tui.config.strings import tr

_VARIABLE = re.compile(r"\$\{(env:|input:)?([\w.-]{1,200}?|/)(?::-([^{}]{0,2000}))?\}")
_EDITORS = (".vscode", ".cursor")


class Variables:
    def __init__(self, server: str, file: Path, document: Mapping[str, Any]) -> None:
        self.own: dict[str, str] = {}  # the server's, for a name that the environment lacks
        self.used: list[str] = []  # any of these may be a token
        self._server = server
        is_in_a_project = file.parent.name in _EDITORS and file.parent.parent != Path.home()
        self.workspace = file.parent.parent if is_in_a_project else Path.cwd()
        self._known = {
            "workspaceFolder": str(self.workspace), "workspaceRoot": str(self.workspace),
            "workspaceFolderBasename": self.workspace.name, "userHome": str(Path.home()),
            "cwd": str(Path.cwd()), "pathSeparator": os.sep, "/": os.sep,
        }  # fmt: skip
        inputs = document.get("inputs")
        self._defaults = {
            str(each.get("id")): each.get("default")
            for each in (inputs if isinstance(inputs, list) else ())
            if isinstance(each, dict)
        }

    def expanded(self, text: str) -> str:
        return _VARIABLE.sub(self._value, text)

    def _value(self, found: re.Match[str]) -> str:
        scope, name, default = found.groups()
        if not scope and name in self._known:
            return self._known[name]
        if scope == "input:":  # VS Code would ask for it
            default, name = self._defaults.get(name), re.sub(r"\W", "_", name).upper()
        value = os.environ.get(name, self.own.get(name))
        if not value and default is not None:
            return str(default)
        if value is None:
            raise UsageError(tr("mcp.unset", server=self._server, name=name, written=found[0]))
        self.used.append(value)
        return value
