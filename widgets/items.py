"""How each thing in the conversation looks."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from textual.content import Content

from sonia_tui.config.strings import tr
from sonia_tui.engines.events import (
    AgentAnswer,
    Assistant,
    Line,
    Notice,
    Outside,
    Partial,
    Timeline,
    ToolUsed,
    User,
)
from sonia_tui.widgets.agent import call_row, diff_row
from sonia_tui.widgets.figures import decimal
from sonia_tui.widgets.rows import button, fit, hang, phrase, prose, wrap
from sonia_tui.widgets.sources import source_rows

_NOTICE_MARKS = {"info": ("i", "$muted"), "warning": ("!", "$warning"), "error": ("×", "$error")}
_NAMES_FROM = 48  # columns; below that a mark stands for the speaker
_MARKDOWN_CHARACTERS = 20_000  # laying out more would hold up the screen


@dataclass(frozen=True)
class Step:
    event: Timeline
    seconds: float


Item = Line | Partial | Notice | Step | Outside | AgentAnswer


def text_of(line: Line) -> str:
    """What is searched and copied."""
    if isinstance(line, ToolUsed):
        return f"{line.name} {json.dumps(dict(line.arguments), ensure_ascii=False)}\n{line.result}"
    return line.text


def visitor_words(visitor: Outside) -> str:
    return tr(f"outside.did_{visitor.action}", source=visitor.source)


def item_rows(
    item: Item, width: int, unfolded: bool, retry_key: str, source_key: str
) -> list[Content]:
    lead = _lead(item, named=width >= _NAMES_FROM)
    width -= lead.cell_length
    match item:
        case User():
            rows = wrap(prose(item.text, "bold"), width)
        case Assistant():
            rows = [*_reply(item, width), *source_rows(item, width, source_key)]
        case Partial():
            rows = _reply(item, width)
        case ToolUsed():
            rows = _tool(item, width, unfolded)
        case Notice():
            rows = wrap(prose(item.text, _NOTICE_MARKS[item.level][1]), width)
            if item.can_retry:
                label = Content.assemble((retry_key, "bold $accent"), " ", tr("keys.retry"))
                rows.append(button(label, "retry"))
        case AgentAnswer():
            rows = _agent_answer(item, width)
        case Outside():
            rows = wrap(prose(visitor_words(item), "italic $muted"), width)
        case Step(event, seconds):
            stamp = (f"{decimal(seconds, 3)} s ", "$secondary")
            name = (tr(f"tui.step_{event.step}") + " ", "italic $muted")
            rows = wrap(Content.assemble(stamp, name, prose(event.detail, "$muted")), width)
    return hang(lead, rows)


def _lead(item: Item, named: bool) -> Content:
    match item:
        case User():
            text, style = tr("tui.you") if named else "›", "bold $secondary"
        case Assistant() | Partial():
            text, style = "Sonia" if named else "◆", "bold $primary"
        case Notice():
            text, style = _NOTICE_MARKS[item.level]
        case ToolUsed():
            text, style = ("✓", "$success") if item.ok else ("×", "$error")
        case AgentAnswer():
            text, style = tr("tui.agent") if named else "◊", "bold $accent"
        case Outside():
            text, style = "»", "$accent"
        case Step():
            text, style = "│", "$muted"
    return Content.styled(f"{text:>5}  " if named else f"{text} ", style)


def _reply(reply: Assistant | Partial, width: int) -> list[Content]:
    from sonia_tui.widgets.markdown import markdown_rows  # not needed for the first screen

    rows = markdown_rows(reply.text, width)
    if isinstance(reply, Partial):
        mark = Content.styled("…", "$primary")
    elif reply.interrupted:
        mark = Content.styled(f"— {tr('tui.interrupted')}", "italic $warning")
    else:
        return rows
    if rows[-1].cell_length + mark.cell_length < width:
        return [*rows[:-1], rows[-1] + " " + mark]
    return [*rows, mark]


def _agent_answer(answer: AgentAnswer, width: int) -> list[Content]:
    from sonia_tui.widgets.markdown import markdown_rows

    rows = []
    for call in answer.calls:
        rows.append(fit(call_row(call), width))
        rows += [row for line in call.diff.splitlines() for row in diff_row(line).fold(width)]
    if len(answer.text) > _MARKDOWN_CHARACTERS:
        return rows + [row for line in answer.text.split("\n") for row in prose(line).fold(width)]
    return rows + (markdown_rows(answer.text, width) if answer.text else [])


def _tool(tool: ToolUsed, width: int, unfolded: bool) -> list[Content]:
    title = Content.styled("▼ " if unfolded else "► ", "$muted") + phrase(tool.name, "$accent")
    if not unfolded:
        # Its result is left to her reply, which would repeat it.
        summary = phrase(f"  {_gist(tool.arguments)[:width]}", "$muted")
        return [button(fit(title + summary, width), "fold", tool.checkpoint)]
    arguments = json.dumps(dict(tool.arguments), ensure_ascii=False)
    inside = wrap(prose(arguments, "$secondary"), width - 2) + wrap(prose(tool.result), width - 2)
    bar = Content.styled("│ ", "$faint")
    return [button(fit(title, width), "fold", tool.checkpoint), *(bar + row for row in inside)]


def _gist(arguments: Mapping[str, object]) -> str:
    if len(arguments) == 1 and isinstance(only := next(iter(arguments.values())), str):
        return only
    return ", ".join(
        f"{name} {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    )
