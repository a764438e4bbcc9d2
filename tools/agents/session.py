"""An agent's session: starts its program, takes up the last session, and sends it words."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from acp import PROTOCOL_VERSION, RequestError

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import quoted
from sonia_tui.config.strings import tr
from sonia_tui.tools.agents.calls import Clean
from sonia_tui.tools.agents.link import Link
from sonia_tui.tools.agents.modes import change_to_asking
from sonia_tui.tools.cancellation import Cancellation

START_SECONDS = 30.0  # for each step of it
END_SECONDS = 2.0
_POLL_SECONDS = 0.05
_SIGN_IN_NEEDED = -32000


class Refused(SoniaError):
    """The agent answered with an error, and still runs."""


class Session:
    """Its methods raise SoniaError, with words for the user."""

    def __init__(self, link: Link, name: str, clean: Clean) -> None:
        self.link, self.id = link, ""
        self._name, self._clean = name, clean

    def open(self, earlier: str | None, seconds: float, stop: Cancellation) -> bool:
        """Whether the `earlier` session was taken up."""

        def ask(method: str, **params: object) -> Any:
            answer, deadline = self.link.request(method, **params), time.monotonic() + seconds
            while not (self.is_over(answer) or stop.cancelled or time.monotonic() > deadline):
                wait([answer], _POLL_SECONDS)
            return self.result(answer, seconds)

        client = {"name": "sonia-tui", "version": version("sonia-tui")}
        greeting = ask(
            "initialize", protocolVersion=PROTOCOL_VERSION, clientCapabilities={}, clientInfo=client
        )
        opened, is_resumed = self._opened(ask, _way_back(greeting), earlier)
        if change := change_to_asking(opened):
            ask(change[0], sessionId=self.id, **change[1])
        return is_resumed

    def prompt(self, words: str) -> Future[Any]:
        blocks = [{"type": "text", "text": words}]
        return self.link.request("session/prompt", sessionId=self.id, prompt=blocks)

    def cancel(self) -> None:
        self.link.notify("session/cancel", sessionId=self.id)

    def is_over(self, answer: Future[Any]) -> bool:
        return answer.done() or self.link.ended.is_set()

    def result(self, answer: Future[Any], waited: float) -> Any:
        if not self.is_over(answer):
            raise SoniaError(tr("agents.hung", name=self._name, seconds=f"{waited:g}"))
        if answer.done() and not answer.cancelled():
            if not (error := answer.exception()):
                return answer.result()
            if isinstance(error, RequestError):
                cause = quoted(self._clean(f"{error} {_details(error.data)}"))
                if error.code == _SIGN_IN_NEEDED:
                    raise SoniaError(tr("agents.sign_in", name=self._name, cause=cause))
                raise Refused(tr("agents.failed", name=self._name, cause=cause))
        self.link.end(END_SECONDS)
        if self.link.has_flooded:
            raise SoniaError(tr("agents.flooded", name=self._name))
        process = self.link.process
        cause = self._clean(process.last_words(())) or "–"
        raise SoniaError(tr("agents.died", name=self._name, status=process.status, cause=cause))

    def _opened(self, ask: Callable[..., Any], back: str, earlier: str | None) -> tuple[Any, bool]:
        place = {"cwd": str(Path.cwd()), "mcpServers": []}
        if earlier and back:
            with suppress(Refused):
                opened, self.id = ask(back, sessionId=earlier, **place), earlier
                return opened, True
        match opened := ask("session/new", **place):
            case {"sessionId": str(id)}:
                self.id = id
                return opened, False
        raise SoniaError(tr("agents.no_protocol", name=self._name))


def _way_back(greeting: Any) -> str:
    match greeting:
        case {"agentCapabilities": {"loadSession": True}}:
            return "session/load"
        case {"agentCapabilities": {"sessionCapabilities": {"resume": dict()}}}:
            return "session/resume"
    return ""


def _details(data: Any) -> str:
    return str((data.get("details") or data.get("message") or "") if isinstance(data, dict) else "")
