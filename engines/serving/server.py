"""Serves one turn's request, for any engine: makes its calls, and words their outcome."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from sonia_tui.config.strings import tr_in
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.events import Timeline
from sonia_tui.engines.llm.filling import Filler
from sonia_tui.engines.serving.one_tool import filled, has_commands
from sonia_tui.engines.speaking.announcer import report
from sonia_tui.tools.calling.account import closing_words
from sonia_tui.tools.contract import Announcement, Gate, Request, ToolCall, ToolResult, Turn
from sonia_tui.tools.defining import brief
from sonia_tui.tools.shell.made_up import is_beside_the_point, is_made_up
from sonia_tui.tools.shell.provider import RUN_COMMAND
from sonia_tui.tools.skills.provider import READ_SKILL

SURE = 0.6  # a request that is less so is a guess
_READ_OUT = 400  # characters of a result that has no words of its own


class RequestServer:
    """Its calls block, so it has a thread of its own. `keep` and `tell_late` are the engine's."""

    def __init__(self, context: EngineContext, turn: Turn) -> None:
        self.context, self.turn = context, turn
        self.results: list[ToolResult] = []
        self.is_forgotten = False  # its turn was rewound, so even a late result must not be kept

    def carry_out(self, calls: Sequence[ToolCall], then: str = "") -> str:
        """What to say: the outcome, and `then` unless the calls ended early."""
        outcome = self.outcome_of(self.call_all(calls))
        return f"{outcome} {'' if self.turn.halted else then}".strip()

    def fill_in(self, request: Request, open_model: Callable[[], Filler]) -> Request | None:
        """Has a model write the call of the request's tool, or the command that its skill gives.

        Returns a request with that call, or whose reply asks for a value. None if the skill has
        only words to follow.
        """
        turn, tool, instructions = self.turn, request.tool, ""
        if not tool:
            [read] = self.call_all([ToolCall(READ_SKILL, {"name": request.skill})])
            tool, instructions = self.context.toolbox.providers.tool(RUN_COMMAND), read.text
            if not (tool and read.ok and has_commands(instructions)):
                return None
        model = open_model()
        turn.words = request.words  # with any earlier turn that these words complete
        turn.model_is_small = model.is_small
        turn.is_guess |= request.sureness < SURE
        call = filled(model, tool, request.words, turn, instructions)
        if tool.spec.name == RUN_COMMAND and not instructions:
            command = str(call.arguments["command"]) if call else ""
            is_astray = model.is_small and is_beside_the_point(command, request.words)
            if not command or is_astray or is_made_up(command, request.words):
                reply = tr_in(turn.language, "shell.no_command")
                return replace(request, calls=[], reply=reply, rest="")
        question = "" if call else tr_in(turn.language, "mcp.ask", argument=turn.asked_for)
        return replace(request, calls=[call] if call else [], reply=question, rest="")

    def outcome_of(self, results: Sequence[ToolResult]) -> str:
        return closing_words(results, self.turn) or brief(results[-1].text, _READ_OUT)

    def call_all(self, calls: Sequence[ToolCall], gate: Gate | None = None) -> list[ToolResult]:
        """Those that a refusal or an interruption keeps from running get a result that says so."""
        return [self.call(call, gate) for call in calls]

    def call(self, call: ToolCall, gate: Gate | None) -> ToolResult:
        arguments = json.dumps(call.arguments, ensure_ascii=False)
        self.context.emit(Timeline("call_parsed", f"{call.name} {arguments}"))
        self.results.append(result := self.context.toolbox.call(call, self.turn, gate))
        self.context.post(partial(self.keep, call, result))
        return result

    def keep(self, call: ToolCall, result: ToolResult) -> None:
        if not self.is_forgotten:
            self.context.emit(self.context.conversation.add_tool(call, result))

    def tell_late(self, results: Sequence[ToolResult]) -> None:
        if results and not self.is_forgotten:
            words = closing_words(results, self.turn)
            self.context.toolbox.announce(late_report(words, self.turn))


def late_report(words: str, turn: Turn) -> Announcement:
    """For actions that ended, or were given up, after the conversation had moved on."""
    return report(words or tr_in(turn.language, "cascade.action_ended"), turn.language)
