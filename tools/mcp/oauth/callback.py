"""Where the browser comes back to. The SDK's own listener cannot also take a pasted address."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import urlsplit

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr


class _Listener(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True

    def handle_error(self, *_: object) -> None:
        """A browser may drop a connection whenever it likes."""


@contextmanager
def listening(redirect: str, arrived: Callable[[str], None]) -> Iterator[str]:
    """Gives the address to come back to, which is `redirect` if set. Raises SoniaError."""

    class Page(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if "?" not in self.path:  # such as the page's icon
                self.send_error(404)
                return
            try:
                self.send_response(200)
                self.send_header("Content-Type", "text/plain; charset=utf-8")
                self.end_headers()
                self.wfile.write(tr("mcp.oauth.page").encode())
            finally:
                arrived(f"http://127.0.0.1{self.path}")

        def log_message(self, *_: object) -> None:
            """It would print the code."""

    port = urlsplit(redirect).port or 0
    try:
        listener = _Listener(("127.0.0.1", port), Page)
    except OSError as error:
        raise SoniaError(tr("mcp.oauth.no_port", port=port, cause=error.strerror)) from error
    with listener:
        threading.Thread(target=listener.serve_forever, args=[0.1], daemon=True).start()
        try:
            # The SDK fills in the path, so that one issuer's answer cannot pass for another's.
            port = listener.server_address[1]
            yield redirect or f"http://127.0.0.1:{port}/{{issuer_hash}}/callback"
        finally:
            listener.shutdown()
