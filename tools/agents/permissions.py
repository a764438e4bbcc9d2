"""Puts an agent's requests for permission to the user, one at a time, and answers every one."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from sonia_tui.config.languages import Language
from sonia_tui.config.safe_text import exact
from sonia_tui.config.settings import usual_language
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.tools.agents.calls import Call, Clean
from sonia_tui.tools.agents.judging import Judged, judged
from sonia_tui.tools.calling.approval.desk import ApprovalDesk
from sonia_tui.tools.calling.approval.rules import ANSWER_SECONDS, Outcome
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Turn
from sonia_tui.tools.defining import brief
from sonia_tui.tools.events import AGENT_TOOL, Notice
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.shell.policy.classify import Risk

ASKINGS = 3  # of a request that other talk keeps pushing aside
ASK_AGAIN_SECONDS = 2.0


class Permissions:
    def __init__(self, context: ProviderContext, desk: ApprovalDesk, clean: Clean) -> None:
        self.language: Language = usual_language(context.settings)
        self._context, self._desk, self._clean = context, desk, clean
        self._asker = ThreadPoolExecutor(1, "agent-asks")
        self._lock = threading.Lock()
        self._open: set[Cancellation] = set()
        self._is_closed = False
        self._not_before = 0.0
        self._allowed: set[str] = set()  # ids of calls
        self._always: set[str] = set()  # kinds

    @property
    def is_waiting(self) -> bool:
        with self._lock:
            return not all(each.cancelled for each in self._open)

    def submit(self, call: Call, options: Any, withdrawn: Cancellation) -> Future[dict[str, Any]]:
        with self._lock:
            self._open.add(withdrawn)
            if self._is_closed:
                withdrawn.cancel()
        return self._asker.submit(self._answer, call, _by_kind(options), withdrawn)

    def withdraw(self, and_later_ones: bool) -> None:
        with self._lock:
            waiting, self._open, self._is_closed = self._open, set(), and_later_ones
        for withdrawn in waiting:
            withdrawn.cancel()

    def close(self) -> None:
        self._asker.shutdown(wait=False)

    def make_way(self, she_asks: bool) -> None:
        """A yes that is meant for a question of her own must not find a request in its place."""
        self._not_before = time.monotonic() + ANSWER_SECONDS * she_asks

    def unasked(self, call: Call) -> str:
        """What a finished call did, if it changed something that nobody allowed."""
        was_allowed = call.id in self._allowed or call.text("kind") in self._always
        self._allowed.discard(call.id)  # an agent may number its calls anew
        if was_allowed or not (call.runs or call.changes_files):
            return ""
        found = judged(call, self._context.settings, self.language, self._clean)
        return "" if found.risk is Risk.READ_ONLY else exact(brief(found.action))

    def _answer(
        self, call: Call, options: dict[str, dict[str, Any]], withdrawn: Cancellation
    ) -> dict[str, Any]:
        kind = "" if withdrawn.cancelled else self._decide(call, options, withdrawn)
        with self._lock:
            self._open.discard(withdrawn)
        if withdrawn.cancelled or kind not in options:
            return {"outcome": {"outcome": "cancelled"}}
        if kind != "reject_once":
            self._allowed.add(call.id)
        if kind == "allow_always":
            self._always.add(call.text("kind"))
        return {"outcome": {"outcome": "selected", "optionId": options[kind]["optionId"]}}

    def _decide(
        self, call: Call, options: dict[str, dict[str, Any]], withdrawn: Cancellation
    ) -> str:
        """The kind of option to choose."""
        found = judged(call, self._context.settings, self.language, self._clean)
        if found.refusal:
            action = exact(brief(found.action))
            text = tr_in(self.language, "agents.refused", action=action, cause=found.refusal)
            self._context.emit(Notice("warning", text))
            return "reject_once"
        always = threading.Event() if "allow_always" in options else None
        if always:
            found.arguments["always"] = brief(self._clean(str(options["allow_always"].get("name"))))
        if self._ask(found, always, withdrawn) != "approved":
            return "reject_once"
        if always and always.is_set():
            return "allow_always"
        if "allow_once" not in options:
            self._context.emit(Notice("warning", tr("agents.not_once")))
            return "reject_once"
        return "allow_once"

    def _ask(
        self, found: Judged, always: threading.Event | None, withdrawn: Cancellation
    ) -> Outcome:
        turn = Turn("", self.language, cancellation=withdrawn)
        action = tr_in(self.language, "agents.let", action=found.action)
        for _ in range(ASKINGS):
            while time.monotonic() < self._not_before and not withdrawn.wait(0.05):
                pass
            outcome = self._desk.ask_when_free(
                AGENT_TOOL, found.arguments, action, turn, found.risk >= Risk.OPAQUE, always
            )
            if outcome != "dropped" or withdrawn.wait(ASK_AGAIN_SECONDS):
                break
        return outcome


def _by_kind(options: Any) -> dict[str, dict[str, Any]]:
    """The first of each kind."""
    offered = reversed(options) if isinstance(options, list) else ()
    return {str(o.get("kind")): o for o in offered if isinstance(o, dict) and "optionId" in o}
