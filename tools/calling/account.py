"""What is said when a turn's calls end early: all that happened, and all that did not."""

from collections.abc import Sequence

from sonia_tui.config.strings import tr_in
from sonia_tui.tools.calling.approval.rules import Outcome
from sonia_tui.tools.contract import ToolCall, ToolResult, Turn
from sonia_tui.tools.defining import doing, failed


def halt(turn: Turn, call: ToolCall, outcome: Outcome, action: str | None = None) -> ToolResult:
    """End the turn's calls at this one. `action` is the phrase that it was asked about in."""
    language, is_first = turn.language, not turn.halted
    turn.halted = True
    action = action or doing(call, language)
    if not is_first:
        return failed(tr_in(language, "approval.skipped", action=action), final=True)
    if outcome != "dropped" and not turn.account:  # "it" is what she has just asked about
        return failed(tr_in(language, f"approval.{outcome}"), final=True)
    words = tr_in(language, f"approval.named_{outcome}", action=action)
    return ToolResult(False, words, " ".join([*turn.account, words]), final=True)


def closing_words(results: Sequence[ToolResult], turn: Turn | None) -> str:
    """For the results of one message. The one that halted the turn tells of those before it."""
    refusals = (at for at, result in enumerate(results) if result.final and not result.ok)
    start = next(refusals, 0) if turn and turn.halted else 0
    told = [result.spoken for result in results[start:] if result.spoken]
    # A quote with no full stop would seem to go on into the next answer.
    return " ".join([f"{each}." if each[-1].isalnum() else each for each in told[:-1]] + told[-1:])
