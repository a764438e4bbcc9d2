"""Makes a call, so that whatever happens there is a result, and no secret is in it."""

import json
from dataclasses import replace

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.config.system import log
from sonia_tui.tools.blotting.secrets import blotted, without_secrets
from sonia_tui.tools.calling.checks import Checks
from sonia_tui.tools.calling.citing import collected_sources
from sonia_tui.tools.contract import Deed, Gate, ToolCall, ToolResult, Turn
from sonia_tui.tools.defining import failed
from sonia_tui.tools.events import Emit, Notice
from sonia_tui.tools.provider.registry import Providers


class Caller:
    def __init__(self, providers: Providers, checks: Checks, emit: Emit) -> None:
        self._providers, self._context, self._checks = providers, providers.context, checks
        self._emit = emit

    def call(self, call: ToolCall, turn: Turn, gate: Gate | None) -> ToolResult:
        ended = self._context.host.began(call, turn)
        with collected_sources() as sources:
            result = self._attempt(call, turn, gate)
        if result.final and not result.ok and not turn.halted:
            turn.halted = True
            result = replace(result, spoken=" ".join([*turn.account, result.spoken]))
        owner, settings = self._providers.owner_of(call), self._context.settings
        clean = without_secrets if owner and owner.returns_own_words else blotted
        text, spoken = clean(result.text, settings), clean(result.spoken, settings)
        # The reply to a failure, or to the turn after a cancelled one, does not rest on them.
        cited = tuple(sources) if result.ok and not turn.cancellation.cancelled else ()
        result = replace(result, text=text, spoken=spoken, sources=cited)
        if result.ok:
            turn.deeds.append(self.deed(call, result.text))
        for source in result.sources:
            self._context.topic.cite(source)
            self._emit(source)
        ended(result)
        return result

    def deed(self, call: ToolCall, result: str) -> Deed:
        tool = self._providers.tool(call.name)
        text = f"{json.dumps(dict(call.arguments), ensure_ascii=False)} {result}"
        return Deed(call.name, text, changes=not tool or tool.risk == "write")

    def foretell(self, call: ToolCall, language: Language) -> str:
        """The likely answer, if that can be told without making the call."""
        tool = self._providers.tool(call.name)
        return tool.foretell(call.arguments, language) if tool and tool.foretell else ""

    def _attempt(self, call: ToolCall, turn: Turn, gate: Gate | None) -> ToolResult:
        try:
            return self._checks.attempt(call, turn, gate)
        except SoniaError as error:
            return failed(str(error), final=True)
        except Exception as error:  # a tool's fault must not end the conversation
            spoken = tr_in(turn.language, "toolbox.broken")
            text = tr("toolbox.crashed", name=call.name, cause=type(error).__name__)
            self._context.emit(Notice("warning", log.unexpected("a tool", error, text)))
            return ToolResult(False, f"{spoken} ({type(error).__name__}: {error})", spoken)
