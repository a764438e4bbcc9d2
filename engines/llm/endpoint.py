"""HTTP to one model server, in requests that another thread can cut at any moment."""

import json
import socket
from collections.abc import Generator, Iterable, Mapping
from contextlib import ExitStack, closing, suppress
from typing import Any

import httpx2

from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.safe_text import quoted
from sonia_tui.config.strings import tr
from sonia_tui.config.system import http
from sonia_tui.engines.llm.faults import HungUp, Refusal
from sonia_tui.tools.cancellation import Cancellation

_CONNECT_SECONDS = 5.0
_PAGE_SECONDS = 3.0
_PAGE_BYTES = 4_000_000


class Endpoint:
    def __init__(self, base_url: str, key: str) -> None:
        if not (url := http.web_address(base_url)):
            raise UsageError(tr("llm.bad_url"))
        self.key = key.strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise UsageError(tr("llm.bad_key"))
        self._url = url
        self.api = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self.root = self.api.removesuffix("/v1")
        self.label = f"{url.scheme}://{url.netloc.decode()}{self.api}"
        self.is_local = http.is_this_machine(url.host)
        self._client = http.client(
            headers={"Authorization": f"Bearer {self.key}"} if self.key else {}
        )

    def page(self, path: str, cancellation: Cancellation) -> Any:
        """JSON that describes the server, or None if it has no such page."""
        try:
            with closing(self.stream(path, None, _PAGE_SECONDS, cancellation)) as body:
                return json.loads(_text_of(body))
        except Refusal as refusal:
            if refusal.status in (401, 503):
                raise refusal.explained(self.label, self.key) from None
        except (ValueError, RecursionError):
            pass
        return None

    def stream(
        self, path: str, body: Mapping[str, Any] | None, seconds: float, cancellation: Cancellation
    ) -> Generator[bytes, None, None]:
        """The response to a POST, or without `body` to a GET. Just ends when cancelled."""
        if cancellation.cancelled:
            return
        path, _, query = path.partition("?")
        with ExitStack() as stack:

            def on_step(step: str, details: Mapping[str, Any]) -> None:
                if step.endswith("connect_tcp.complete"):
                    # A duplicate, because TLS takes the original over.
                    line = stack.enter_context(
                        details["return_value"].get_extra_info("socket").dup()
                    )
                    stack.enter_context(cancellation.calling(lambda: _hang_up(line)))

            response = None
            try:
                with self._client.stream(
                    "GET" if body is None else "POST",
                    self._url.copy_with(path=path, **({"query": query.encode()} if query else {})),
                    content=None if body is None else _encoded(body),
                    headers={"Content-Type": "application/json"},
                    timeout=httpx2.Timeout(seconds, connect=_CONNECT_SECONDS),
                    extensions={"trace": on_step},
                ) as response:
                    if not response.is_success:
                        said = _text_of(response.iter_bytes())
                        raise Refusal(
                            response.status_code, said, http.retry_after(response.headers)
                        )
                    yield from response.iter_bytes()
            except httpx2.HTTPError as error:
                if not cancellation.cancelled:
                    raise self._explained(error, seconds, response is None) from error

    def _explained(
        self, error: httpx2.HTTPError, seconds: float, is_unanswered: bool
    ) -> SoniaError:
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            cause = quoted(str(error), self.key)
            return SoniaError(tr("llm.unreachable", server=self.label, cause=cause))
        if isinstance(error, httpx2.TimeoutException):
            return SoniaError(tr("llm.stalled", seconds=seconds))
        return (HungUp if is_unanswered else SoniaError)(tr("llm.cut_off"))


def _encoded(body: Mapping[str, Any]) -> bytes:
    # A lone surrogate, as from an undecodable file name, would get every later request refused.
    return json.dumps(body, ensure_ascii=False).encode(errors="replace")


def _text_of(body: Iterable[bytes]) -> str:
    data = b""
    for piece in body:
        data += piece
        if len(data) > _PAGE_BYTES:
            break
    return data.decode(errors="replace")


def _hang_up(line: socket.socket) -> None:
    """Unlike `close`, this wakes a thread that is blocked on the socket."""
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
