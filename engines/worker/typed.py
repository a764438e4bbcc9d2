"""What is typed: words for the engine, or `/run`, `/watch`, `/agent` and piped text."""

import unicodedata

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.limits import TIMER_SECONDS
from sonia_tui.config.strings import tr
from sonia_tui.engines.background import Post, in_background
from sonia_tui.engines.commands import AskAgent, Run, Watch
from sonia_tui.engines.contract import Engine, EngineContext
from sonia_tui.engines.conversation import new_turn
from sonia_tui.engines.hearing.expectations import last_language, typed_language
from sonia_tui.tools.agents.provider import ASK_AGENT, CHECK_AGENT
from sonia_tui.tools.contract import Request, ToolCall
from sonia_tui.tools.shell.provider import RUN_COMMAND
from sonia_tui.tools.shell.watches.provider import SHORTEST_SECONDS, START_WATCH


def say(text: str, engine: Engine) -> None:
    """Raises SoniaError."""
    if not engine.takes_typing:
        raise SoniaError(tr("engine.no_typing", name=engine.context.settings.engine))
    engine.say(unicodedata.normalize("NFC", text))  # a Mac pastes "è" as "e" and an accent


class TypedCalls:
    """Used on the worker's thread. `Actions` records and reports each call."""

    def __init__(self, post: Post) -> None:
        self.running = 0
        self._post = post

    def start(
        self, command: Run | Watch | AskAgent, context: EngineContext, engine: Engine | None
    ) -> None:
        """Raises SoniaError."""
        call, toolbox = _call_for(command), context.toolbox
        if not toolbox.providers.tool(call.name):
            raise SoniaError(tr("shell.off"))
        if isinstance(command, Watch) and not SHORTEST_SECONDS <= command.every <= TIMER_SECONDS:
            raise SoniaError(tr("watches.bad_interval", least=SHORTEST_SECONDS, most=TIMER_SECONDS))
        if isinstance(command, AskAgent):
            kind, words = "agent", f"/agent {command.words}".strip()
        else:
            kind, words = "command", f"/{type(command).__name__.lower()} {command.command}"
        request = Request(kind, last_language(context), words, 1.0, is_exact=True)
        self._begin(request, call, context, engine)

    def ask_about(self, piped: str, question: str, engine: Engine) -> None:
        context = engine.context
        call = context.toolbox.knowledge.call_about(piped, question)
        request = Request("fact", typed_language(context, question), question, 1.0, is_exact=True)
        self._begin(request, call, context, engine)

    def _begin(
        self, request: Request, call: ToolCall, context: EngineContext, engine: Engine | None
    ) -> None:
        toolbox, words = context.toolbox, request.words
        turn = new_turn(words, request.language)
        turn.is_typed_command = True
        toolbox.approvals.drop()
        if engine:
            engine.stop()
        toolbox.commit(request, turn)
        context.emit(context.conversation.add_user(words, turn.language))

        def run() -> None:
            try:
                toolbox.call(call, turn)
            finally:
                self._post(self._ended)

        self.running += 1
        in_background("typed", self._post, run)

    def _ended(self) -> None:
        self.running -= 1


def _call_for(command: Run | Watch | AskAgent) -> ToolCall:
    if isinstance(command, AskAgent) and command.words:
        return ToolCall(ASK_AGENT, {"words": command.words}, is_instant=True)
    if isinstance(command, AskAgent):
        return ToolCall(CHECK_AGENT, {}, is_instant=True)
    if isinstance(command, Run):
        return ToolCall(RUN_COMMAND, {"command": command.command}, is_instant=True)
    match = {"match": command.match} if command.match else {}
    arguments = {"command": command.command, "every": command.every, **match}
    return ToolCall(START_WATCH, arguments, is_instant=True)
