"""The checks that a call passes, in order, before it runs."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from sonia_tui.config.strings import tr_in
from sonia_tui.tools.calling.account import halt
from sonia_tui.tools.calling.approval.desk import ApprovalDesk
from sonia_tui.tools.calling.approval.log import ApprovalLog
from sonia_tui.tools.contract import Action, Gate, Tool, ToolCall, ToolResult, ToolSpec, Trait, Turn
from sonia_tui.tools.defining import brief, doing, failed
from sonia_tui.tools.events import Timeline
from sonia_tui.tools.provider.history import Change
from sonia_tui.tools.provider.registry import Providers

_NAMES_CHARACTERS = 400


class Checks:
    def __init__(
        self, providers: Providers, desk: ApprovalDesk, log: ApprovalLog,
        specs: Callable[[], Sequence[ToolSpec]],
    ) -> None:  # fmt: skip
        self._providers, self._context = providers, providers.context
        self._desk, self._log, self._specs = desk, log, specs
        self._lock = threading.Lock()

    def attempt(self, call: ToolCall, turn: Turn, gate: Gate | None) -> ToolResult:
        from sonia_tui.tools.calling.validation import checked

        language, tools = turn.language, self._providers.tools()
        if self._stopped(call, turn):
            return halt(turn, call, "dropped")
        provider, tool = tools.get(call.name, (None, None))
        if not tool or (Trait.USERS_OWN in tool.traits and not call.is_instant):
            names = brief(", ".join(spec.name for spec in self._specs()), _NAMES_CHARACTERS)
            text = tr_in(language, "toolbox.unknown", name=call.name[:80], names=names)
            return ToolResult(False, text, tr_in(language, "toolbox.cannot"))
        if Trait.SETTING in tool.traits and not self._context.host.is_the_users_turn():
            return failed(tr_in(language, "outside.no_settings"), final=True)
        could_obey_the_web = tool.risk == "write" and not call.is_instant
        if could_obey_the_web and turn.saw_fetched_text:
            words = tr_in(language, "toolbox.after_fetch", action=doing(call, language))
            return failed(words, final=True)
        arguments, problem = checked(call.arguments, tool.spec)
        if call.malformed is not None:
            problem = tr_in(language, "toolbox.not_json", text=call.malformed[:200])
        if problem:
            text = tr_in(language, "toolbox.invalid", name=call.name, problem=problem)
            return ToolResult(False, text, tr_in(language, "toolbox.misunderstood"))
        if gate and Trait.UNGATED not in tool.traits and not gate(call, turn):
            text = tr_in(language, "toolbox.not_asked")
            return ToolResult(False, text, tr_in(language, "toolbox.nothing_started"))
        if self._stopped(call, turn):
            return halt(turn, call, "dropped")
        if Trait.ASIDE not in tool.traits:
            self._context.topic.turn_to(provider)
        action = tool.prepare(arguments, turn)
        if isinstance(action, ToolResult):
            turn.saw_tool_output = True  # a refusal can quote what a server said
            return action
        may_be_misled = could_obey_the_web and self._fetched_lately(tools)
        if may_be_misled or (action.writes and turn.is_guess):
            action = replace(action, confirm=action.confirm or doing(call, language))
        turn.saw_fetched_text |= tool.risk == "fetch"
        used = arguments if action.arguments is None else action.arguments
        return self._perform(replace(call, arguments=used), action, turn)

    def _fetched_lately(self, tools: Mapping[str, tuple[object, Tool]]) -> bool:
        recent = self._context.host.recent_tools()
        return any(name in tools and tools[name][1].risk == "fetch" for name in recent)

    def _perform(self, call: ToolCall, action: Action, turn: Turn) -> ToolResult:
        if action.writes and not self._is_first_time(call, turn):
            return failed(tr_in(turn.language, "toolbox.repeated"))
        if action.confirm is None:
            return self._run(call, action, turn)
        id, outcome = self._desk.ask(
            call.name, call.arguments, action.confirm, turn, action.needs_word
        )
        if outcome != "approved":
            return halt(turn, call, outcome, action.confirm)
        ok = False
        try:
            result = self._run(call, action, turn)
            ok = result.ok
            return result
        finally:
            self._log.write(id, "succeeded" if ok else "failed")

    def _run(self, call: ToolCall, action: Action, turn: Turn) -> ToolResult:
        if self._stopped(call, turn):
            return halt(turn, call, "dropped", action.confirm)
        self._context.emit(Timeline("tool_started", call.name))
        try:
            result = action.run()
            if action.writes and result.ok and not self._providers.has_trait(call, Trait.GOES_BACK):
                self._context.history.record(turn, Change(call, result.undo))
            if action.writes and (result.ok or not result.final):
                is_over = result.ok and not result.final  # a command may still be running
                turn.account.append((is_over and action.done) or result.spoken)
            elif call.is_instant and result.ok:  # asked for, where a model's look is only a step
                turn.account.append(result.spoken)
            return result
        finally:
            turn.saw_tool_output = True
            self._context.emit(Timeline("tool_ended", call.name))

    def _is_first_time(self, call: ToolCall, turn: Turn) -> bool:
        """Counts the attempt, since a write that seemed to fail may have happened."""
        write = json.dumps([call.name, dict(call.arguments)], sort_keys=True)
        with self._lock:
            is_new = write not in turn.writes_done
            turn.writes_done.add(write)
        return is_new

    def _stopped(self, call: ToolCall, turn: Turn) -> bool:
        is_cut = turn.cancellation.cancelled or self._context.closing.cancelled
        is_a_look = call.is_instant and self._providers.has_trait(call, Trait.ONLY_LOOKS)
        is_halted = turn.halted and not is_a_look
        return is_halted or (is_cut and not self._providers.has_trait(call, Trait.UNINTERRUPTED))
