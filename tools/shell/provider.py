"""The `run_command` tool."""

import math
import re
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Generic, Literal, TypeVar

from sonia_tui.config import limits
from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import (
    Action,
    Announcement,
    Arguments,
    Tool,
    ToolCall,
    ToolResult,
    Trait,
    Turn,
)
from sonia_tui.tools.defining import both_ends, brief, failed, marked, tool
from sonia_tui.tools.events import Task
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.host import Host
from sonia_tui.tools.reading.saying import spoken_duration
from sonia_tui.tools.shell.clearance import cleared
from sonia_tui.tools.shell.literal import spelt_out
from sonia_tui.tools.shell.policy.classify import Risk, needs_approval
from sonia_tui.tools.shell.runner import Finished, bounds, run_shell
from sonia_tui.tools.shell.walls import Walls
from sonia_tui.tools.skills.provider import Skills

RUN_COMMAND = "run_command"
COMMAND: Arguments = {"type": "string", "minLength": 1}
# A voice skips these, and "rm *" must not sound like "rm".
_SYMBOLS = "|><&;*~$`\n"
_TYPED_WAIT_SECONDS = 3.0  # no model waits for its output
_LAST_LINE_CHARACTERS = 120
_NOT_RUN = 126
_REMEMBERED = 8  # commands, for "why did the build fail?"
Job = TypeVar("Job")


@dataclass(frozen=True)
class Ran:
    command: str
    finished: Finished
    at: float  # by the steady clock


class CommandProvider(ToolProvider, Generic[Job]):
    """Turning commands off also ends those of its jobs that are under way."""

    tier = Tier.ESSENTIAL
    request_kind = "command"

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._numbers = count(1)
        self._running: dict[str, Job] = {}  # by id

    def reconfigure(self, settings: Settings) -> None:
        if settings.cmd_mode == "off":
            for id in list(self._running):
                self.cancel(id)

    @property
    def is_on(self) -> bool:
        return self.context.settings.cmd_mode != "off"


class Shell(CommandProvider[Cancellation]):
    priority = 3

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self.ended: deque[Ran] = deque(maxlen=_REMEMBERED)

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        command = spelt_out(words, language) if self.is_on else None
        return [ToolCall(RUN_COMMAND, {"command": command})] if command else []

    @property
    def needs_a_model(self) -> bool:
        """For all but a command that is spelt out."""
        return True

    def forget(self) -> None:
        self.ended.clear()

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def tools(self) -> list[Tool]:
        if not self.is_on:
            return []
        description = (
            "Run a non-interactive bash command on the user's computer and get its output. "
            "The user is asked when that is needed, so do not ask yourself."
        )
        arguments = {"command": COMMAND, "reason": {"type": "string"}}
        run = tool(RUN_COMMAND, description, self._prepare, ["command"], **arguments)
        return [marked(run, Trait.OPEN_ENDED)]

    def stand_in(self, subject: str, words: str) -> Tool | None:
        return next(iter(self.tools()), None) if subject == "command" else None

    def cancel(self, id: str) -> bool:
        if stop := self._running.get(id):
            stop.cancel()
        return stop is not None

    @property
    def _skills(self) -> Skills:
        return self.context.providers.find(Skills)

    def _prepare(self, arguments: Arguments, turn: Turn) -> Action | ToolResult:
        command, language = arguments["command"].strip(" \n"), turn.language
        if refusal := unfit(command, language):
            return refusal
        clearance = cleared(command, self.context.settings, self._skills.active_folders())
        risk, findings = clearance.risk, clearance.findings
        aloud = pronounced(command, language)
        action = tr_in(language, "shell.confirm", command=aloud)
        judged, mode = Risk.WRITE if clearance.is_loose else risk, self.context.settings.cmd_mode
        asks = turn.model_is_small or needs_approval(judged, mode, turn.saw_tool_output)
        new_skill = None
        if risk is Risk.SKILL_SCRIPT and findings.script:
            new_skill = self._skills.awaiting_yes([findings.script])
        elif risk is Risk.WRITE:  # auto mode is no way round a skill's first question
            words = (call.cwd / word for call in findings.calls for word in call.argv)
            asks = asks or bool(self._skills.awaiting_yes(words))
        if new_skill:
            asks, action = True, tr_in(language, "skills.confirm", name=new_skill, action=action)
        elif findings.objection:
            cause = brief(findings.objection)
            action = tr_in(language, "shell.confirm_git", action=action, cause=cause)
        elif clearance.discloses(users_words(turn, self.context.host), self.context.settings):
            asks, action = True, tr_in(language, "shell.confirm_sending", action=action)
        wait = self.context.settings.cmd_timeout_seconds
        if turn.is_typed_command:
            wait = min(wait, _TYPED_WAIT_SECONDS)
        may_last = asks or turn.is_typed_command or risk is not Risk.READ_ONLY

        def run() -> ToolResult:
            if new_skill:
                self._skills.switch_on(new_skill)
            return self._run(command, clearance.walls, language, wait if may_last else None)

        return Action(
            run,
            writes=risk is not Risk.READ_ONLY,
            confirm=action if asks else None,
            # Without the reason: rewording it must not make a repeated write look new.
            arguments={"command": command},
            done=tr_in(language, "shell.ran", command=brief(aloud)),
            needs_word=risk >= Risk.OPAQUE,
        )

    def _run(
        self, command: str, walls: Walls | None, language: Language, wait: float | None
    ) -> ToolResult:
        """After `wait` seconds it goes on in the background. With None, it must end in time."""
        if not self.is_on:
            return failed(tr_in(language, "shell.off"), final=True)
        if wait and len(self._running) >= limits.LASTING_COMMANDS:
            return failed(tr_in(language, "shell.too_many", count=limits.LASTING_COMMANDS), True)
        id, ending = f"c{next(self._numbers)}", Future[Finished]()
        self._running[id] = Cancellation()
        due_at = None if wait else time.time() + self.context.settings.cmd_timeout_seconds
        self.context.emit(Task(id, "command", command, "running", due_at))
        work = partial(self._execute, id, command, walls, bool(wait), ending)
        threading.Thread(target=work, name="command", daemon=True).start()
        with suppress(TimeoutError):
            return _report(ending.result(wait), self.context.settings, language, bool(wait))
        ending.add_done_callback(lambda _: self._ended_late(id, command, ending.result(), language))
        words = tr_in(language, "shell.goes_on", command=brief(pronounced(command, language)))
        return ToolResult(True, words, words, final=True)

    def _execute(
        self, id: str, command: str, walls: Walls | None, may_last: bool, ending: Future[Finished]
    ) -> None:
        stop, settings = self._running[id], self.context.settings
        try:
            with self.context.closing.calling(stop.cancel):
                finished = run_shell(command, settings, stop, may_last=may_last, walls=walls)
        except OSError as error:
            finished = Finished("exited", _NOT_RUN, str(error))
        state: Literal["done", "cancelled", "failed"] = "failed"
        if finished.ending == "cancelled":
            state = "cancelled"
        elif finished.ending == "exited" and not finished.status:
            state = "done"
        self.ended.append(Ran(command, finished, self.context.clock.steady()))
        del self._running[id]
        self.context.emit(Task(id, "command", command, state))
        ending.set_result(finished)

    def _ended_late(self, id: str, command: str, finished: Finished, language: Language) -> None:
        if self.context.closing.cancelled:
            return
        result = _report(finished, self.context.settings, language, may_last=True)
        name = brief(pronounced(command, language))
        words = tr_in(language, "shell.ended", command=name)
        if not result.ok:
            words = tr_in(language, "shell.ended_badly", command=name, problem=result.spoken)
        if finished.output and finished.ending == "exited":
            line = brief(finished.output.splitlines()[-1], _LAST_LINE_CHARACTERS)
            words += f" {tr_in(language, 'shell.last_line', line=line)}"
        call = ToolCall(RUN_COMMAND, {"command": command})
        self.context.host.keep(call, result)
        self.context.announce(Announcement(id, "report", words, language))


def users_words(turn: Turn, host: Host) -> tuple[str, ...]:
    """Another program's words name no file on the user's behalf."""
    is_theirs = turn.is_typed_command or host.is_the_users_turn()
    return (*turn.earlier_words, turn.words) if is_theirs else ()


def unfit(command: str, language: Language) -> ToolResult | None:
    if len(command) > limits.COMMAND_CHARACTERS:
        return failed(tr_in(language, "shell.too_long", count=limits.COMMAND_CHARACTERS))
    if not command or re.search("[\0\ud800-\udfff]", command):
        return failed(tr_in(language, "shell.not_text"))
    return None


def pronounced(command: str, language: Language) -> str:
    names = tr_in(language, "shell.symbols").split(", ")
    table = {ord(symbol): f" {name} " for symbol, name in zip(_SYMBOLS, names, strict=True)}
    return command.translate(table)


def _report(
    finished: Finished, settings: Settings, language: Language, may_last: bool
) -> ToolResult:
    output, (seconds, most) = both_ends(finished.output, language), bounds(settings, may_last)
    if finished.ending == "cancelled":
        return failed(tr_in(language, "shell.cancelled"), final=True)
    if finished.ending == "timed_out":
        limit = spoken_duration(math.ceil(seconds), language)
        problem = tr_in(language, "shell.timed_out", limit=limit)
    elif finished.ending == "too_long":
        problem = tr_in(language, "shell.flooded", megabytes=most // 10**6)
    elif finished.status:
        problem = tr_in(language, "shell.failed", status=finished.status)
    elif output:
        return ToolResult(True, output, tr_in(language, "shell.output", output=brief(output)))
    else:
        return ToolResult(True, tr_in(language, "shell.no_output"), tr_in(language, "shell.done"))
    return ToolResult(False, f"{problem}\n{output}".rstrip(), problem)
