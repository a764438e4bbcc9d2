"""What stays in the terminal after the app: the end of the conversation, and the figures."""

from sonia_tui.app.session.export import shareable
from sonia_tui.app.tui.main_screen import MainScreen
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Assistant, Line, ToolUsed, User
from sonia_tui.widgets.figures import counts, pace

LINES = 12


def last_snapshot(screen: MainScreen, settings: Settings) -> str:
    lines = screen.conversation.lines
    rows = [tr("tui.earlier_lines", count=len(lines) - LINES)] if len(lines) > LINES else []
    rows += map(_plain, lines[-LINES:])
    if screen.status.state.activity == "failed" and screen.last_error:
        rows.append(screen.last_error)
    figures = [tr("tui.reply", ms=latency.total_ms) for latency in screen.replies.recent][-1:]
    if metrics := screen.status.metrics:
        figures += pace(metrics) + counts(metrics)
    if figures:
        rows.append(" · ".join(figures))
    return shareable("".join(f"{row}\n" for row in rows), settings)


def _plain(line: Line) -> str:
    match line:
        case User():
            return f"{tr('tui.you')}: {line.text}"
        case Assistant():
            said = f"Sonia: {line.text}" + (f" ({tr('tui.interrupted')})" * line.interrupted)
            return "\n".join([said, *(f"  └ {source.caption}" for source in line.sources)])
        case ToolUsed():
            return f"  {'✓' if line.ok else '×'} {line.name}"
