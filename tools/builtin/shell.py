"""The `run_command` tool."""

import math
import re
import time
from itertools import count
from pathlib import Path
from typing import Literal, Self

from sonia_tui.config import limits
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import Language, tr_in
from sonia_tui.tools._house import house_of
from sonia_tui.tools.builtin.clock import spoken_duration
from sonia_tui.tools.builtin.defining import both_ends, brief, failed, tool
from sonia_tui.tools.builtin.runner import Finished, run_shell
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolResult, Turn
from sonia_tui.tools.events import Emit, Task
from sonia_tui.tools.provider import ProviderContext, ToolProvider
from sonia_tui.tools.shell_policy.classify import Risk, classify, needs_approval
from sonia_tui.tools.skills import Skills

COMMAND = {"type": "string", "minLength": 1}
# A voice skips these, and "rm *" must not sound like "rm".
_SYMBOLS = "|><&;*~$`\n"


class Shell(ToolProvider):
    _rank = 3
    _kind = "command"

    def __init__(self, settings: Settings, emit: Emit, skills: Skills, closing: Cancellation):
        self.settings = settings
        self._emit = emit
        self._skills = skills
        self._closing = closing
        self._numbers = count(1)
        self._running: dict[str, Cancellation] = {}

    @classmethod
    def open(cls, context: ProviderContext) -> Self:
        return cls(context.settings, context.emit, house_of(context).skills, context.closing)

    def reconfigure(self, settings: Settings) -> None:
        self.settings = settings

    def summary(self, language: Language) -> str:
        return tr_in(language, "run.summary") if self.tools() else ""

    def tools(self) -> list[Tool]:
        if self.settings.cmd_mode == "off":
            return []
        description = (
            "Run a non-interactive bash command on the user's computer and get its output. "
            "The user is asked when that is needed, so do not ask yourself."
        )
        reason = {"type": "string"}
        run = tool(
            "run_command", description, self._prepare, ["command"], command=COMMAND, reason=reason
        )
        return [run]

    def cancel(self, id: str) -> bool:
        if stop := self._running.get(id):
            stop.cancel()
        return stop is not None

    def _prepare(self, arguments: Arguments, turn: Turn) -> Action | ToolResult:
        command, language = arguments["command"].strip(" \n"), turn.language
        if refusal := unfit(command, language):
            return refusal
        risk = classify(command, Path.cwd(), self._skills.active_folders())
        asks = needs_approval(risk, self.settings.cmd_mode, turn.saw_tool_output)
        asks = asks or turn.model_is_small
        pronounced = _pronounced(command, language)
        action = tr_in(language, "run.confirm", command=pronounced)
        return Action(
            lambda: self._run(command, language),
            writes=risk is not Risk.READ_ONLY,
            confirm=action if asks else None,
            # Without the reason: rewording it must not make a repeated write look new.
            arguments={"command": command},
            done=tr_in(language, "run.ran", command=brief(pronounced)),
        )

    def _run(self, command: str, language: Language) -> ToolResult:
        id, stop, settings = f"c{next(self._numbers)}", Cancellation(), self.settings
        if settings.cmd_mode == "off":
            return failed(tr_in(language, "run.off"), final=True)
        state: Literal["done", "cancelled", "failed"] = "failed"
        self._running[id] = stop
        due_at = time.time() + settings.cmd_timeout_seconds
        self._emit(Task(id, "command", command, "running", due_at))
        try:
            with self._closing.calling(stop.cancel):
                result = _report(run_shell(command, settings, stop), settings, language)
            state = "done" if result.ok else "cancelled" if result.final else "failed"
            return result
        finally:
            del self._running[id]
            self._emit(Task(id, "command", command, state))


def unfit(command: str, language: Language) -> ToolResult | None:
    if len(command) > limits.COMMAND_CHARACTERS:
        return failed(tr_in(language, "run.too_long", count=limits.COMMAND_CHARACTERS))
    if not command or re.search("[\0\ud800-\udfff]", command):
        return failed(tr_in(language, "run.not_text"))
    return None


def _pronounced(command: str, language: Language) -> str:
    names = tr_in(language, "run.symbols").split(", ")
    table = {ord(symbol): f" {name} " for symbol, name in zip(_SYMBOLS, names, strict=True)}
    return command.translate(table)


def _report(finished: Finished, settings: Settings, language: Language) -> ToolResult:
    output = both_ends(finished.output, language)
    if finished.ending == "cancelled":
        return failed(tr_in(language, "run.cancelled"), final=True)
    if finished.ending == "timed_out":
        limit = spoken_duration(math.ceil(settings.cmd_timeout_seconds), language)
        problem = tr_in(language, "run.timed_out", limit=limit)
    elif finished.ending == "too_long":
        problem = tr_in(language, "run.flooded", megabytes=limits.TOOL_OUTPUT_BYTES // 10**6)
    elif finished.status:
        problem = tr_in(language, "run.failed", status=finished.status)
    elif output:
        return ToolResult(True, output, tr_in(language, "run.output", output=brief(output)))
    else:
        return ToolResult(True, tr_in(language, "run.no_output"), tr_in(language, "run.done"))
    return ToolResult(False, f"{problem}\n{output}".rstrip(), problem)
