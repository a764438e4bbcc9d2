"""What the worker keeps for the toolbox while engines come and go."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import dropwhile, pairwise

from sonia_tui.config.strings import tr
from sonia_tui.engines.background import Job, Post
from sonia_tui.engines.conversation import Conversation, Entry, names_called, start_of_recent
from sonia_tui.engines.events import Emit, Source
from sonia_tui.engines.speaking.announcer import Announcer
from sonia_tui.engines.worker.actions import Actions
from sonia_tui.engines.worker.outside.visits import Visits
from sonia_tui.engines.worker.request_events import RequestEvents
from sonia_tui.tools.calling.citing import is_in_a_call
from sonia_tui.tools.contract import Announcement, Request, ToolCall, ToolResult, Turn
from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.provider.host import Host, Microphone

ChangeSettings = Callable[[Mapping[str, object]], None]


class WorkerHost(Host):
    waits_for_servers = False

    def __init__(
        self, conversation: Conversation, emit: Emit, post: Post, classifier: Classifier,
        requests: RequestEvents, visits: Visits, *, change: ChangeSettings, doze: Job,
        mute: Callable[[bool], None], microphone: Callable[[], Microphone],
    ) -> None:  # fmt: skip
        """The keywords are how a spoken request works the app."""
        self.classifier = classifier
        self.announcer = Announcer()
        self._actions = Actions(conversation, emit, post, self.announce)
        self._conversation, self._emit, self._post = conversation, emit, post
        self._requests, self._visits = requests, visits
        self._change, self._doze, self._mute, self._microphone = change, doze, mute, microphone

    def engine_left(self) -> None:
        self.announcer.take_back()
        self._actions.engine_left()
        self._visits.engine_left(tr("outside.reloaded"))

    def announce(self, announcement: Announcement) -> None:
        self.announcer.add(announcement)
        self._post(lambda: None)  # the worker hands it over after any job

    def committed(self, request: Request) -> None:
        self._requests.committed(request)

    def began(self, call: ToolCall, turn: Turn) -> Callable[[ToolResult], None]:
        return self._actions.began(call, turn)

    def keep(self, call: ToolCall, result: ToolResult) -> None:
        self._post(lambda: self._emit(self._conversation.add_tool(call, result)))

    def announced(self, announcement: Announcement, complete: bool) -> None:
        self.announcer.announced(announcement, complete, time.monotonic())
        if complete:
            self._visits.announced(announcement)

    def is_the_users_turn(self) -> bool:
        return not self._visits.has_the_turn

    def dismiss(self) -> None:
        self.announcer.dismiss()

    def forget(self) -> None:
        self._actions.forget()

    def change_settings(self, changes: Mapping[str, object]) -> None:
        self._change(changes)

    def doze(self) -> None:
        self._post(self._doze)

    def microphone(self) -> Microphone:
        return self._microphone()

    def mute(self, muted: bool) -> None:
        self._post(lambda: self._mute(muted))

    def last_words(self) -> str:
        messages = (entry.message for entry in reversed(self._conversation.recent))
        return next(
            (m["content"] for m in messages if m["role"] == "assistant" and m["content"]), ""
        )

    def last_source(self) -> Source | None:
        earlier: Iterator[Entry] = reversed(self._conversation.recent)
        if is_in_a_call():  # its turn is a line by now, and a model may have said "Let me see"
            earlier = dropwhile(lambda entry: not entry.is_turn, earlier)
        reply = next((entry for entry in earlier if entry.is_reply), None)
        return reply.sources[-1] if reply and reply.sources else None

    def recent_tools(self) -> Sequence[str]:
        entries = self._conversation.recent
        recent = entries[start_of_recent(entries) :]
        pairs = pairwise(recent)
        return [name for call, result in pairs if result.ok for name in names_called(call)]
