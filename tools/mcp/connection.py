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
    from sonia_tui.tools.mcp.oauth.account import Account
    from sonia_tui.tools.mcp.session import Session

START_SECONDS = 60.0
LONGEST_PAUSE_SECONDS = 30.0
TIMEOUTS_BEFORE_RESTART = 3
_LOOK_SECONDS = 1.0
_CHECK_SECONDS = 30.0  # of one that may have gone, or changed its tools, without a word
_NOT_FOUND = 127
_KEPT_CHARACTERS = 500_000  # of each end of a reply, far more than is shown

_Mode = Literal["legacy", "auto"]


class _Refused(Exception):
    """The server answered, but not in this dialect."""


class _SignedOut(Exception):
    """The server wants a sign-in. The text says how."""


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
        self._account: Account | None = None
        self._is_signed_out = False
        self._has_asked_for_sign_in = False

    def start(self) -> None:
        threading.Thread(target=self._keep_running, name="mcp", daemon=True).start()

    @property
    def has_listed(self) -> bool:
        return self._tools is not None

    def standing(self) -> ServerState:
        with self._changed:
            if self._failure:
                state: Literal["signed_out", "failed"]
                state = "signed_out" if self._is_signed_out else "failed"
                return ServerState(self.config.name, state, self._failure)
            if self._tools is None:
                return ServerState(self.config.name, "starting")
            detail = tr("mcp.oauth.signed_in") if self._tokens() else ""
            return ServerState(self.config.name, "ready", detail)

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
                lambda: self._live() or self._is_signed_out or self._closing.cancelled,
                self._call_seconds,
            )
            session = self._live()
        if session is None:
            return Reply("signed_out" if self._is_signed_out else "unsent")
        reply = self._sent(session, name, arguments)
        self._timeouts = self._timeouts + 1 if reply.outcome == "late" else 0
        if self._timeouts >= TIMEOUTS_BEFORE_RESTART:
            session.ended.set()
        text = reply.text
        if len(text) > 2 * _KEPT_CHARACTERS:
            text = f"{text[:_KEPT_CHARACTERS]}\n{text[-_KEPT_CHARACTERS:]}"
        known = [*_credentials_of(self.config), *self._tokens()]
        blot = partial(blotted, settings=self._settings, known=known)
        return replace(reply, text=blot(text), reason=blot(reply.reason))

    def join(self, seconds: float) -> None:
        """After `closing` is cancelled, waits briefly for the last process to go."""
        with self._changed:
            process = self._process
            self._changed.notify_all()
        if process:
            process.join(seconds)

    def _sent(self, session: "Session", name: str, arguments: Arguments) -> Reply:
        from mcp.client.oauth import OAuthError

        try:
            reply = session.call(name, arguments, self._call_seconds, name in self.config.read_only)
        except OAuthError as error:
            assert self._account
            trouble = self._account.trouble(error)
            session.has_news.set()  # a listing shows whether this tool alone is barred
            if not trouble.wants_sign_in:
                return Reply("failed", trouble.text)
            self._ask_for_sign_in(trouble.text)
            return Reply("signed_out")
        if reply.outcome in ("done", "failed"):
            self._has_asked_for_sign_in = False
            if not session.tells_of_changes:
                session.has_news.set()
        return reply

    def _ask_for_sign_in(self, text: str) -> None:
        with self._changed:
            is_news, self._has_asked_for_sign_in = not self._has_asked_for_sign_in, True
        if is_news and not self._closing.cancelled:
            self._emit(Notice("warning", text))

    def _tokens(self) -> frozenset[str]:
        return self._account.store.secrets if self._account else frozenset()

    def _live(self) -> "Session | None":
        return self._session if self._session and not self._session.ended.is_set() else None

    def _keep_running(self) -> None:
        pause, name = 0.0, self.config.name
        if oauth := self.config.oauth:
            from sonia_tui.tools.mcp.oauth.account import Account

            self._account = Account(name, self.config.url, oauth, self._settings.mcp_config)
        while not self._closing.wait(pause):
            began, stamp = time.monotonic(), self._stamp()
            try:
                cause = self._in_each_dialect()
            except _SignedOut as wanted:
                self._fail(str(wanted), is_signed_out=True)
                self._ask_for_sign_in(str(wanted))
                self._wait_for_sign_in(stamp)
                pause = 0.0
                continue
            if self._closing.cancelled:
                break
            key = "mcp.died" if self._session else "mcp.cannot_start"
            text = tr(key, server=name, cause=self._blotted(cause))
            is_news = self._is_signed_out or not self._failure
            self._fail(text)
            if is_news:
                again = "" if key == "mcp.died" else tr("mcp.again")
                self._emit(Notice("warning", f"{text} {again}".strip()))
            lasted = time.monotonic() - began > LONGEST_PAUSE_SECONDS
            pause = 0.25 if lasted else min(2 * pause + 0.25, LONGEST_PAUSE_SECONDS)
        self._fail(tr("mcp.down", server=name))

    def _stamp(self) -> int:
        return self._account.store.stamp() if self._account else 0

    def _wait_for_sign_in(self, stamp: int) -> None:
        """Until the tokens are written, or the server may have changed its mind."""
        deadline = time.monotonic() + LONGEST_PAUSE_SECONDS
        while not self._closing.wait(_LOOK_SECONDS):
            if self._stamp() != stamp or time.monotonic() > deadline:
                return

    def _fail(self, failure: str, is_signed_out: bool = False) -> None:
        with self._changed:
            self._session, self._failure, self._is_signed_out = None, failure, is_signed_out
            self._changed.notify_all()
        self._on_change()

    def _in_each_dialect(self) -> str:
        """One life of the server. Returns why it ended.

        A program gets the old greeting first, since some older ones exit at the new one.
        """
        config = self.config
        ways: list[tuple[bool, _Mode]] = [(False, "legacy"), (False, "auto")]
        if config.url:
            ways.reverse()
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
        from mcp.client.oauth import OAuthError

        from sonia_tui.tools.mcp.remote import Remote
        from sonia_tui.tools.mcp.session import open_over

        remote, fault = Remote(self.config, is_sse, self._account), None
        try:
            with (
                self._closing.calling(remote.ended.set),
                open_over(remote.transport(), remote.ended, self._start_seconds, mode) as session,
            ):
                self._serve(session)
        except Exception as error:  # as above
            fault = _innermost(error)
        trouble = self._account and isinstance(fault, OAuthError) and self._account.trouble(fault)
        if trouble and trouble.wants_sign_in:
            raise _SignedOut(trouble.text)
        if fault:
            log.failure("a remote MCP server", fault)
        if trouble:
            return trouble.text
        if remote.status in (401, 403):
            key = "mcp.oauth.forbidden" if self._tokens() else "mcp.unauthorised"
            return tr(key, status=remote.status)
        if self._session or isinstance(fault, TimeoutError):
            return self._cause(fault)
        if remote.status or _is_an_answer(fault):
            cause = f"HTTP {remote.status}" if remote.status else fault
            raise _Refused(tr("mcp.not_a_server", cause=cause))
        return tr("mcp.unreachable", cause=(fault and fault.__cause__) or fault)

    def _serve(self, session: "Session") -> None:
        check_at = 0.0
        while not check_at or not session.ended.wait(_LOOK_SECONDS):
            needs_asking = self.config.url or not session.tells_of_changes or not check_at
            if (needs_asking and time.monotonic() >= check_at) or session.has_news.is_set():
                session.has_news.clear()
                self._take(session, session.tools())
                check_at = time.monotonic() + _CHECK_SECONDS

    def _take(self, session: "Session", tools: dict[str, ToolSpec]) -> None:
        self.destructive |= session.destructive
        if session is self._session and tools == self._tools:
            return
        with self._changed:
            was_down = bool(self._failure)
            self._session, self._tools, self._failure, self._timeouts = session, tools, "", 0
            self._is_signed_out = self._has_asked_for_sign_in = False
            self._changed.notify_all()
        self._on_change()
        if was_down:
            self._emit(Notice("info", tr("mcp.back", server=self.config.name)))

    def _cause(self, fault: BaseException | None) -> str:
        if isinstance(fault, TimeoutError):
            return tr("mcp.silent", seconds=self._start_seconds)
        return f"{fault}." if fault else tr("mcp.stopped")

    def _blotted(self, text: str) -> str:
        for secret in (*self._secrets, *self._tokens()):
            text = text.replace(secret, "***")
        return blotted(text, self._settings)[:1000]


def _secrets_of(config: ServerConfig) -> list[str]:
    tokens = (word for value in config.headers.values() for word in value.split())
    values = {*config.env.values(), *config.filled_in, *tokens, config.url.partition("?")[2]}
    values |= {config.oauth.client_secret} if config.oauth else set()
    return sorted((value for value in values if len(value) >= 8), key=len, reverse=True)


def _credentials_of(config: ServerConfig) -> list[str]:
    """Those that are blotted in the result of a call."""
    given = (value for name, value in config.headers.items() if name.lower() == "authorization")
    tokens = [token for value in given for token in value.split()[-1:]]
    tokens += [config.oauth.client_secret] if config.oauth else []
    return [*secret_values(config.env), *secret_values(config.headers), *tokens]


def _is_an_answer(fault: BaseException | None) -> bool:
    from mcp import MCPError
    from mcp.shared.exceptions import ConnectionClosedError

    return isinstance(fault, MCPError) and not isinstance(fault, ConnectionClosedError)


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
