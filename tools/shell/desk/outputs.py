"""Quotes what a command printed, or what is on the clipboard."""

import re

from sonia_tui.config.languages import Language
from sonia_tui.config.safe_text import inert
from sonia_tui.config.strings import tr_in
from sonia_tui.config.system import clipboard
from sonia_tui.tools.blotting.secrets import blotted
from sonia_tui.tools.contract import Arguments, ToolResult
from sonia_tui.tools.defining import brief
from sonia_tui.tools.events import Source
from sonia_tui.tools.knowledge.first_error import first_error
from sonia_tui.tools.knowledge.given_text import told_failure
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.shell.desk.files import Folder
from sonia_tui.tools.shell.desk.telling import Refusal, told
from sonia_tui.tools.shell.provider import Ran, Shell

_READ_OUT = 400  # characters
_JOBS = {
    "tests": re.compile(r"test|\b(?:tox|jest|check|rspec)\b"),
    "build": re.compile(r"\b(?:c?make|build|g?cc|clang|tsc|cargo|ninja|rustc|javac|mvn)\b|g\+\+"),
}
# One word that mixes cases and digits, as a copied password does.
_PASSWORD = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[^\s/]{8,}")


class Outputs:
    def __init__(self, context: ProviderContext, language: Language) -> None:
        self._context, self._language = context, language

    def error(self, arguments: Arguments) -> ToolResult:
        if path := arguments.get("path"):
            text = Folder(self._context, self._language).text_of(path)
            return self._first_error(text, path) or self._told("desk.no_error_in", "", name=path)
        ran = self._last(arguments.get("job", ""))
        command, finished = brief(ran.command), ran.finished
        if finished.ending != "exited":
            return self._told("desk.was_stopped", finished.output, command=command)
        # In `make | tail` the status is not make's.
        may_have_failed = finished.status or re.search(r"[|;]", ran.command)
        if may_have_failed and (found := self._first_error(finished.output, command)):
            return found
        if not finished.status:
            return self._told("desk.succeeded", "", command=command)
        line = brief(finished.output.rpartition("\n")[2])
        key = "desk.failed_saying" if line else "desk.failed_silently"
        return self._told(key, finished.output, command=command, status=finished.status, line=line)

    def output(self, _: Arguments) -> ToolResult:
        ran = self._last("")
        text, command = ran.finished.output, brief(ran.command)
        key = "desk.printed" if text else "desk.printed_nothing"
        return self._told(key, text, command=command, text=brief(text, _READ_OUT))

    def clipboard(self, _: Arguments) -> ToolResult:
        try:
            text = blotted(clipboard.paste(), self._context.settings).strip()
            if _PASSWORD.fullmatch(text) or clipboard.is_concealed():
                raise Refusal(self._language, "desk.clipboard_secret")
        except clipboard.NoClipboard:
            raise Refusal(self._language, "desk.no_clipboard") from None
        if not text:
            return self._told("desk.clipboard_empty", "")
        title = tr_in(self._language, "desk.clipboard_title")
        self._context.emit(Source("document", title, inert(text[:_READ_OUT]), inert(text)))
        key = "desk.clipboard" if len(text) <= _READ_OUT else "desk.clipboard_begins"
        return self._told(key, text, text=brief(text, _READ_OUT))

    def _last(self, job: str) -> Ran:
        """The latest that is such a job, or else the latest."""
        shell = self._context.providers.find(Shell)
        if shell.is_busy:
            raise Refusal(self._language, "desk.still_running")
        if not (runs := [*reversed(shell.ended)]):
            raise Refusal(self._language, "desk.nothing_ran")
        fitting = [each for each in runs if job and _JOBS[job].search(each.command)]
        is_another_job = any(each.search(runs[0].command) for each in _JOBS.values())
        if job == "tests" and is_another_job and not fitting:  # though tests may well build
            raise Refusal(self._language, "desk.nothing_ran")
        if job and not fitting and not runs[0].finished.status:
            raise Refusal(self._language, "desk.nothing_ran")
        return (fitting or runs)[0]

    def _first_error(self, output: str, title: str) -> ToolResult | None:
        if not (failure := first_error(output)):
            return None
        words, source = told_failure(failure, title, self._language)
        self._context.emit(source)
        return told(words, failure.passage, self._language)

    def _told(self, key: str, whole: str, **fields: object) -> ToolResult:
        return told(tr_in(self._language, key, **fields), whole, self._language)
