"""Says which words are for the model, and which of its calls and claims may stand."""

from collections.abc import Callable

from sonia_tui.config.languages import Language
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.duplex.voicechat.captions import Captions
from sonia_tui.engines.events import User
from sonia_tui.engines.hearing.echo_guard import TextGuard
from sonia_tui.engines.hearing.phrases import is_backchannel, is_stop
from sonia_tui.engines.llm.judges import tool_gate
from sonia_tui.engines.serving.claim_watch import ClaimWatch
from sonia_tui.engines.serving.router import RequestRouter, Weighed
from sonia_tui.tools.contract import ToolCall, Turn


class Referee:
    """Each caption is understood as it grows, so a reply need not wait for its verdict."""

    def __init__(self, context: EngineContext, say: Callable[[str, Language], None]) -> None:
        self.router = RequestRouter(context, say)
        self.echo = TextGuard()
        self.is_weighing = False
        self._context = context
        self._latest: Weighed | None = None
        self._chat: Weighed | None = None  # for the model, and not yet a line
        self._asked: Weighed | None = None  # what the model answers
        self._served: frozenset[str] = frozenset()  # the tools of the last request
        self._turns_since_served = 0

    def follow(self, captions: Captions) -> None:
        def weighed(found: Weighed) -> None:
            self._latest, self.is_weighing = found, False
            self.follow(captions)

        if captions.utterance and not (self.is_weighing or self.verdict(captions)):
            self.is_weighing = True
            before = captions.text.removesuffix(captions.utterance).strip()
            self.router.weigh(captions.utterance, weighed, before)

    def verdict(self, captions: Captions) -> Weighed | None:
        latest = self._latest
        return latest if latest and latest.words == captions.utterance else None

    def is_request(self, captions: Captions) -> bool:
        verdict = self.verdict(captions)
        is_ours = bool(verdict and verdict.is_request)
        return is_ours and not self.echo.is_echo(captions.utterance, captions.began)

    def holds_the_model(self, captions: Captions) -> bool:
        """It must begin no reply and no call while the words may be a request."""
        return bool(captions.utterance) and (
            not self.verdict(captions) or self.is_request(captions)
        )

    def utterance_ended(self, captions: Captions) -> None:
        """It was no request."""
        verdict, self._latest = self.verdict(captions), None
        self._chat = verdict if verdict and not verdict.is_request else self._chat

    def take_chat(self, line: str) -> User:
        self._asked, self._chat = self._chat, None
        self._turns_since_served += 1
        if not self._asked:
            return self._context.conversation.add_user(line, "en")
        return self.router.take(self._asked, line)

    def take_request(self, weighed: Weighed) -> User:
        self._latest = self._chat = self._asked = None
        self._served = frozenset(call.name for call in weighed.request.calls)
        self._turns_since_served = 0
        return self.router.take(weighed)

    def forget(self) -> None:
        self.router.forget()
        self._latest = self._chat = self._asked = None
        self._served = frozenset()

    def watch_claims(self, captions: Captions, has_failed: bool) -> ClaimWatch:
        asked = (self.verdict(captions) or self._chat) if captions.text else self._asked
        request = asked.request if asked else None
        return ClaimWatch(self._context, request, not captions.text, has_failed)

    def gate(self, call: ToolCall, turn: Turn) -> bool:
        """With no language model to judge, the words themselves must be a clear no."""
        is_repeat = call.name in self._served and self._turns_since_served <= 1
        if is_repeat or call.name not in self.router.models_tools:
            return False
        if not self._context.settings.tool_gate:
            return True
        if judge := tool_gate(self._context.settings, None):
            return judge(call, turn)
        was_asked = self._context.toolbox.host.last_words().endswith("?")
        is_idle_talk = is_backchannel(turn.words) and not was_asked
        return not (turn.words and (is_idle_talk or is_stop(turn.words)))
