"""Ends a model's reply where it turns into health advice, and says where to turn in its place."""

from collections.abc import Iterable, Iterator, Sequence

from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.llm.contract import ReplyPart, Retract, Text
from sonia_tui.engines.serving.truth import deeds_in
from sonia_tui.tools.contract import Turn
from sonia_tui.tools.toolbox import Toolbox
from sonia_tui.tools.understanding.health.guard import AdviceGuard
from sonia_tui.tools.understanding.health.topics import referral


def without_advice(
    parts: Iterable[ReplyPart], turn: Turn, entries: Sequence[Entry], toolbox: Toolbox
) -> Iterator[ReplyPart]:
    now, earlier = deeds_in(entries, toolbox)
    guard = AdviceGuard(turn.words, [*earlier, *now])
    for part in parts:
        if isinstance(part, Retract):
            guard = AdviceGuard(turn.words, [*earlier, *now])
        yield Text(guard.push(part.delta)) if isinstance(part, Text) else part
        if guard.caught:
            break
    if rest := guard.flush():
        yield Text(rest)
    if guard.caught:
        yield from (Retract(), Text(referral(guard.caught, turn.language)))
