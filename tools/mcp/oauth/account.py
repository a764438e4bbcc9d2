"""The user's account at one server: the SDK's client for it, and its errors in our words."""

import shlex
import sqlite3
from dataclasses import dataclass, replace
from pathlib import Path

import httpx2
from mcp.client.oauth import (
    AuthContext,
    AuthorizationRequiredError,
    OAuthApp,
    OAuthError,
    OAuthUnavailableError,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    ServerSettingsLookup,
    UserAuth,
)

from sonia_tui.config.strings import tr
from sonia_tui.config.system import http
from sonia_tui.tools.mcp.oauth.options import OAuthOptions
from sonia_tui.tools.mcp.oauth.store import TokenStore


@dataclass(frozen=True)
class Trouble:
    text: str
    wants_sign_in: bool = False  # and the text then names the server and the command


class Account:
    def __init__(self, name: str, url: str, options: OAuthOptions, file: Path | None) -> None:
        """`file` is the one that has the server."""
        self.name, self.options = name, options
        self.store = TokenStore(url)
        self._url = url
        flags = ["--mcp-config", str(file.absolute())] if file else []
        self._command = shlex.join(["sonia-tui", "mcp", "login", name, *flags])

    def auth(self, issuer: str = "") -> UserAuth:
        """For one event loop. It refreshes tokens, and raises where a person would be needed.

        The file does not say whose its client is. That is `issuer` at a sign-in, and afterwards
        whoever gave the tokens, so that the server cannot send a secret elsewhere.
        """
        options = self.options
        settings = ServerSettings(
            scopes=options.scopes or None, allow_fixed_redirect_uri=bool(options.redirect)
        )

        async def with_client(_: AuthContext) -> ServerSettings:
            tokens = None if issuer else await self.bare_auth().get_tokens()
            if not (owner := tokens.authorization_server.issuer if tokens else issuer):
                return settings
            secret = options.client_secret or None
            client = RegisteredClient(
                issuer=owner, client_id=options.client_id, client_secret=secret
            )
            return replace(settings, client=client)

        return self._auth(with_client if options.client_id else {self._url: settings})

    def bare_auth(self) -> UserAuth:
        """With no client: enough to read the store, and to find who signs people in."""
        return self._auth({})

    def trouble(self, error: OAuthError) -> Trouble:
        names = {"server": self.name, "command": self._command}
        if is_damage(error):
            return Trouble(tr("mcp.oauth.damaged", path=self.store.folder, **names), True)
        if isinstance(error, AuthorizationRequiredError):
            challenge = error.challenge
            if challenge and challenge.insufficient_scope:
                scopes = " ".join(challenge.scopes)[:200] or "?"
                return Trouble(tr("mcp.oauth.more_scopes", scopes=scopes, **names), True)
            if error.reason != "no_tokens":
                return Trouble(tr("mcp.oauth.ended", **names), True)
            is_surely_oauth = challenge and challenge.resource_metadata_url
            otherwise = "" if is_surely_oauth else tr("mcp.oauth.or_a_token")
            return Trouble(f"{tr('mcp.oauth.wanted', **names)} {otherwise}".strip(), True)
        return Trouble(self._cause(error))

    def _cause(self, error: OAuthError) -> str:
        if isinstance(error, PreRegistrationRequiredError):
            return tr("mcp.oauth.needs_client", issuer=error.issuer)
        if error.reason == "access_denied":
            return tr("mcp.oauth.refused", command=self._command)
        if error.reason == "insecure_server_url":
            return tr("mcp.oauth.needs_https")
        if error.reason == "store_failed":
            return tr("mcp.oauth.no_store", path=self.store.folder)
        if isinstance(error, OAuthUnavailableError):
            return tr("mcp.oauth.unavailable", cause=error)
        return tr("mcp.oauth.failed", cause=error, command=self._command)

    def _auth(self, settings: dict[str, ServerSettings] | ServerSettingsLookup) -> UserAuth:
        app = OAuthApp(
            "Sonia", store=self.store, server_settings=settings, http_client_factory=_client
        )
        return app.auth(self._url, user_id="local")


def is_damage(error: OAuthError) -> bool:
    """Its subclasses are for a file that is locked, or on a full disk."""
    return type(error.__cause__) is sqlite3.DatabaseError


def _client() -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        transport=_Route(), trust_env=False, headers={"User-Agent": http.agent()}
    )


class _Route(httpx2.AsyncBaseTransport):
    """Chooses the proxy once the host is known. The SDK makes a client for each request."""

    _inner: httpx2.AsyncHTTPTransport | None = None

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        self._inner = self._inner or httpx2.AsyncHTTPTransport(
            proxy=http.proxy_for(request.url), verify=http.certificates()
        )
        return await self._inner.handle_async_request(request)

    async def aclose(self) -> None:
        if self._inner:
            await self._inner.aclose()
