"""Keeps one server running: starts it, reports its death, and starts it again."""

import threading
import time
from concurrent.futures import Future
from typing import TYPE_CHECKING

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Arguments, ToolSpec
from sonia_tui.tools.events import Emit, Notice
from sonia_tui.tools.mcp.config import ServerConfig
from sonia_tui.tools.mcp.process import ServerProcess
from sonia_tui.tools.mcp.replies import Reply

if TYPE_CHECKING:
    from sonia_tui.tools.mcp.session import Session

START_SECONDS = 60.0
LONGEST_PAUSE_SECONDS = 30.0
TIMEOUTS_BEFORE_RESTART = 3


class Connection:
    def __init__(
        self, config: ServerConfig, settings: Settings, emit: Emit, closing: Cancellation
    ) -> None:
        self.config = config
        self._emit = emit
        self._closing = closing
        self._call_seconds = settings.mcp_timeout_seconds
        self._start_seconds = max(START_SECONDS, self._call_seconds)
        self._secrets = [*settings.secrets, *(v for v in config.env.values() if len(v) >= 8)]
        self._offered: Future[dict[str, ToolSpec]] = Future()
        self._changed = threading.Condition()
        self._process: ServerProcess | None = None
        self._session: Session | None = None
        self._timeouts = 0

    def start(self) -> None:
        threading.Thread(target=self._keep_running, name="mcp", daemon=True).start()

    def offered(self) -> dict[str, ToolSpec]:
        """Waits for the first start. Raises SoniaError if that fails."""
        return self._offered.result()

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
        return reply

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
        pause = 0.0
        while not self._closing.wait(pause):
            began = time.monotonic()
            cause = self._run()
            if not self._offered.done():
                text = tr("mcp.cannot_start", server=self.config.name, cause=cause)
                self._offered.set_exception(SoniaError(text))
                return
            if self._session and not self._closing.cancelled:
                self._emit(Notice("warning", tr("mcp.died", server=self.config.name, cause=cause)))
            self._session = None
            lasted = time.monotonic() - began > LONGEST_PAUSE_SECONDS
            pause = 0.25 if lasted else min(2 * pause + 0.25, LONGEST_PAUSE_SECONDS)
        if not self._offered.done():
            self._offered.set_exception(SoniaError(tr("mcp.down", server=self.config.name)))

    def _run(self) -> str:
        """One life of the server. Returns why it ended."""
        try:
            with self._changed:
                process = self._process = ServerProcess(self.config)
        except OSError as error:
            return str(error)
        cause = ""
        with self._closing.calling(process.end):
            try:
                self._serve(process)
            except TimeoutError:
                cause = tr("mcp.silent", seconds=self._start_seconds)
            except Exception as error:  # whatever a server sends, the SDK may raise over
                cause = _innermost(error)
        process.end()
        process.join(5)
        if process.status:
            cause = tr("mcp.exit_status", status=process.status)
        return " ".join(
            filter(None, [cause or tr("mcp.stopped"), process.last_words(self._secrets)])
        )

    def _serve(self, process: ServerProcess) -> None:
        from sonia_tui.tools.mcp.session import open_session  # loads while the server starts

        with open_session(process, self._start_seconds) as session:
            tools = session.tools()
            with self._changed:
                self._session, self._timeouts = session, 0
                self._changed.notify_all()
            if self._offered.done():
                self._emit(Notice("info", tr("mcp.back", server=self.config.name)))
            else:
                self._offered.set_result(tools)
            session.ended.wait()


def _innermost(error: BaseException) -> str:
    return _innermost(error.exceptions[0]) if isinstance(error, ExceptionGroup) else f"{error}."
