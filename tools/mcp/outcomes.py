"""What the user hears about a call, in fixed words that the model cannot improve on."""

from sonia_tui.config.strings import Language, tr_in
from sonia_tui.tools.builtin.defining import both_ends, failed
from sonia_tui.tools.contract import ToolResult
from sonia_tui.tools.mcp.replies import Reply


def refusal(words: str) -> ToolResult:
    """A question or a refusal that ends the turn with nothing changed."""
    return ToolResult(False, f"Nothing was changed. {words}", words, final=True)


def read_result(reply: Reply, server: str, language: Language) -> ToolResult:
    if reply.outcome in ("done", "failed"):
        return ToolResult(reply.ok, both_ends(reply.text, language))
    return failed(tr_in(language, "mcp.no_answer", server=server), final=True)


def write_result(reply: Reply, done: str, server: str, language: Language) -> ToolResult:
    if reply.outcome == "unsent":
        return refusal(tr_in(language, "mcp.down", server=server))
    if reply.ok:
        words = done
    elif reply.outcome == "failed":
        words = tr_in(language, "mcp.write_failed", server=server)
    else:
        words = tr_in(language, "mcp.write_unanswered", server=server)
    text = f"{words}\n{both_ends(reply.text, language)}".strip()
    return ToolResult(reply.ok, text, words, final=True)
