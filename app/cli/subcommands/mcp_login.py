"""`sonia-tui mcp login|logout NAME`."""

import os
import sys
import threading
import webbrowser
from contextlib import suppress
from queue import SimpleQueue

from sonia_tui.config.errors import UsageError
from sonia_tui.config.safe_text import inert
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.tools.mcp.config import contents_of
from sonia_tui.tools.mcp.oauth.account import Account
from sonia_tui.tools.mcp.oauth.login import sign_in, sign_out


def login(settings: Settings, name: str) -> int:
    account, answers = _account(settings, name), SimpleQueue[str]()

    def read_pasted() -> None:
        with suppress(OSError, ValueError):
            for line in sys.stdin or ():
                answers.put(line)

    def show(page: str) -> None:
        _tell(tr("mcp.oauth.open", server=name), "", page, "", tr("mcp.oauth.paste"))
        threading.Thread(target=read_pasted, daemon=True).start()
        if _has_browser():  # some do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()

    sign_in(account, show, _tell, answers)
    _tell(tr("mcp.oauth.signed_in_to", server=name))
    return 0


def logout(settings: Settings, name: str) -> int:
    keys = {
        "revoked": "mcp.oauth.revoked", "deleted": "mcp.oauth.deleted", "absent": "mcp.oauth.absent"
    }  # fmt: skip
    _tell(tr(keys[sign_out(_account(settings, name))], server=name))
    return 0


def _account(settings: Settings, name: str) -> Account:
    if not settings.mcp_config:
        raise UsageError(tr("mcp.no_file"))
    contents = contents_of(settings.mcp_config, "", with_disabled=True)
    if name in contents.wrong:
        raise UsageError(contents.wrong[name])
    servers = {server.name: server for server in contents.servers}
    if name not in servers:
        names = ", ".join(each.name for each in servers.values() if each.oauth)
        raise UsageError(tr("mcp.oauth.which" if names else "mcp.oauth.none", names=names))
    server = servers[name]
    if not server.oauth:
        key = "mcp.oauth.has_own" if server.url else "mcp.oauth.is_local"
        raise UsageError(tr(key, server=name))
    return Account(name, server.url, server.oauth, settings.mcp_config)


def _has_browser() -> bool:
    """With no desktop, Python would start a text browser in this terminal."""
    if sys.platform == "darwin" and "SSH_CONNECTION" not in os.environ:
        return True
    return any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))


def _tell(*lines: str) -> None:
    print(*map(inert, lines), sep="\n", flush=True)
