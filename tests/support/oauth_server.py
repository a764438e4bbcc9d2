"""The Python SDK's own MCP and authorization server on loopback, with accounts in memory."""

import secrets
import socket
import threading
import time

import httpx2
import uvicorn
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizeError,
    RefreshToken,
    construct_redirect_uri,
)
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthToken

from tests.support.waiting import wait_until


def consent(page):
    """What a browser does with the sign-in page. Returns where it is sent next."""
    return httpx2.get(page, trust_env=False).headers["location"]


class OAuthServer:
    def __init__(self, sse=False, registers=True):
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.issued, self.refreshes = [], 0
        self.lifetime, self.refuses = 3600, False
        self._socket = socket.create_server(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.url = f"{origin}/{'sse' if sse else 'mcp'}"
        self.settings = AuthSettings(
            issuer_url=origin, resource_server_url=self.url, validate_token_resource=False,
            client_registration_options=ClientRegistrationOptions(enabled=registers),
            revocation_options=RevocationOptions(enabled=True), required_scopes=["notes"],
        )  # fmt: skip
        server = MCPServer(
            "hosted", auth_server_provider=self, auth=self.settings, log_level="ERROR"
        )

        @server.tool()
        def whoami() -> str:
            return f"Ada, known by {get_access_token().token}"

        app = server.sse_app() if sse else server.streamable_http_app()
        self._server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        self._thread = threading.Thread(target=self._server.run, args=[[self._socket]], daemon=True)

    def __enter__(self):
        self._thread.start()
        wait_until(lambda: self._server.started)
        return self

    def __exit__(self, *_):
        self._server.should_exit = self._server.force_exit = True
        self._thread.join(5)

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        if self.refuses:
            raise AuthorizeError("access_denied")
        code = secrets.token_hex(8)
        self.codes[code] = AuthorizationCode(
            code=code, client_id=client.client_id, expires_at=time.time() + 300,
            **params.model_dump(exclude={"state"}),
        )  # fmt: skip
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, authorization_code):
        return self.codes.pop(authorization_code, None)

    async def exchange_authorization_code(self, client, authorization_code):
        return self._issue(client, authorization_code.scopes)

    async def load_refresh_token(self, client, refresh_token):
        return self.refresh.get(refresh_token)

    async def exchange_refresh_token(self, client, refresh_token, scopes):
        self.refreshes += 1
        del self.refresh[refresh_token.token]  # each works once
        return self._issue(client, scopes)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def revoke_token(self, token=None):
        self.access.clear()
        self.refresh.clear()

    def _issue(self, client, scopes):
        # Plain words, so that only knowing them can blot them.
        access, refresh = (f"{kind}pass{len(self.issued)}" for kind in ("short", "long"))
        self.issued += [access, refresh]
        held = {"client_id": client.client_id, "scopes": scopes}
        expires_at = int(time.time()) + self.lifetime
        self.access[access] = AccessToken(token=access, expires_at=expires_at, **held)
        self.refresh[refresh] = RefreshToken(token=refresh, **held)
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=self.lifetime)
