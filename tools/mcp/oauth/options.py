"""What a server's entry says about signing in, in each client's spelling."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sonia_tui.config.errors import UsageError
from sonia_tui.config.strings import tr

_VS_CODE_REDIRECT = "http://127.0.0.1:33418/"  # its files name a client, and never an address
_LOOPBACK = re.compile(r"http://(?:127\.0\.0\.1|localhost):([1-9]\d{0,4})(?:/[\w./~-]*)?", re.A)
_SCOPE = re.compile(r"[!#-\[\]-~]+")


@dataclass(frozen=True)
class OAuthOptions:
    client_id: str = ""  # with none, Sonia registers herself
    client_secret: str = field(default="", repr=False)
    scopes: tuple[str, ...] = ()  # with none, those that the server suggests
    redirect: str = ""  # with none, any free port


def options_in(server: str, entry: Mapping[str, Any], filled: Callable[[str], str]) -> OAuthOptions:
    """Cursor writes `auth` and CLIENT_ID, the others `oauth` and clientId. Raises UsageError."""
    block: dict[str, Any]
    block = next((entry[key] for key in ("oauth", "auth") if isinstance(entry.get(key), dict)), {})
    given = {key.lower().replace("_", ""): value for key, value in block.items()}

    def wrong(key: str, example: str) -> UsageError:
        return UsageError(tr("mcp.wrong_shape", server=server, key=key, shape=example))

    def text(key: str) -> str:
        value = given.get(key.lower()) or ""
        parts = value if key == "scopes" and isinstance(value, list) else [value]
        if not all(isinstance(part, str | int) for part in parts):
            raise wrong(key, '"..."')
        return filled(" ".join(map(str, parts))).strip()

    scopes = tuple((text("scopes") or text("scope")).split())
    if not all(map(_SCOPE.fullmatch, scopes)):
        raise wrong("scopes", '["read", "write"]')
    client_id, redirect = text("clientId"), text("redirectUri")
    if redirect and not _is_ours(redirect):
        raise wrong("redirectUri", '"http://localhost:8080/callback"')
    if not redirect and (port := text("callbackPort")):
        if not _is_ours(redirect := f"http://localhost:{port}/callback"):
            raise wrong("callbackPort", "8080")
    elif not redirect and client_id:
        redirect = _VS_CODE_REDIRECT
    return OAuthOptions(client_id, text("clientSecret"), scopes, redirect)


def _is_ours(address: str) -> bool:
    """Whether Sonia can listen there."""
    found = _LOOPBACK.fullmatch(address)
    return bool(found and int(found[1]) < 2**16)
