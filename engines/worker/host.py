"""What the worker keeps for the toolbox while engines come and go."""

import time
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from sonia_tui.engines.conversation import (
    Conversation,
    names_called,
    start_of_recent,
)
from sonia_tui.engines.events import Emit
from sonia_tui.engines.speaking.announcer import Announcer
from sonia_tui.engines.worker.actions import Actions
from sonia_tui.engines.worker.inbox import Job
from sonia_tui.engines.worker.outside.visits import Visits
from sonia_tui.engines.worker.request_events import RequestEvents
from sonia_tui.tools.contract import Announcement, Request, ToolCall, ToolResult, Turn
from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.provider.host import Host, Microphone

ChangeSettings = Callable[[Mapping[str, object]], None]


class WorkerHost(Host):
    waits_for_servers = False

    def __init__(
        self, conversation: Conversation, emit: Emit, post: Callable[[Job], None],
        change: ChangeSettings, classifier: Classifier | None = None,
    ) -> None:  # fmt: skip
        self.classifier = classifier
        self.on_doze: Job = lambda: None
        self.on_mute: Callable[[bool], None] = lambda muted: None
        self.look_at_microphone: Callable[[], Microphone] = lambda: "absent"
        self.visits: Visits | None = None
        self.requests = RequestEvents(conversation, emit, post)
        self.announcer = Announcer()
        self.actions = Actions(conversation, emit, post, self.announce)
        self._conversation, self._post, self._change = conversation, post, change
        self._emit = emit

    def announce(self, announcement: Announcement) -> None:
        self.announcer.add(announcement)
        self._post(lambda: None)  # the worker hands it over after any job

    def committed(self, request: Request) -> None:
        self.requests.committed(request)

    def began(self, call: ToolCall, turn: Turn) -> Callable[[ToolResult], None]:
        return self.actions.began(call, turn)

    def keep(self, call: ToolCall, result: ToolResult) -> None:
        self._post(lambda: self._emit(self._conversation.add_tool(call, result)))

    def announced(self, announcement: Announcement, complete: bool) -> None:
        self.announcer.announced(announcement, complete, time.monotonic())
        if self.visits and complete:
            self.visits.announced(announcement)

    def is_the_users_turn(self) -> bool:
        return not (self.visits and self.visits.has_the_turn)

    def dismiss(self) -> None:
        self.announcer.dismiss()

    def forget(self) -> None:
        self.actions.forget()

    def change_settings(self, changes: Mapping[str, object]) -> None:
        self._change(changes)

    def doze(self) -> None:
        self._post(self.on_doze)

    def microphone(self) -> Microphone:
        return self.look_at_microphone()

    def mute(self, muted: bool) -> None:
        self._post(lambda: self.on_mute(muted))

    def last_words(self) -> str:
        messages = (entry.message for entry in reversed(self._conversation.recent))
        return next(
            (m["content"] for m in messages if m["role"] == "assistant" and m["content"]), ""
        )

    def recent_tools(self) -> Sequence[str]:
        entries = self._conversation.recent
        recent = entries[start_of_recent(entries) :]
        pairs = pairwise(recent)
        return [name for call, result in pairs if result.ok for name in names_called(call)]
