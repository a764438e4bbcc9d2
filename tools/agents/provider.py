"""The tools that hand words to the agent, and the rule for which turns are its own."""

import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from itertools import count
from typing import TYPE_CHECKING

from sonia_tui.config.errors import UsageError
from sonia_tui.config.languages import Language, starting_with
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.agents.known import program_for, require_installed, spoken_name
from sonia_tui.tools.agents.remembered import Remembered
from sonia_tui.tools.agents.wordings import handed_over, is_said, starts_with
from sonia_tui.tools.calling.approval.desk import ApprovalDesk
from sonia_tui.tools.contract import Arguments, Request, Tool, ToolCall, ToolResult, Trait
from sonia_tui.tools.defining import FLAG, acting, done, failed, marked, read_tool, tool
from sonia_tui.tools.events import Notice
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.topic import TOPIC_SECONDS

if TYPE_CHECKING:
    from sonia_tui.tools.agents.runner import Job, Runner

ASK_AGENT, CHECK_AGENT = "ask_agent", "check_agent"
_STOP, _TALK = "stop_agent", "talk_to_agent"
_NOT_EVERYDAY = ("chat", "fact", "unclear", "unavailable", "command")
_STOP_SECONDS = 6.0
_SURE = 0.9


class Agents(ToolProvider):
    tier = Tier.EVERYDAY
    priority = 9  # what follows "ask the agent to" may sound like anything
    request_kind = "agent"
    returns_own_words = True  # the agent's were blotted as they came
    desk: ApprovalDesk  # the toolbox's, since an agent asks outside any call

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._remembered, self._numbers = Remembered(context), count(1)
        self._setting, self._lock = context.settings.agent, threading.Lock()
        self._runner: Runner | None = None
        self._is_talking = False
        self._awaits_words = False  # she has asked what to ask it
        self._last_kind = ""

    @property
    def is_on(self) -> bool:
        return bool(self.context.settings.agent.strip())

    @property
    def is_working(self) -> bool:
        return bool(self._job and not self._job.over.is_set())

    def tools(self) -> list[Tool]:
        words = {"type": "string"}
        ask = tool(ASK_AGENT, "Hand words to the agent.", acting(self._ask), words=words)
        check = read_tool(CHECK_AGENT, "Say what the agent is doing.", self._check)
        talk = tool(_TALK, "Send it every turn, or no longer.", acting(self._talk), ["on"], on=FLAG)
        tools = (
            # What it answers is text that others wrote.
            replace(ask, risk="fetch", traits=Trait.UNSPLIT, dictated=("words",)),
            replace(check, risk="fetch"),
            tool(_STOP, "Stop the agent's work.", acting(self._stop)),
            marked(talk, Trait.SETTING),
        )
        return [replace(marked(each, Trait.USERS_OWN), offered=False) for each in tools]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        name, is_subject = self._name, self.context.topic.is_about(self)
        is_near = self.is_on and (is_subject or self.is_working or self._is_talking)
        # After a timer was set, "stop it" means the timer.
        was_it = bool(self._job) and (is_subject or not self.context.topic.is_open)
        if is_said("stop", words, language, name, was_it and self.is_working):
            return [ToolCall(_STOP, {})]
        if is_said("status", words, language, name, is_near or was_it):
            return [ToolCall(CHECK_AGENT, {})]
        if is_said("leave", words, language, name, self._is_talking):
            return [ToolCall(_TALK, {"on": False})]
        if is_said("talk", words, language, name, False):
            return [ToolCall(_TALK, {"on": True})]
        rest = handed_over(words, language, name, is_near or was_it)
        return () if rest is None else [ToolCall(ASK_AGENT, {"words": rest})]

    def redirected(self, request: Request) -> Request:
        """The request, or one that hands its words to the agent. Has no effects."""
        is_hers = request.kind in (self.request_kind, "health") or not request.words.strip()
        if is_hers or not (self.is_on and self.context.host.is_the_users_turn()):
            return request
        if not self._takes(request):
            return request
        call = ToolCall(ASK_AGENT, {"words": request.words}, is_instant=True)
        return Request(self.request_kind, request.language, request.words, 1.0, (call,))

    def commit(self, request: Request) -> None:
        self._last_kind, self._awaits_words = request.kind, False
        if self._runner:
            self._runner.question_at = None  # only the next turn can be its answer
            self._runner.permissions.make_way(she_asks=bool(request.waiting))

    def warm_up(self) -> None:
        if self.is_on:
            import_module("sonia_tui.tools.agents.runner")

    def cancel(self, id: str) -> bool:
        if self._runner and self._job and self.is_working and self._job.work.id == id:
            self._runner.stop()
            return True
        return False

    def reconfigure(self, settings: Settings) -> None:
        if settings.agent != self._setting:
            self._setting = settings.agent
            self._let_go()

    def forget(self) -> None:
        """The protocol has no rewind, and the agent must not remember what she does not."""
        self._let_go()
        self._remembered.keep(None)

    def close(self) -> None:
        if self._runner:
            self._runner.close()

    @property
    def _job(self) -> "Job | None":
        return self._runner.job if self._runner else None

    @property
    def _name(self) -> str:
        return (spoken_name(self._setting) or "the agent") if self.is_on else ""

    def _takes(self, request: Request) -> bool:
        is_read = (request.calls or request.waiting) and not request.left_over
        is_everyday = request.kind not in _NOT_EVERYDAY and (is_read or request.is_exact)
        if request.kind == "undo":  # of whoever acted last
            is_everyday = self._last_kind != self.request_kind
        may_steer = request.kind != "unavailable" or request.sureness < _SURE  # "skip this song"
        languages = starting_with(request.language) if self.is_working and may_steer else ()
        steers = any(starts_with("steer", request.words, each) for each in languages)
        is_a_guess = not (request.calls or request.missing or request.is_exact)  # "add a test"
        if is_everyday:
            return steers and is_a_guess
        asked_at = self._runner.question_at if self._runner else None
        is_answer = asked_at and time.monotonic() < asked_at + TOPIC_SECONDS
        if self._is_talking or self._awaits_words:
            return True
        if request.calls or request.kind == "tool" or request.words.rstrip().endswith("?"):
            return False
        if is_answer and request.talk not in ("fiction", "herself", "world"):
            return True
        return steers

    def _let_go(self) -> None:
        runner, self._runner = self._runner, None
        self._is_talking = self._awaits_words = False
        if runner:
            runner.stop()
            threading.Thread(target=runner.close, name="agent-end", daemon=True).start()

    def _ask(self, arguments: Arguments, language: Language) -> ToolResult:
        if refusal := self._unusable(language):
            return refusal
        if not (words := arguments.get("words", "").strip()):
            self._awaits_words = True
            return done(tr_in(language, "agents.what"))
        from sonia_tui.tools.agents.runner import Runner

        with self._lock:
            program = program_for(self._setting)
            runner = self._runner or Runner(self.context, self.desk, program, self._remembered)
            self._runner = runner
        is_steered = runner.send(words, language, lambda: f"g{next(self._numbers)}")
        return done(tr_in(language, "agents.steered" if is_steered else "agents.asked"))

    def _talk(self, arguments: Arguments, language: Language) -> ToolResult:
        if arguments["on"] and (refusal := self._unusable(language)):
            return refusal
        self._is_talking = arguments["on"]
        return done(tr_in(language, "agents.talking" if self._is_talking else "agents.back"))

    def _stop(self, _: Arguments, language: Language) -> ToolResult:
        runner, job, was_working = self._runner, self._job, self.is_working
        if runner:
            runner.stop()  # one that rests may still have asked for something
        if not (job and was_working):
            return done(tr_in(language, "agents.resting" if self.is_on else "agents.off"))
        job.over.wait(_STOP_SECONDS)
        return done(tr_in(language, "agents.stopped"))

    def _check(self, _: Arguments, language: Language) -> ToolResult:
        if not (self._runner and self._job):
            return done(tr_in(language, "agents.resting" if self.is_on else "agents.off"))
        from sonia_tui.tools.agents.status import status_of

        return done(status_of(self._job, self._runner.permissions.is_waiting, language))

    def _unusable(self, language: Language) -> ToolResult | None:
        if not self.is_on:
            return failed(tr_in(language, "agents.off"), final=True)
        try:
            require_installed(program_for(self._setting))
        except UsageError as error:
            self.context.emit(Notice("error", str(error)))
            return failed(tr_in(language, "agents.went_wrong"), final=True)
        return None
