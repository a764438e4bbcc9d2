"""Watches: a read-only command that is repeated, or a wait for a process, a port or a file."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from sonia_tui.config import limits
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import (
    Action,
    Announcement,
    Arguments,
    Tool,
    ToolCall,
    ToolResult,
    Turn,
)
from sonia_tui.tools.defining import LABEL, acting, brief, doing, done, failed, listed, named, tool
from sonia_tui.tools.events import Task
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.reading.saying import spoken_duration
from sonia_tui.tools.shell.clearance import Clearance, cleared
from sonia_tui.tools.shell.policy.classify import Risk
from sonia_tui.tools.shell.provider import COMMAND, CommandProvider, Shell, unfit, users_words
from sonia_tui.tools.shell.runner import run_shell
from sonia_tui.tools.shell.watches.waiting import Wait, wait_for
from sonia_tui.tools.shell.watches.wordings import label_to_stop, wait_in

START_WATCH = "start_watch"
SHORTEST_SECONDS = 5
STALE_REPORT_SECONDS = 20  # longer than any report takes to say
NOT_RUNNABLE = (126, 127)
_LOOK_SECONDS = 1

End = Literal["done", "cancelled", "failed"]


@dataclass(eq=False)
class Watch:
    id: str
    command: str
    every: int
    label: str
    match: str
    language: Language
    stop: Cancellation = field(default_factory=Cancellation)
    unsaid: Announcement | None = None
    reported_at: float = 0
    only_changes: bool = False
    last_value: str | None = None
    said: Sequence[str] = ()  # by the user, when it started
    may_be_loose: bool = False  # the user approved that it runs unconfined
    may_disclose: bool = False  # and that a model on another machine gets what it prints


class Watches(CommandProvider[Watch]):
    priority = 4

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._lock = threading.RLock()

    def _runs_commands(self) -> bool:
        return self.context.providers.find(Shell).is_busy

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        label = label_to_stop(words, language)
        if label == "" or (label and self._running):
            return [ToolCall("stop_watch", {"label": brief(label, 190)} if label else {})]
        return list(filter(None, [wait_in(words, language, self._runs_commands())]))

    def tools(self) -> list[Tool]:
        if not self.is_on:
            return []
        every = {"type": "integer", "minimum": SHORTEST_SECONDS, "maximum": limits.TIMER_SECONDS}
        return [
            tool(
                START_WATCH,
                "Repeat a read-only command every so many seconds. With match, tell the user once "
                "when the output contains that text. Without, report each value.",
                self._prepare_start,
                ["command", "every"],
                command=COMMAND,
                every=every,
                label=LABEL,
                match=LABEL,
            ),
            tool(
                "start_waiting",
                "Tell the user once when a process, a TCP port or a file starts, ends or changes.",
                acting(self._start_waiting, writes=True),
                ["kind", "target"],
                kind={"enum": ["process", "port", "file"]},
                target={"type": "string", "maxLength": 300},
                until={"enum": ["starts", "ends", "changes"]},
            ),
            tool("stop_watch", "Stop a watch.", acting(self._stop, writes=True), label=LABEL),
        ]

    def cancel(self, id: str) -> str | None:
        """What to tell the user, in the language that started the watch. None if there is none."""
        with self._lock:
            if not (watch := self._running.get(id)):
                return None
            self._end(watch, "cancelled")
        return tr_in(watch.language, "watches.stopped", label=watch.label)

    def announced(self, announcement: Announcement) -> None:
        with self._lock:
            if (watch := self._running.get(announcement.id)) and watch.unsaid == announcement:
                watch.unsaid = None

    def _prepare_start(self, arguments: Arguments, turn: Turn) -> Action | ToolResult:
        command, language = arguments["command"].strip(" \n"), turn.language
        if refusal := unfit(command, language):
            return refusal
        clearance = cleared(command, self.context.settings)
        if clearance.risk is not Risk.READ_ONLY:
            return failed(_why_no_read(clearance, language))
        label, match = brief(arguments.get("label") or command), arguments.get("match", "")
        watch = Watch("", command, int(arguments["every"]), label, match, language)
        watch.only_changes, watch.said = turn.is_typed_command, users_words(turn, self.context.host)
        watch.may_be_loose = clearance.is_loose
        watch.may_disclose = self._discloses(watch, clearance)
        action = doing(ToolCall(START_WATCH, {"command": command}), language)
        if watch.may_disclose:
            action = tr_in(language, "shell.confirm_sending", action=action)
        asks = turn.model_is_small or watch.may_be_loose or watch.may_disclose
        start, confirm = partial(self._start, watch), action if asks else None
        return Action(start, writes=True, confirm=confirm, needs_word=watch.may_be_loose)

    def _discloses(self, watch: Watch, clearance: Clearance) -> bool:
        """Reports enter the conversation. One that waits for a match reports no output."""
        return not watch.match and clearance.discloses(watch.said, self.context.settings)

    def _start(self, watch: Watch) -> ToolResult:
        every, label, match, language = watch.every, watch.label, watch.match, watch.language
        if refusal := self._begin(watch, time.time() + every, lambda: self._repeat(watch)):
            return refusal
        key = "started_match" if match else "started_changes" if watch.only_changes else "started"
        fields = {"label": label, "match": match, "interval": spoken_duration(every, language)}
        return done(tr_in(language, f"watches.{key}", **fields), partial(self._undo, watch))

    def _undo(self, watch: Watch, language: Language) -> str:
        return self.cancel(watch.id) or tr_in(language, "undo.over", name=watch.label)

    def _start_waiting(self, arguments: Arguments, language: Language) -> ToolResult:
        wait = wait_for(arguments, language, self._runs_commands())
        if isinstance(wait, ToolResult):
            return wait
        watch = Watch("", "", _LOOK_SECONDS, wait.label, "", language)
        refusal = self._begin(watch, None, partial(self._await, watch, wait))
        return refusal or done(wait.promise, partial(self._undo, watch))

    def _begin(
        self, watch: Watch, due_at: float | None, work: Callable[[], None]
    ) -> ToolResult | None:
        """A result if it is refused."""
        with self._lock:
            if len(self._running) >= limits.WATCHES:
                words = tr_in(watch.language, "watches.too_many", count=limits.WATCHES)
                return failed(words, final=True)
            watch.id = f"w{next(self._numbers)}"
            self._running[watch.id] = watch
            self.context.emit(Task(watch.id, "watch", watch.label, "running", due_at))
        threading.Thread(target=work, name="watch", daemon=True).start()
        return None

    def _await(self, watch: Watch, wait: Wait) -> None:
        with self.context.closing.calling(watch.stop.cancel):
            while not watch.stop.wait(watch.every):
                if wait.has_happened():
                    self._end(watch, "done", wait.news)

    def _stop(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._lock:
            running = found = list(self._running.values())
            if not running:
                return failed(tr_in(language, "watches.none"))
            if label := arguments.get("label"):
                found = named(label, running, lambda watch: watch.label)
            if len(found) != 1:
                labels = listed([watch.label for watch in found or running], language)
                return failed(tr_in(language, "watches.which", labels=labels))
            self._end(found[0], "cancelled")
        return done(tr_in(language, "watches.stopped", label=found[0].label))

    def _repeat(self, watch: Watch) -> None:
        with self.context.closing.calling(watch.stop.cancel):
            while not watch.stop.cancelled:
                try:
                    self._check(watch)
                except OSError as error:
                    self._give_up(watch, str(error))
                with self._lock:
                    if not watch.stop.cancelled:
                        due_at = time.time() + watch.every
                        self.context.emit(Task(watch.id, "watch", watch.label, "running", due_at))
                watch.stop.wait(watch.every)

    def _check(self, watch: Watch) -> None:
        language, label = watch.language, watch.label
        # Judged at every check, since a link, a glob, a repository or the model may have changed.
        clearance = cleared(watch.command, self.context.settings)
        if clearance.risk is not Risk.READ_ONLY:
            self._give_up(watch, _why_no_read(clearance, language))
            return
        is_loose = clearance.is_loose and not watch.may_be_loose
        if is_loose or (not watch.may_disclose and self._discloses(watch, clearance)):
            self._give_up(watch, tr_in(language, "watches.needs_approval"))
            return
        # "done.txt: no such file" must not match "done.txt".
        settings, walls = self.context.settings, clearance.walls
        finished = run_shell(
            watch.command, settings, watch.stop, with_errors=not watch.match, walls=walls
        )
        if finished.ending == "exited" and finished.status in NOT_RUNNABLE:
            self._give_up(watch, tr_in(language, "shell.failed", status=finished.status))
        elif not watch.match:
            value = brief(finished.output) or tr_in(language, "watches.no_output")
            if not (watch.only_changes and value == watch.last_value):
                self._report(watch, value)
        elif watch.match.casefold() in finished.output.casefold():
            text = tr_in(language, "watches.matched", label=label, match=watch.match)
            self._end(watch, "done", text)

    def _report(self, watch: Watch, value: str) -> None:
        """At most one value waits to be said, so a busy conversation builds no backlog."""
        with self._lock:
            waited = time.monotonic() - watch.reported_at
            if watch.stop.cancelled or (watch.unsaid and waited < STALE_REPORT_SECONDS):
                return
            if watch.unsaid:
                watch.unsaid.withdrawn.cancel()
            text = tr_in(watch.language, "watches.value", label=watch.label, value=value)
            watch.unsaid = Announcement(watch.id, "report", text, watch.language)
            watch.reported_at, watch.last_value = time.monotonic(), value
            self.context.announce(watch.unsaid)

    def _give_up(self, watch: Watch, cause: str) -> None:
        text = tr_in(watch.language, "watches.gave_up", label=watch.label, cause=cause)
        self._end(watch, "failed", text)

    def _end(self, watch: Watch, state: End, last_words: str = "") -> None:
        with self._lock:
            if not self._running.pop(watch.id, None):
                return
            watch.stop.cancel()
            if watch.unsaid:
                watch.unsaid.withdrawn.cancel()
            self.context.emit(Task(watch.id, "watch", watch.label, state))
            if last_words:
                self.context.announce(Announcement(watch.id, "report", last_words, watch.language))


def _why_no_read(clearance: Clearance, language: Language) -> str:
    words = tr_in(language, "watches.not_read_only")
    if cause := brief(clearance.findings.objection):
        return f"{words} {tr_in(language, 'watches.git_may_run', cause=cause)}"
    return words
