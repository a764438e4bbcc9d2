"""Beside a model that only talks: serves the words that are a request, and leaves it the rest."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.engines.background import in_background
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import new_turn, unanswered_words
from sonia_tui.engines.events import Notice, User
from sonia_tui.engines.llm.contract import LanguageModel
from sonia_tui.engines.llm.filling import Filler
from sonia_tui.engines.serving.server import SURE, RequestServer
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Request
from sonia_tui.tools.skills.provider import READ_SKILL

LANGUAGE = "en"
_LOST_AUDIO = re.compile(r"\s*\[[^\]]*\]")  # a caption's mark for it


@dataclass(frozen=True)
class Weighed:
    words: str
    request: Request
    is_request: bool  # else it is for the engine's own model


class RequestRouter:
    """Used on the engine's thread. `say` is given each outcome, in fixed words."""

    def __init__(self, context: EngineContext, say: Callable[[str, Language], None]) -> None:
        self.models_tools: frozenset[str] = frozenset()  # the engine's model calls these itself
        self._context, self._say = context, say
        self._current: RequestServer | None = None
        self._unfinished: list[RequestServer] = []
        self._closing = Cancellation()
        self._opening = threading.Lock()
        self._model: LanguageModel | None = None

    @property
    def is_busy(self) -> bool:
        return self._current is not None

    @property
    def working(self) -> bool:
        return self.is_busy and not self._context.toolbox.approvals.is_waiting

    def answer(self, words: str, began: float | None) -> bool:
        """As `Toolbox.answer`. Words that are no answer end the request that asked."""
        toolbox = self._context.toolbox
        was_asked = toolbox.approvals.is_waiting
        is_used = toolbox.answer(self._without_name(words), began, LANGUAGE)
        if was_asked and not is_used:
            self.stop()
        return is_used

    def weigh(self, words: str, done: Callable[[Weighed], None], before: str = "") -> None:
        """Has no effects. `before` is unanswered speech that is not yet a line."""
        context, plain = self._context, self._without_name(_LOST_AUDIO.sub("", words))
        before = before or unanswered_words(context.conversation.recent)

        def work() -> None:
            request = context.toolbox.understand_patiently(plain, LANGUAGE, before)
            context.post(partial(done, Weighed(words, request, self._is_request(request))))

        in_background("request", context.post, work)

    def for_a_deaf_model(self, weighed: Weighed) -> Weighed:
        """Typed words, which the engine's model cannot be given, are served or declined."""
        request = weighed.request
        if not (weighed.is_request or request.tool or request.skill or request.reply):
            request = replace(request, reply=tr_in(request.language, "aide.speech_only"))
        return Weighed(weighed.words, request, is_request=True)

    def take(self, weighed: Weighed, line: str = "") -> User:
        """Make the words a turn, and start on it if it is a request. The caller emits its line."""
        context, request = self._context, weighed.request
        turn = new_turn(request.words, request.language, context.conversation.recent)
        turn.model_has_tools, turn.model_fills = False, True
        turn.is_guess = bool(_LOST_AUDIO.search(weighed.words))
        self.stop()
        if weighed.is_request:
            self._current = server = RequestServer(context, turn)
            self._unfinished.append(server)
            # Through the queue, so that the user's line comes before the first call's events.
            serve = partial(self._run, server, request)
            context.post(partial(in_background, "serving", context.post, serve))
        else:
            request = replace(request, calls=(), waiting=(), missing="", reply="")
        context.toolbox.commit(request, turn)
        return context.conversation.add_user(line or weighed.words, request.language)

    def stop(self) -> None:
        """An action that has begun runs on, and its result is announced."""
        server, self._current = self._current, None
        if server:
            server.turn.cancellation.cancel()

    def forget(self) -> None:
        self.stop()
        for server in self._unfinished:
            server.is_forgotten = True

    def close(self) -> None:
        self._closing.cancel()
        if self._model:
            self._model.close()

    def _without_name(self, words: str) -> str:
        return self._context.conversation.request_in(words, LANGUAGE)

    def _is_request(self, request: Request) -> bool:
        if request.calls or request.waiting:
            return True
        if request.tool or request.skill:
            name = request.tool.spec.name if request.tool else READ_SKILL
            return name not in self.models_tools
        is_doubtful = request.is_open and request.sureness < SURE
        return bool(request.reply) and not (is_doubtful and self.models_tools)

    def _run(self, server: RequestServer, request: Request) -> None:
        try:
            words = self._serve(server, request)
        except SoniaError as error:
            self._context.emit(Notice("error", str(error)))
            words = tr_in(request.language, "aide.no_model")
        self._context.post(partial(self._finish, server, words))

    def _serve(self, server: RequestServer, request: Request) -> str:
        if not request.calls and (request.tool or request.skill):
            whole = self._context.settings.llm_tools and server.fill_in(request, self._filler)
            if not whole:
                return tr_in(request.language, "toolbox.cannot")
            request = whole
        if not request.calls:
            return request.reply
        rest = tr_in(request.language, "aide.rest") if request.rest else ""
        return server.carry_out(request.calls, f"{request.reply} {rest}".strip())

    def _filler(self) -> Filler:
        """The cascade's, opened at the first need: beside a speech model, memory is short."""
        from sonia_tui.engines.llm.opening import open_language_model

        with self._opening:
            if not self._model:
                settings = replace(self._context.settings, model="", llm_via_pi=False)
                self._model = open_language_model(settings, self._context.emit, self._closing)
        assert isinstance(self._model, Filler)
        return self._model

    def _finish(self, server: RequestServer, words: str) -> None:
        self._unfinished.remove(server)
        if server is self._current:
            self._current = None
            self._say(words, server.turn.language)
        else:
            server.tell_late(server.results)
