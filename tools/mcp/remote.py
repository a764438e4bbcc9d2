"""Reaches a server at a URL, by streamable HTTP or by the older SSE."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from sonia_tui.config.system import http
from sonia_tui.tools.mcp import session
from sonia_tui.tools.mcp.entry import ServerConfig
from sonia_tui.tools.mcp.oauth.account import Account

_CONNECT_SECONDS = 10.0
_EXPIRED = (400, 404)  # what a server that has restarted says of the old session


class Remote:
    def __init__(self, config: ServerConfig, is_sse: bool, account: Account | None) -> None:
        self.ended = threading.Event()
        self.status = 0  # of the last message that was refused
        self._config, self._is_sse, self._account = config, is_sse, account

    @asynccontextmanager
    async def transport(self) -> AsyncIterator[Any]:
        url, most = self._config.url, session.MESSAGE_BYTES
        if self._is_sse:
            async with sse_client(
                url, httpx_client_factory=self._client, max_sse_event_size=most
            ) as streams:
                yield streams
        else:
            async with (
                self._client() as client,
                streamable_http_client(
                    url, http_client=client, max_sse_event_size=most,
                    keep_open_on_network_error=True,
                ) as streams,
            ):  # fmt: skip
                yield streams

    def _client(self, *_: object, **__: object) -> httpx2.AsyncClient:
        url = http.web_address(self._config.url)
        return httpx2.AsyncClient(
            # Unpacked, a small answer could pass any limit.
            headers={"Accept-Encoding": "identity", **self._config.headers},
            auth=self._account.auth() if self._account else None,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            trust_env=False,
            verify=http.certificates(),
            proxy=http.proxy_for(url) if url else None,
            event_hooks={"response": [self._answered]},
        )

    async def _answered(self, response: httpx2.Response) -> None:
        request = response.request
        is_for_the_account = self._account and response.status_code == 401  # it refreshes or raises
        is_message = request.method == "POST" or self._is_sse
        if response.is_error and is_message and not is_for_the_account:
            self.status = response.status_code
            if self.status in _EXPIRED and (self._is_sse or "mcp-session-id" in request.headers):
                self.ended.set()
        is_endless = "event-stream" in response.headers.get("content-type", "")
        if not is_endless and isinstance(response.stream, httpx2.AsyncByteStream):
            response.stream = _Limited(response.stream)


class _Limited(httpx2.AsyncByteStream):
    """The SDK limits only events."""

    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for block in self._stream:
            if (size := size + len(block)) > session.MESSAGE_BYTES:
                raise httpx2.ReadError("the reply is too large")
            yield block

    async def aclose(self) -> None:
        await self._stream.aclose()
