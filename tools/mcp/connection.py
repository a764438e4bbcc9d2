"""Keeps one server running: starts it, reports its death, and starts it again."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.config.system import log
from sonia_tui.tools.blotting.secrets import blotted, secret_values
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Arguments, ToolSpec
from sonia_tui.tools.events import Emit, Notice, ServerState
from sonia_tui.tools.mcp.entry import ServerConfig
from sonia_tui.tools.mcp.process import ServerProcess
from sonia_tui.tools.mcp.replies import Reply

if TYPE_CHECKING:
    from sonia_tui.tools.mcp.session import Session

START_SECONDS = 60.0
LONGEST_PAUSE_SECONDS = 30.0
TIMEOUTS_BEFORE_RESTART = 3
_LOOK_SECONDS = 1.0
_REMOTE_CHECK_SECONDS = 30.0  # nothing else would show that it has gone
_NOT_FOUND = 127
_KEPT_CHARACTERS = 500_000  # of each end of a reply, far more than is shown

_Mode = Literal["legacy", "auto"]


class _Refused(Exception):
    """The server answered, but not in this dialect."""


class Connection:
    def __init__(
        self, config: ServerConfig, settings: Settings, emit: Emit, closing: Cancellation,
        on_change: Callable[[], None],
    ) -> None:  # fmt: skip
        self.config = config
        self.destructive: set[str] = set()  # a server may add to these, but never take one back
        self._settings = settings
        self._emit = emit
        self._closing = closing
        self._call_seconds = settings.mcp_timeout_seconds
        self._start_seconds = max(START_SECONDS, self._call_seconds)
        self._secrets = [*settings.secrets, *_secrets_of(config)]
        self._on_change = on_change
        self._tools: dict[str, ToolSpec] | None = None  # the last that it listed
        self._failure = ""  # why it is not running
        self._changed = threading.Condition()
        self._process: ServerProcess | None = None
        self._session: Session | None = None
        self._timeouts = 0

    def start(self) -> None:
        threading.Thread(target=self._keep_running, name="mcp", daemon=True).start()

    @property
    def has_listed(self) -> bool:
        return self._tools is not None

    def standing(self) -> ServerState:
        with self._changed:
            if self._failure:
                return ServerState(self.config.name, "failed", self._failure)
            return ServerState(self.config.name, "starting" if self._tools is None else "ready")

    def offered(self) -> dict[str, ToolSpec]:
        """Waits for the first start. Raises SoniaError if that fails."""
        with self._changed:
            self._changed.wait_for(lambda: self._tools is not None or self._failure)
            if self._tools is None:
                raise SoniaError(self._failure)
            return self._tools

    def call(self, name: str, arguments: Arguments) -> Reply:
        """Sends the call at most once, whatever becomes of it."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._live() or self._closing.cancelled, self._call_seconds
            )
            session = self._live()
        if session is None:
            return Reply("unsent")
        reply = session.call(name, arguments, self._call_seconds, name in self.config.read_only)
        self._timeouts = self._timeouts + 1 if reply.outcome == "late" else 0
        if self._timeouts >= TIMEOUTS_BEFORE_RESTART:
            session.ended.set()
        text = reply.text
        if len(text) > 2 * _KEPT_CHARACTERS:
            text = f"{text[:_KEPT_CHARACTERS]}\n{text[-_KEPT_CHARACTERS:]}"
        blot = partial(blotted, settings=self._settings, known=_credentials_of(self.config))
        return replace(reply, text=blot(text), reason=blot(reply.reason))

    def join(self, seconds: float) -> None:
        """After `closing` is cancelled, waits briefly for the last process to go."""
        with self._changed:
            process = self._process
            self._changed.notify_all()
        if process:
            process.join(seconds)

    def _live(self) -> "Session | None":
        return self._session if self._session and not self._session.ended.is_set() else None

    def _keep_running(self) -> None:
        pause, name = 0.0, self.config.name
        while not self._closing.wait(pause):
            began = time.monotonic()
            cause = self._in_each_dialect()
            if self._closing.cancelled:
                break
            key = "mcp.died" if self._session else "mcp.cannot_start"
            text, is_news = tr(key, server=name, cause=self._blotted(cause)), not self._failure
            self._fail(text)
            if is_news:
                again = "" if key == "mcp.died" else tr("mcp.again")
                self._emit(Notice("warning", f"{text} {again}".strip()))
            lasted = time.monotonic() - began > LONGEST_PAUSE_SECONDS
            pause = 0.25 if lasted else min(2 * pause + 0.25, LONGEST_PAUSE_SECONDS)
        self._fail(tr("mcp.down", server=name))

    def _fail(self, failure: str) -> None:
        with self._changed:
            self._session, self._failure = None, failure
            self._changed.notify_all()
        self._on_change()

    def _in_each_dialect(self) -> str:
        """One life of the server. Returns why it ended.

        The old greeting goes first, since some older servers exit at the new one.
        """
        config = self.config
        ways: list[tuple[bool, _Mode]] = [(False, "legacy"), (False, "auto")]
        if config.transport == "sse":
            ways = [(True, "legacy")]
        elif config.url and not config.transport:
            ways.append((True, "legacy"))
        refusals = []
        for is_sse, mode in ways:
            try:
                return self._run_remote(is_sse, mode) if config.url else self._run_local(mode)
            except _Refused as refusal:
                refusals.append(str(refusal))
        return refusals[0]

    def _run_local(self, mode: _Mode) -> str:
        if not os.path.isdir(self.config.folder):  # noqa: PTH112  (Path raises on a long name)
            return tr("mcp.no_folder", folder=self.config.folder)
        try:
            with self._changed:
                process = self._process = ServerProcess(self.config)
        except OSError as error:
            return str(error)
        from sonia_tui.tools.mcp.session import open_session  # loads while the server starts

        fault = None
        with self._closing.calling(process.end):
            try:
                with open_session(process, self._start_seconds, mode) as session:
                    self._serve(session)
            except Exception as error:  # whatever a server sends, the SDK may raise over
                log.failure("an MCP server", fault := _innermost(error))
        process.end()
        process.join(5)
        cause = self._cause(fault)
        if process.status == _NOT_FOUND:
            cause = tr("mcp.no_program")
        elif process.status and not process.said_too_much:  # we then broke its pipe
            cause = tr("mcp.exit_status", status=process.status)
        cause = f"{cause} {process.last_words(self._secrets)}".strip()
        if not self._session and _is_an_answer(fault):
            raise _Refused(cause)
        return cause

    def _run_remote(self, is_sse: bool, mode: _Mode) -> str:
        from sonia_tui.tools.mcp.remote import Remote
        from sonia_tui.tools.mcp.session import open_over

        remote, fault = Remote(self.config, is_sse), None
        try:
            with (
                self._closing.calling(remote.ended.set),
                open_over(remote.transport(), remote.ended, self._start_seconds, mode) as session,
            ):
                self._serve(session)
        except Exception as error:  # as above
            log.failure("a remote MCP server", fault := _innermost(error))
        if remote.status in (401, 403):
            return tr("mcp.unauthorised", status=remote.status)
        if self._session or isinstance(fault, TimeoutError):
            return self._cause(fault)
        if remote.status or _is_an_answer(fault):
            cause = f"HTTP {remote.status}" if remote.status else fault
            raise _Refused(tr("mcp.not_a_server", cause=cause))
        return tr("mcp.unreachable", cause=(fault and fault.__cause__) or fault)

    def _serve(self, session: "Session") -> None:
        check_at = 0.0
        while not check_at or not session.ended.wait(_LOOK_SECONDS):
            is_due = time.monotonic() >= check_at and (self.config.url or not check_at)
            if is_due or session.has_news.is_set():
                session.has_news.clear()
                self._take(session, session.tools())
                check_at = time.monotonic() + _REMOTE_CHECK_SECONDS

    def _take(self, session: "Session", tools: dict[str, ToolSpec]) -> None:
        self.destructive |= session.destructive
        if session is self._session and tools == self._tools:
            return
        with self._changed:
            was_down = bool(self._failure)
            self._session, self._tools, self._failure, self._timeouts = session, tools, "", 0
            self._changed.notify_all()
        self._on_change()
        if was_down:
            self._emit(Notice("info", tr("mcp.back", server=self.config.name)))

    def _cause(self, fault: BaseException | None) -> str:
        if isinstance(fault, TimeoutError):
            return tr("mcp.silent", seconds=self._start_seconds)
        return f"{fault}." if fault else tr("mcp.stopped")

    def _blotted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return blotted(text, self._settings)[:1000]


def _secrets_of(config: ServerConfig) -> list[str]:
    tokens = (word for value in config.headers.values() for word in value.split())
    values = {*config.env.values(), *config.filled_in, *tokens, config.url.partition("?")[2]}
    return sorted((value for value in values if len(value) >= 8), key=len, reverse=True)


def _credentials_of(config: ServerConfig) -> list[str]:
    """Those that are blotted in the result of a call."""
    given = (value for name, value in config.headers.items() if name.lower() == "authorization")
    tokens = [token for value in given for token in value.split()[-1:]]
    return [*secret_values(config.env), *secret_values(config.headers), *tokens]


def _is_an_answer(fault: BaseException | None) -> bool:
    from mcp import MCPError
    from mcp.shared.exceptions import ConnectionClosedError

    return isinstance(fault, MCPError) and not isinstance(fault, ConnectionClosedError)


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
