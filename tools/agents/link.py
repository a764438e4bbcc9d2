"""One run of an agent's program, and the protocol's connection to it, on a thread of its own."""

import asyncio
import json
import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from acp import RequestError
from acp.connection import Connection

from sonia_tui.tools.agents.known import Program
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.mcp.entry import ServerConfig
from sonia_tui.tools.mcp.process import ServerProcess

LINE_BYTES = 8_000_000
# For each piece of work.
MOST_BYTES, MOST_LINES = 100_000_000, 300_000
MOST_OPEN_REQUESTS = 100
_LINES_AT_A_GO = 50

Message = dict[str, Any]
Permit = Callable[[Message, Cancellation], Future[Message]]

# Its tracebacks would land on the screen. What goes wrong is told once, as a notice.
logging.getLogger("acp").addHandler(logging.NullHandler())


class Link:
    """`update` and `permit` are called on its thread, and must not block."""

    def __init__(
        self, program: Program, environment: Mapping[str, str], update: Callable[[Any], None],
        permit: Permit,
    ) -> None:  # fmt: skip
        env = {**program.env, **environment}
        self.process = ServerProcess(
            ServerConfig(program.name, program.argv, Path.cwd(), env, None, (), None)
        )
        self.ended = threading.Event()
        self.has_flooded = False
        self.heard_at = time.monotonic()
        self.open_requests = 0
        self._update, self._permit = update, permit
        self._bytes = self._lines = 0
        opened = Future[None]()
        serve = self._serve(opened)
        threading.Thread(target=asyncio.run, args=(serve,), name="agent-link", daemon=True).start()
        opened.result()

    def request(self, method: str, **params: object) -> Future[Any]:
        """It may never be answered: watch `ended` too."""
        self.heard_at, self._bytes, self._lines = time.monotonic(), 0, 0
        return self._soon(self._connection.send_request(method, params))

    def notify(self, method: str, **params: object) -> None:
        self._soon(self._connection.send_notification(method, params))

    def end(self, seconds: float) -> None:
        """The program and all that it started."""
        self.process.end()
        self.process.join(seconds)
        self.ended.wait(seconds)

    # The SDK's transport. Its own would read a line of any length, and answer stray output.

    async def send(self, message: Message) -> None:
        if not self._stdin.is_closing():
            self._stdin.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Message | None:
        while line := await self._next_line():
            with suppress(ValueError, RecursionError):
                if isinstance(message := json.loads(line), dict):
                    self.heard_at = time.monotonic()
                    return message
        return None

    async def close(self) -> None:
        self._stdin.close()

    async def _next_line(self) -> bytes:
        if self._lines % _LINES_AT_A_GO == 0:  # reading what is buffered never yields
            await asyncio.sleep(0.001)
        try:
            line = await self._stdout.readline()
        except ValueError:
            line, self.has_flooded = b"", True
        self._bytes, self._lines = self._bytes + len(line), self._lines + 1
        self.has_flooded |= self._bytes > MOST_BYTES or self._lines > MOST_LINES
        self.has_flooded |= self.open_requests > MOST_OPEN_REQUESTS
        return b"" if self.has_flooded else line

    def _soon(self, work: Any) -> Future[Any]:
        try:
            return asyncio.run_coroutine_threadsafe(work, self._loop)
        except RuntimeError:  # the loop has ended
            work.close()
            return Future()

    async def _serve(self, opened: Future[None]) -> None:
        loop = self._loop = asyncio.get_running_loop()
        loop.set_exception_handler(lambda *_: None)
        self._stdout = asyncio.StreamReader(LINE_BYTES)
        protocol = asyncio.StreamReaderProtocol(self._stdout)
        reading, _ = await loop.connect_read_pipe(lambda: protocol, self.process.stdout)
        self._stdin, _ = await loop.connect_write_pipe(asyncio.Protocol, self.process.stdin)
        self._connection = Connection(self._handle, self)
        opened.set_result(None)
        try:
            with suppress(Exception):  # a message that the SDK cannot take ends the run
                async with self._connection:
                    await self._connection.main_loop()
        finally:
            self.process.end()
            reading.close()
            self.ended.set()

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Any:
        match method, params:
            case "session/update", {"update": update}:
                return self._update(update)
            case "session/request_permission", dict() if not is_notification:
                return await self._ask(params)
            case _ if is_notification:
                return None
        raise RequestError.method_not_found(method)  # she lends it no files and no terminal

    async def _ask(self, params: Message) -> Message:
        withdrawn = Cancellation()
        self.open_requests += 1
        try:
            return await asyncio.wrap_future(self._permit(params, withdrawn))
        finally:
            withdrawn.cancel()
            self.open_requests, self.heard_at = self.open_requests - 1, time.monotonic()
