"""What `start_waiting` waits for, and the words for it."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments, ToolResult
from sonia_tui.tools.defining import brief, done, failed, listed
from sonia_tui.tools.shell.watches.conditions import (
    is_listening,
    is_running,
    processes_called,
    stamp_of,
)

_PORTS = range(1, 65_536)
_PROGRAMS_NAMED = 3


@dataclass(frozen=True)
class Wait:
    label: str
    has_happened: Callable[[], bool]
    promise: str
    news: str


def wait_for(arguments: Arguments, language: Language, runs_commands: bool) -> Wait | ToolResult:
    """A result if there is nothing to wait for. `runs_commands`: the shell has some under way."""
    kind, target, until = arguments["kind"], arguments["target"].strip(), arguments.get("until")
    if kind == "port":
        return _port(target, until, language)
    if kind == "file":
        return _file(target, until, language)
    return _process(target, until, language, runs_commands)


def _port(target: str, until: str | None, language: Language) -> Wait | ToolResult:
    if not target.isdecimal() or (port := int(target)) not in _PORTS:
        return failed(tr_in(language, "watches.waiting.no_port"), final=True)
    was_open = is_listening(port)
    opens = until == "starts" or (until != "ends" and not was_open)
    event = "opens" if opens else "closes"
    label = tr_in(language, "watches.waiting.port", port=port)
    return _wait(event, label, lambda: is_listening(port) == opens, language)


def _file(target: str, until: str | None, language: Language) -> Wait | ToolResult:
    path = Path(os.path.expanduser(target)).absolute()  # noqa: PTH111  (Path raises on a user)
    before, label = stamp_of(path), brief(target)
    if until == "ends":
        return _wait("disappears", label, lambda: not stamp_of(path), language)
    if until == "starts" or not before:
        return _wait("appears", label, lambda: bool(stamp_of(path)), language)
    return _wait("changes", label, lambda: stamp_of(path) != before, language)


def _process(
    target: str, until: str | None, language: Language, runs_commands: bool
) -> Wait | ToolResult:
    by_id = tr_in(language, "watches.waiting.process", id=target)
    label = by_id if target.isdecimal() else brief(target)
    if until == "starts":
        return _wait("starts", label, lambda: bool(processes_called(target)), language)
    found = processes_called(target) if target else []
    is_ours = set(found) <= set(psutil.Process().children(recursive=True))
    if runs_commands and is_ours and (found or not target):
        return done(tr_in(language, "watches.waiting.own_command"))
    if not found:
        return failed(tr_in(language, "watches.waiting.not_running", label=label), final=True)
    programs = list(dict.fromkeys(_name_of(each) or target for each in found))
    if programs != [target]:  # so that a wrong guess is heard
        names = listed(programs[:_PROGRAMS_NAMED], language)
        label = tr_in(language, "watches.waiting.which_is", label=label, programs=brief(names))
    return _wait("ends", label, lambda: not any(map(is_running, found)), language)


def _name_of(process: psutil.Process) -> str:
    with suppress(psutil.Error):
        return str(process.name())
    return ""


def _wait(
    event: str, label: str, has_happened: Callable[[], bool], language: Language
) -> Wait | ToolResult:
    if has_happened():
        return done(tr_in(language, f"watches.waiting.already_{event}", label=label))
    promise = tr_in(language, f"watches.waiting.until_{event}", label=label)
    news = tr_in(language, f"watches.waiting.now_{event}", label=label)
    return Wait(label, has_happened, promise, news)
