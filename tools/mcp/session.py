"""Speaks MCP to a running server through the SDK, which is slow to import, for blocking callers."""

import asyncio
import json
import logging
import threading
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any, Literal

import anyio
import httpx2
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, MCPError, types
from mcp.client.subscriptions import ListenNotSupportedError
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError
from mcp.shared.message import SessionMessage

from sonia_tui.tools.contract import Arguments, ToolSpec
from sonia_tui.tools.mcp.process import ServerProcess
from sonia_tui.tools.mcp.replies import Reply, reply_of
from sonia_tui.tools.mcp.specs import spec_of
from sonia_tui.tools.mcp.wording import only_reads

MESSAGE_BYTES = 16_000_000
TOOL_PAGES = 100
_LONGEST_RELISTEN_SECONDS = 60.0

logging.getLogger("mcp").addHandler(logging.NullHandler())  # or Python would log to the terminal


@dataclass(eq=False)
class Session:
    portal: BlockingPortal
    client: Client
    ended: threading.Event
    has_news: threading.Event  # its tools have changed
    destructive: set[str] = field(default_factory=set)  # the tools that it has marked so
    _hinted_reads: set[str] = field(default_factory=set)

    @property
    def tells_of_changes(self) -> bool:
        tools = self.client.server_capabilities.tools
        return bool(tools and tools.list_changed)

    def tools(self) -> dict[str, ToolSpec]:
        specs: dict[str, ToolSpec] = {}
        cursors: list[str | None] = [None]
        while len(cursors) <= TOOL_PAGES:
            page = self.portal.call(partial(self.client.list_tools, cursor=cursors[-1]))
            for tool in page.tools:
                specs[tool.name] = spec_of(tool)
                if tool.annotations and tool.annotations.read_only_hint:
                    self._hinted_reads.add(tool.name)
                if tool.annotations and tool.annotations.destructive_hint is True:
                    self.destructive.add(tool.name)
            if not page.next_cursor or page.next_cursor in cursors:
                break
            cursors.append(page.next_cursor)
        return specs

    def call(self, name: str, arguments: Arguments, seconds: float, reads: bool = False) -> Reply:
        """`reads`: the config says that the tool only reads."""
        seems_to_read = name in self._hinted_reads or only_reads(name)
        reads = reads or (seems_to_read and name not in self.destructive)
        return replace(self._reply(name, arguments, seconds, reads), reads=reads)

    def _reply(self, name: str, arguments: Arguments, seconds: float, reads: bool) -> Reply:
        call = partial(self.client.call_tool, name, dict(arguments), read_timeout_seconds=seconds)
        try:
            result = self.portal.call(call)
        except RequestTimeoutError:
            return Reply("late")
        except CancelledError:
            return Reply("lost")
        except ConnectionClosedError as error:
            self.ended.set()
            return Reply("unsent" if isinstance(error.__cause__, httpx2.ConnectError) else "lost")
        except (MCPError, RuntimeError, ValueError) as error:
            return Reply("lost") if self.ended.is_set() else Reply("failed", str(error))
        texts = [part.text for part in result.content if isinstance(part, types.TextContent)]
        texts = [text for text in texts if text.strip()]
        if _adds_to(texts, result.structured_content):
            texts.append(json.dumps(result.structured_content, ensure_ascii=False))
        texts += [_described(part) for part in result.content if part.type != "text"]
        sent = [value for value in arguments.values() if isinstance(value, str) and value.strip()]
        return reply_of(result.is_error, texts, result.structured_content, reads, sent)


async def _mended(message: Any, call_next: Any) -> Any:
    """Fills in what servers often leave out, and the SDK would refuse the whole answer for."""
    result = await call_next(message)
    if message.method == "tools/call" and "structuredContent" in result:
        return {**result, "content": result.get("content") or []}
    if message.method == "tools/list":
        for tool in result.get("tools", ()):
            tool["inputSchema"] = {"type": "object", **(tool.get("inputSchema") or {})}
    return result


def _adds_to(texts: list[str], structured: Any) -> bool:
    """Most servers repeat it as text, or wrap their text in it. Some give only a summary."""
    if structured is None or not texts:
        return structured is not None
    is_repeated = texts[0].lstrip().startswith(("{", "["))
    values = structured.values() if isinstance(structured, dict) else [structured]
    parts = (part for value in values for part in (value if isinstance(value, list) else [value]))
    said = "\n".join(texts).lower()
    return not is_repeated and any(str(part).lower() not in said for part in islice(parts, 100))


def _described(part: types.ContentBlock) -> str:
    if isinstance(part, types.EmbeddedResource):
        return getattr(part.resource, "text", None) or f"[{part.resource.uri}]"
    if isinstance(part, types.ResourceLink):
        return f"{part.title or part.name}: {part.uri}"
    return f"[{part.type}]"


@contextmanager
def open_session(
    process: ServerProcess, seconds: float, mode: Literal["legacy", "auto"] = "auto"
) -> Iterator[Session]:
    """Raises TimeoutError if the server takes longer than `seconds` to introduce itself."""
    ended = threading.Event()
    with open_over(_transport(process, ended), ended, seconds, mode) as session:
        yield session


@contextmanager
def open_over(
    transport: Any, ended: threading.Event, seconds: float, mode: Literal["legacy", "auto"]
) -> Iterator[Session]:
    async def notice(message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            has_news.set()

    @asynccontextmanager
    async def connected() -> AsyncIterator[None]:
        with anyio.fail_after(seconds) as limit:  # an SSE stream may open and then say nothing
            async with client, anyio.create_task_group() as tasks:
                limit.deadline = float("inf")
                tasks.start_soon(_listen, client, has_news)
                yield
                tasks.cancel_scope.cancel()

    has_news = threading.Event()
    # A result that fails its own schema is still the result of a change that was made.
    client = Client(
        transport, read_timeout_seconds=seconds, cache=None, mode=mode, message_handler=notice,
        validate_tool_results=False, middleware=[_mended],
    )  # fmt: skip
    try:
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(connected()):
            yield Session(portal, client, ended, has_news)
    except* RequestTimeoutError as error:
        raise TimeoutError from error


async def _listen(client: Client, has_news: threading.Event) -> None:
    """Since the protocol of 2026-07-28, a server tells of changes only those who ask."""
    tools, pause = client.server_capabilities.tools, 0.5
    while tools and tools.list_changed:
        try:
            async with client.listen(tools_list_changed=True) as changes:
                has_news.set()  # nothing is replayed from before
                async for _ in changes:
                    has_news.set()
        except ListenNotSupportedError:
            return
        except Exception:  # calls may work though this does not
            has_news.set()  # a listing shows whether the server has gone
        await anyio.sleep(pause := min(2 * pause, _LONGEST_RELISTEN_SECONDS))


@asynccontextmanager
async def _transport(process: ServerProcess, ended: threading.Event) -> AsyncIterator[Any]:
    """The SDK's own would start the program itself, with a wider environment and no size limit."""
    loop = asyncio.get_running_loop()
    lines = asyncio.StreamReader(limit=MESSAGE_BYTES)
    stdout, _ = await loop.connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(lines), process.stdout
    )
    stdin, _ = await loop.connect_write_pipe(asyncio.Protocol, process.stdin)
    deliver, incoming = anyio.create_memory_object_stream[SessionMessage]()
    outgoing, to_send = anyio.create_memory_object_stream[SessionMessage]()
    try:
        async with incoming, outgoing, anyio.create_task_group() as tasks:
            tasks.start_soon(_receive, lines, deliver, ended, process)
            tasks.start_soon(_send, to_send, stdin)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()
    finally:
        stdout.close()
        stdin.close()


async def _receive(
    lines: asyncio.StreamReader, deliver: ObjectSendStream[SessionMessage], ended: threading.Event,
    process: ServerProcess,
) -> None:  # fmt: skip
    async with deliver:
        try:
            while line := await lines.readline():
                with suppress(ValueError):  # many servers print a banner among the messages
                    text = line.decode(errors="replace")
                    message = types.jsonrpc_message_adapter.validate_json(text, by_name=False)
                    await deliver.send(SessionMessage(message))
        except ValueError:  # a line past the limit
            process.said_too_much = True
        except anyio.BrokenResourceError:
            pass
        ended.set()


async def _send(
    messages: ObjectReceiveStream[SessionMessage], stdin: asyncio.WriteTransport
) -> None:
    async with messages:
        async for each in messages:
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
            if not stdin.is_closing():
                stdin.write(line.encode() + b"\n")
