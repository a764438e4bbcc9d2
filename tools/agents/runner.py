"""Has one agent work in the background: sends it words, follows it, and tells how it ended."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, Literal

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.config.system import log
from sonia_tui.tools.agents.environment import agent_environment, server_secrets
from sonia_tui.tools.agents.known import Program
from sonia_tui.tools.agents.link import Link, Message
from sonia_tui.tools.agents.permissions import Permissions
from sonia_tui.tools.agents.remembered import Remembered
from sonia_tui.tools.agents.saying import short_end
from sonia_tui.tools.agents.session import END_SECONDS, START_SECONDS, Refused, Session
from sonia_tui.tools.agents.work import Work
from sonia_tui.tools.blotting.secrets import blotted
from sonia_tui.tools.calling.approval.desk import ApprovalDesk
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Announcement
from sonia_tui.tools.defining import brief
from sonia_tui.tools.events import AgentAnswer, AgentWork, Notice, Task
from sonia_tui.tools.provider.context import ProviderContext

CANCEL_SECONDS = 3.0  # then it is ended
IN_A_CALL = 10  # times the timeout, since a build may be silent for long
_BETWEEN_EVENTS_SECONDS = 0.05
_CLOSING_SECONDS = 0.2
_CUT_SHORT = ("max_tokens", "max_turn_requests", "refusal", "cancelled")

Ending = Literal["done", "cancelled", "failed"]


@dataclass
class Job:
    """From the words that set the agent to work until it rests, with any that steer it."""

    work: Work
    language: Language
    unsent: list[str]
    stop: Cancellation = field(default_factory=Cancellation)
    over: threading.Event = field(default_factory=threading.Event)
    shown: AgentWork | None = None
    ending: Ending | None = None
    said: str = ""  # of its end
    has_acted_unasked: bool = False


class Runner:
    def __init__(
        self, context: ProviderContext, desk: ApprovalDesk, program: Program, remembered: Remembered
    ) -> None:
        self.job: Job | None = None  # the latest
        self.permissions = Permissions(context, desk, self._clean)
        self.question_at: float | None = None  # when it ended on one
        self._context, self._program, self._remembered = context, program, remembered
        self._lock = threading.Lock()
        self._session: Session | None = None
        self._following: Work | None = None  # not while a session's history is played back
        self._secrets: frozenset[str] = frozenset()
        self._reports = Cancellation()

    def send(self, words: str, language: Language, new_id: Callable[[], str]) -> bool:
        """Whether the words steer work that was under way. If not, they begin a task."""
        with self._lock:
            self.permissions.language, self.question_at = language, None
            if (before := self.job) and not (before.ending or before.stop.cancelled):
                before.unsent.append(words)
                before.language = language
                before.work.changed.set()
                return True
            id = new_id()
            job = self.job = Job(Work(id, self._program.name, self._clean), language, [words])
        label = brief(words)
        self._context.emit(Task(id, "agent", label, "running"))
        threading.Thread(
            target=self._run, args=(job, label, before), name="agent", daemon=True
        ).start()
        return False

    def stop(self) -> None:
        if job := self.job:
            job.stop.cancel()
            job.work.changed.set()
        self.permissions.withdraw(and_later_ones=True)

    def close(self) -> None:
        """Blocks for under a second. Nothing more is said of its work."""
        self._reports.cancel()
        self.stop()
        if job := self.job:
            job.over.wait(_CLOSING_SECONDS)
        self._end_session(_CLOSING_SECONDS)
        self.permissions.close()

    def _run(self, job: Job, label: str, before: Job | None) -> None:
        ending: Ending = "failed"
        try:
            if before:
                before.over.wait()
            reason = self._work(job)
            ending = "cancelled" if job.stop.cancelled else "done"
            self._tell_end(job, reason)
        except Exception as error:
            ending = "cancelled" if job.stop.cancelled else "failed"
            self._fail(job, error)
        finally:
            job.ending = ending
            self._context.emit(Task(job.work.id, "agent", label, ending))
            job.over.set()

    def _work(self, job: Job) -> object:
        """Gives the reason why the agent stopped."""
        answer = None
        while True:
            with self._lock:
                if job.stop.cancelled or not job.unsent:
                    job.ending = "done"  # so that later words begin another
                    return answer.get("stopReason") if isinstance(answer, dict) else None
            session = self._open_session(job)
            with self._lock:
                words, job.unsent = "\n".join(job.unsent), []
            if not job.stop.cancelled:
                answer = self._prompt(job, session, words)

    def _open_session(self, job: Job) -> Session:
        if self._session and not self._session.link.ended.is_set():
            return self._session
        settings, program = self._context.settings, self._program
        self._secrets, self._following = server_secrets(settings), None
        self.permissions.withdraw(and_later_ones=False)
        link = Link(program, agent_environment(settings, self._secrets), self._update, self._permit)
        session = self._session = Session(link, program.name, self._clean)
        earlier = self._remembered.session()
        seconds = min(START_SECONDS, settings.agent_timeout_seconds)
        try:
            is_resumed = session.open(earlier, seconds, job.stop)
        except Refused as error:
            raise SoniaError(str(error)) from error
        if earlier:
            key = "agents.resumed" if is_resumed else "agents.not_resumed"
            self._context.emit(Notice("info", tr(key)))
        if not job.stop.cancelled:
            self._remembered.keep(session.id)
        return session

    def _prompt(self, job: Job, session: Session, words: str) -> Any:
        """The protocol cannot add to a prompt, so words that steer cancel it and make the next."""
        work, link = job.work, session.link
        work.new_message()
        self._following = work
        self.permissions.withdraw(and_later_ones=False)
        answer = session.prompt(words)
        answer.add_done_callback(lambda _: work.changed.set())
        patience = 0.0
        try:
            while not (session.is_over(answer) or job.stop.cancelled or job.unsent):
                if work.changed.wait(0.2):
                    self._show(job)
                    wait([answer], _BETWEEN_EVENTS_SECONDS)
                patience = self._context.settings.agent_timeout_seconds
                patience *= IN_A_CALL if work.is_in_a_call else 1
                if not link.open_requests and time.monotonic() > link.heard_at + patience:
                    break
            if session.is_over(answer) or not (job.stop.cancelled or job.unsent):
                return session.result(answer, patience)
            session.cancel()
            self.permissions.withdraw(and_later_ones=True)
            if not wait([answer], CANCEL_SECONDS).done:
                self._end_session(END_SECONDS)
            return None
        finally:
            self.permissions.withdraw(and_later_ones=job.stop.cancelled)
            self._show(job)

    def _show(self, job: Job) -> None:
        job.work.changed.clear()
        if (shown := job.work.shown()) != job.shown and not self._reports.cancelled:
            job.shown = shown
            self._context.emit(shown)
        for call in job.work.newly_completed():
            if not job.has_acted_unasked and (action := self.permissions.unasked(call)):
                job.has_acted_unasked = True
                words = tr_in(job.language, "agents.unasked", action=action)
                self._context.emit(Notice("warning", words))
                self._say(job, words)

    def _tell_end(self, job: Job, reason: object) -> None:
        self._show_answer(job)
        if job.stop.cancelled:
            return
        end = short_end(job.work.answer(only_the_last=True), job.language)
        if end:
            job.said = tr_in(job.language, "agents.says", words=end)
        else:
            has_text = bool(job.shown and job.shown.text)
            job.said = tr_in(job.language, "agents.on_screen" if has_text else "agents.finished")
        if reason in _CUT_SHORT:
            cut_short = tr_in(job.language, "agents.cut_short")
            job.said = f"{cut_short} {job.said}" if end else cut_short
        self.question_at = time.monotonic() if "?" in end else None
        self._say(job, job.said)

    def _fail(self, job: Job, error: Exception) -> None:
        with self._lock:
            job.ending = "failed"
        if not isinstance(error, Refused):
            self._end_session(END_SECONDS)
        if job.stop.cancelled:
            return
        text = str(error)
        if not isinstance(error, SoniaError):
            text = tr("agents.failed", name=self._program.name, cause=type(error).__name__)
            text = log.unexpected("an agent", error, text)
        self._show_answer(job)
        self._context.emit(Notice("error", text))
        job.said = tr_in(job.language, "agents.went_wrong")
        self._say(job, job.said)

    def _show_answer(self, job: Job) -> None:
        text, calls = job.work.answer(), job.shown.calls if job.shown else ()
        if (text or calls) and not self._reports.cancelled:
            self._context.emit(AgentAnswer(job.work.id, job.work.name, text, calls))

    def _say(self, job: Job, words: str) -> None:
        self._context.announce(
            Announcement(job.work.id, "report", words, job.language, self._reports)
        )

    def _end_session(self, seconds: float) -> None:
        session, self._session = self._session, None
        if session:
            session.link.end(seconds)

    def _update(self, update: Any) -> None:
        if self._following:
            self._following.take(update)

    def _permit(self, params: Message, withdrawn: Cancellation) -> Future[Message]:
        fields = params.get("toolCall")
        work = self._following or Work("", "", self._clean)
        call = work.call_with(fields if isinstance(fields, dict) else {})
        return self.permissions.submit(call, params.get("options"), withdrawn)

    def _clean(self, text: str) -> str:
        return blotted(text, self._context.settings, self._secrets)
