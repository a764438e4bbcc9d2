"""Real MCP servers at a URL, each on a port of its own on this machine alone."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager

from tests.support.outside import PROJECT, program
from tests.support.waiting import wait_until

TOKEN = "open-sesame-1234"
# It would listen on every interface.
_LOOPBACK = """
const {prototype} = require("net").Server, {listen} = prototype;
prototype.listen = function (port, done) { return listen.call(this, port, "127.0.0.1", done); };
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


@contextmanager
def everything(folder, transport, port):
    """The protocol's reference server, on its TypeScript SDK."""
    (folder / "loopback.cjs").write_text(_LOOPBACK)
    command = [program("node"), "-r", folder / "loopback.cjs", program("mcp-server-everything")]
    with _serving([*command, transport], port, folder):
        yield f"http://127.0.0.1:{port}/{'sse' if transport == 'sse' else 'mcp'}"


@contextmanager
def guarded(folder, port, certificate=""):
    """A server on the Python SDK, which wants a bearer token."""
    with _serving([sys.executable, "-P", "-m", __name__, certificate], port, folder):
        yield f"{'https' if certificate else 'http'}://127.0.0.1:{port}/mcp"


@contextmanager
def growing(folder, port):
    with _serving([sys.executable, "-P", "-m", "tests.support.growing_server"], port, folder):
        yield f"http://127.0.0.1:{port}/mcp"


@contextmanager
def _serving(command, port, folder):
    log = folder / "server.log"
    variables = {"PATH": os.environ["PATH"], "PORT": str(port), "PYTHONPATH": str(PROJECT)}
    with log.open("w") as output:
        process = subprocess.Popen(command, env=variables, stdout=output, stderr=output)
    try:
        wait_until(lambda: str(port) in log.read_text())
        yield
    finally:
        process.kill()
        process.wait()


def _main():
    import uvicorn
    from mcp.server.mcpserver import MCPServer
    from starlette.responses import Response

    server = MCPServer("guarded")

    @server.tool()
    def repeat(word: str, times: int = 1) -> str:
        return word * times

    inner = server.streamable_http_app(json_response=True)

    async def app(scope, receive, send):
        is_let_in = (b"authorization", f"Bearer {TOKEN}".encode()) in scope.get("headers", ())
        await (inner if is_let_in or scope["type"] != "http" else Response(None, 401))(
            scope, receive, send
        )

    uvicorn.run(
        app, host="127.0.0.1", port=int(os.environ["PORT"]), ssl_certfile=sys.argv[1] or None
    )


if __name__ == "__main__":
    _main()
