"""The one way in to every tool, for every engine and front end."""

import threading
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.tools.agents.provider import Agents
from sonia_tui.tools.calling.approval.desk import ApprovalDesk
from sonia_tui.tools.calling.approval.log import ApprovalLog
from sonia_tui.tools.calling.caller import Caller
from sonia_tui.tools.calling.checks import Checks
from sonia_tui.tools.calling.citing import emit_or_collect
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Announcement, Gate, Request, ToolCall, ToolResult, Turn
from sonia_tui.tools.events import Emit, Event, Notice
from sonia_tui.tools.knowledge.provider import Knowledge
from sonia_tui.tools.mcp.provider import Mcp
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.host import Host
from sonia_tui.tools.provider.registry import Providers
from sonia_tui.tools.schedule.clocks import Clocks
from sonia_tui.tools.schedule.ringing import is_dismissal
from sonia_tui.tools.schedule.scheduler import Scheduler
from sonia_tui.tools.skills.provider import Skills
from sonia_tui.tools.understanding.menu import Menu

if TYPE_CHECKING:
    from sonia_tui.tools.understanding.interpreter import Interpreter


class Toolbox:
    """Wires its parts, and does what takes several of them. The rest is asked of each part.

    `announce` is called from any thread, with locks held: it must only queue the words.
    """

    def __init__(
        self, settings: Settings, emit: Emit, announce: Callable[[Announcement], None],
        host: Host | None = None, clocks: Clocks | None = None,
    ) -> None:  # fmt: skip
        clocks, self.host = clocks or Clocks(), host or Host()
        self._emit, self._closing = emit, Cancellation()
        self._log = ApprovalLog(settings, emit)
        self.approvals = ApprovalDesk(emit, announce, self._log, clocks)
        self.scheduler = Scheduler(settings, emit, self.announce, clocks)
        shared = (self.announce, clocks, self._closing, self.host, self.scheduler)
        self.providers = Providers(partial(ProviderContext, "", settings, self._from_tool, *shared))
        self.servers, self.skills = self.providers.find(Mcp), self.providers.find(Skills)
        self.knowledge = self.providers.find(Knowledge)
        self.agents = self.providers.find(Agents)
        self.agents.desk = self.approvals
        self.menu = Menu(self.providers, self.servers)
        checks = Checks(self.providers, self.approvals, self._log, self.menu.specs)
        self.caller = Caller(self.providers, checks, emit)
        self._lock = threading.Lock()
        self._opened: Interpreter | None = None

    def start(self) -> None:
        self.providers.each(lambda provider: provider.start())
        self.scheduler.start()  # last, since a start that failed is tried again

    def warm_up(self) -> None:
        """Load what the first request would wait for. It takes seconds."""
        self._interpreter.warm_up()
        import_module("sonia_tui.tools.claims.guard").prepare()
        import_module("sonia_tui.tools.calling.validation")
        self.providers.each(lambda provider: provider.warm_up())
        self.servers.wait()
        self.menu.warm_up()

    def close(self) -> None:
        self._closing.cancel()
        self.approvals.close()
        self.scheduler.close()
        self.providers.each(lambda provider: provider.close())

    def reconfigure(self, settings: Settings) -> None:
        self._log.settings = self.scheduler.settings = settings
        self.providers.reconfigure(settings)

    def understand(self, words: str, language: Language, before: str = "") -> Request:
        """Has no effects. It may search the sources, so keep it off the audio thread.

        `before` is an unanswered turn, which a pause may have cut from these words.
        """
        self.providers.each(lambda provider: provider.catch_up(words, language))
        return self.knowledge.consult(self.glance(words, language, before))

    def glance(self, words: str, language: Language, before: str = "") -> Request:
        """As `understand`, in some milliseconds, since no source is searched."""
        return self.agents.redirected(self._interpreter.understand(words, language, before))

    def understand_patiently(self, words: str, language: Language, before: str) -> Request:
        """As `understand`, but a request that a starting server might take waits for it."""
        known, request = self.servers.tools(), self.understand(words, language, before)
        is_ours = request.is_exact or request.kind in ("timer", "alarm", "health", "agent")
        if is_ours and request.kind not in ("reminder", "weather", "search"):
            return request
        self.servers.wait()
        is_stale = self.servers.tools() is not known and bool(self.servers.tools())
        return self.understand(words, language, before) if is_stale else request

    def commit(self, request: Request, turn: Turn) -> None:
        """The user's turn is certain. Call it just before emitting that, and then act."""
        self._interpreter.commit(request, turn)
        self.knowledge.commit(request)
        self.agents.commit(request)
        self.host.committed(request)

    def call(self, call: ToolCall, turn: Turn, gate: Gate | None = None) -> ToolResult:
        """Blocks while an approval waits or a command runs. Never raises.

        Once a call has ended in a final failure, no other runs with the same `turn`.
        """
        return self.caller.call(call, turn, gate)

    def announce(self, announcement: Announcement) -> None:
        """Have fixed words said, by whichever engine runs when their turn comes."""
        self.approvals.announce(announcement)

    def announced(self, announcement: Announcement, complete: bool = True) -> None:
        self.approvals.announced(announcement, complete)
        self.scheduler.announced(announcement, complete)
        self.host.announced(announcement, complete)
        if complete:
            self.providers.each(lambda provider: provider.announced(announcement))

    def answer(self, words: str, began: float | None, language: Language = "") -> bool:
        """Offer an utterance to the pending approval or ring. False: it is an ordinary turn.

        True does not mean decided: an echo, an early or late yes, a bare "okay", and a yes
        where the word on the screen is needed all leave it waiting. `began` is when the speech
        did, by `time.monotonic`, and None only for typed words.
        With the `language` that the words are in, a yes must be in that or in the question's.
        """
        if self.approvals.answer(words, began, language):
            return True
        if self.dismisses(words):
            self.dismiss()
            return True
        return False

    def dismisses(self, words: str) -> bool:
        """Whether something rings, and these words would end it."""
        return bool(self.scheduler.ringing()) and is_dismissal(words)

    def dismiss(self) -> None:
        """End the rings, and any announcement that was cut short. Stop the engine first."""
        self.scheduler.dismiss()
        self.host.dismiss()

    def forget(self) -> None:
        """The conversation was cleared or rewound, so nothing refers to it any more."""
        self.providers.context.topic.drop()
        if self._opened:
            self._opened.forget()
        self.host.forget()
        self.providers.each(lambda provider: provider.forget())

    def cancel(self, id: str) -> None:
        task = id.strip().lower()
        outcome = next(filter(None, self.providers.each(lambda each: each.cancel(task))), None)
        if not outcome:
            raise SoniaError(tr("toolbox.no_task", id=id))
        if isinstance(outcome, str):  # a command's own result says that it was stopped
            self._emit(Notice("info", outcome))

    def _from_tool(self, event: Event) -> None:
        emit_or_collect(self._emit, self.scheduler.settings, event)

    @property
    def _interpreter(self) -> "Interpreter":
        """Imported late, since nothing before Ready needs it."""
        from sonia_tui.tools.understanding.interpreter import Interpreter

        with self._lock:
            self._opened = self._opened or Interpreter(self.providers)
            return self._opened
