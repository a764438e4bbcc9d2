"""Serves the requests that the stage understands, beside a model that only talks."""

import json
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.engines.background import in_background
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.events import Notice, Timeline, User
from sonia_tui.engines.llm.contract import LanguageModel
from sonia_tui.engines.llm.filling import Filler
from sonia_tui.engines.serving.one_tool import filled, has_commands
from sonia_tui.tools.calling.account import closing_words
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Announcement, Request, ToolCall, ToolResult, Turn, new_call_id
from sonia_tui.tools.defining import brief

LANGUAGE = "en"
_SURE = 0.6
_READ_OUT = 400  # characters of a result that has no words of its own
_EARLIER_TURNS = 3
_LOST_AUDIO = re.compile(r"\s*\[[^\]]*\]")  # a caption's mark for it


@dataclass(frozen=True)
class Weighed:
    words: str
    request: Request
    is_errand: bool  # else it is for the engine's own model


@dataclass(eq=False)
class _Errand:
    request: Request
    turn: Turn
    results: list[ToolResult]


class Errands:
    """Used on the engine's thread. `say` is given each outcome, in fixed words."""

    def __init__(self, context: EngineContext, say: Callable[[str, Language], None]) -> None:
        self.models_tools: frozenset[str] = frozenset()  # the engine's model calls these itself
        self._context, self._say = context, say
        self._current: _Errand | None = None
        self._unfinished: list[_Errand] = []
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
        """As `Toolbox.answer`. Words that are no answer end the errand that asked."""
        toolbox = self._context.toolbox
        was_asked = toolbox.approvals.is_waiting
        is_used = toolbox.answer(self._without_name(words), began, LANGUAGE)
        if was_asked and not is_used:
            self.stop()
        return is_used

    def weigh(self, words: str, done: Callable[[Weighed], None], before: str = "") -> None:
        """Has no effects. `before` is unanswered speech that is not yet a line."""
        context, plain = self._context, self._without_name(_LOST_AUDIO.sub("", words))
        if not before and (entries := context.conversation.recent):
            is_unanswered = entries[-1].message["role"] == "user" and not entries[-1].aside
            before = entries[-1].message["content"] if is_unanswered else ""

        def work() -> None:
            request = context.toolbox.understand_patiently(plain, LANGUAGE, before)
            context.post(partial(done, Weighed(words, request, self._is_errand(request))))

        in_background("request", context.post, work)

    def take(self, weighed: Weighed, line: str = "") -> User:
        """Make the words a turn, and start on it if it is an errand. The caller emits its line."""
        context, request = self._context, weighed.request
        recent = context.conversation.recent[-50:]
        earlier = [e.message["content"] for e in recent if e.message["role"] == "user"]
        turn = Turn(request.words, request.language, tuple(earlier[-_EARLIER_TURNS:]))
        turn.model_has_tools, turn.model_fills = False, True
        turn.is_guess = bool(_LOST_AUDIO.search(weighed.words))
        self.stop()
        if weighed.is_errand:
            self._current = errand = _Errand(request, turn, [])
            self._unfinished.append(errand)
            # Through the queue, so that the user's line comes before the errand's first event.
            context.post(lambda: in_background("errand", context.post, partial(self._run, errand)))
        else:
            request = replace(request, calls=(), waiting=(), missing="", reply="")
        context.toolbox.commit(request, turn)
        return context.conversation.add_user(line or weighed.words, request.language)

    def stop(self) -> None:
        """An action that has begun runs on, and its result is announced."""
        errand, self._current = self._current, None
        if errand:
            errand.turn.cancellation.cancel()

    def forget(self) -> None:
        self.stop()
        self._unfinished.clear()

    def close(self) -> None:
        self._closing.cancel()
        if self._model:
            self._model.close()

    def _without_name(self, words: str) -> str:
        return self._context.conversation._request_in(words, LANGUAGE)

    def _is_errand(self, request: Request) -> bool:
        if request.calls or request.waiting:
            return True
        if request.tool or request.skill:
            return (
                request.tool.spec.name if request.tool else "read_skill"
            ) not in self.models_tools
        is_doubtful = request.is_open and request.sureness < _SURE
        return bool(request.reply) and not (is_doubtful and self.models_tools)

    def _run(self, errand: _Errand) -> None:
        try:
            words = self._serve(errand)
        except SoniaError as error:
            self._context.emit(Notice("error", str(error)))
            words = tr_in(errand.turn.language, "aide.no_model")
        self._context.post(partial(self._finish, errand, words))

    def _serve(self, errand: _Errand) -> str:
        request, turn = errand.request, errand.turn
        if request.calls:
            outcome = self._call_all(errand, request.calls)
        elif request.tool or request.skill:
            return self._fill_in(errand)
        else:
            return request.reply
        rest = tr_in(turn.language, "aide.rest") if request.rest else ""
        return outcome if turn.halted else " ".join(filter(None, (outcome, request.reply, rest)))

    def _fill_in(self, errand: _Errand) -> str:
        """The cascade's language model writes the arguments of the tool that the stage chose."""
        request, turn = errand.request, errand.turn
        tool, instructions = request.tool, ""
        if not self._context.settings.llm_tools:
            return tr_in(turn.language, "toolbox.cannot")
        if not tool:
            self._call_all(errand, [ToolCall("read_skill", {"name": request.skill})])
            read = errand.results[-1]
            tool, instructions = self._context.toolbox.providers.tool("run_command"), read.text
            if not (tool and read.ok and has_commands(instructions)):
                return tr_in(turn.language, "toolbox.cannot")
        model = self._filler()
        turn.model_is_small = model.is_small
        turn.is_guess |= request.sureness < _SURE
        if call := filled(model, tool, request.words, turn, instructions):
            return self._call_all(errand, [call])
        return tr_in(turn.language, "mcp.ask", argument=turn.asked_for)

    def _filler(self) -> Filler:
        """Opened at the first need: beside a speech model, memory is short."""
        from sonia_tui.engines.llm.opening import open_language_model

        with self._opening:
            if not self._model:
                settings = replace(self._context.settings, model="", llm_via_pi=False)
                self._model = open_language_model(settings, self._context.emit, self._closing)
        assert isinstance(self._model, Filler)
        return self._model

    def _call_all(self, errand: _Errand, calls: Sequence[ToolCall]) -> str:
        context, results = self._context, []
        for call in calls:
            arguments = json.dumps(call.arguments, ensure_ascii=False)
            context.emit(Timeline("call_parsed", f"{call.name} {arguments}"))
            results.append(context.toolbox.call(call, errand.turn))
            context.post(partial(self._record, errand, call, results[-1]))
        errand.results += results
        return closing_words(results, errand.turn) or brief(results[-1].text, _READ_OUT)

    def _record(self, errand: _Errand, call: ToolCall, result: ToolResult) -> None:
        if errand in self._unfinished:
            self._context.emit(self._context.conversation.add_tool(call, result))

    def _finish(self, errand: _Errand, words: str) -> None:
        if errand not in self._unfinished:
            return
        self._unfinished.remove(errand)
        language = errand.turn.language
        if errand is self._current:
            self._current = None
            self._say(words, language)
        elif errand.results:
            late = closing_words(errand.results, errand.turn)
            text = late or tr_in(language, "cascade.action_ended")
            self._context.toolbox.announce(Announcement(new_call_id(), "report", text, language))
