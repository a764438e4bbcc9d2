"""What the user hears about a call, in fixed words that the model cannot improve on."""

from dataclasses import replace

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import ToolResult
from sonia_tui.tools.defining import both_ends, failed
from sonia_tui.tools.mcp.digest import digest
from sonia_tui.tools.mcp.failures import reason_in, states_success
from sonia_tui.tools.mcp.replies import Reply

_REASON_CHARACTERS = 160


def refusal(words: str) -> ToolResult:
    """A question or a refusal that ends the turn with nothing changed."""
    return ToolResult(False, f"Nothing was changed. {words}", words, final=True)


def read_result(reply: Reply, server: str, language: Language, part: str = "") -> ToolResult:
    """`part` is what to say of its text, if not all."""
    if reply.ok:
        found = digest(part, language) or digest(reply.text, language)
        words = _ended(found) if found else tr_in(language, "mcp.nothing")
        if found.endswith(":") and "\n" not in reply.text.strip():  # it says where she looked
            words = tr_in(language, "mcp.nothing_under", heading=found.rstrip(":"))
    elif reply.outcome == "failed":
        words = _with_reason(tr_in(language, "mcp.read_failed", server=server), reply, language)
    elif reply.outcome == "signed_out":
        return failed(tr_in(language, "mcp.oauth.sign_in_first", server=server), final=True)
    else:
        return failed(tr_in(language, "mcp.no_answer", server=server), final=True)
    return ToolResult(reply.ok, both_ends(reply.text, language), words)


def write_result(
    reply: Reply, tool: str, server: str, language: Language, part: str = ""
) -> ToolResult:
    """For any call that is held to the write policy, even one that turns out only to read.

    She quotes the server and gives no verdict, since a failure can be worded in any way.
    """
    if reply.outcome == "unsent":
        return refusal(tr_in(language, "mcp.down", server=server))
    if reply.outcome == "signed_out":
        return refusal(tr_in(language, "mcp.oauth.sign_in_first", server=server))
    if reply.reads and reply.outcome in ("done", "failed"):
        return replace(read_result(reply, server, language, part), final=True)
    if reply.ok:
        # The claim guard looks for these words, and lets no model improve on them later.
        words = "" if states_success(reply.text) else tr_in(language, "mcp.unconfirmed")
        answer = digest(reply.text, language)
        key = "mcp.answered" if answer else "mcp.answered_nothing"
        spoken = tr_in(language, key, tool=tool, server=server, answer=_ended(answer))
    elif reply.outcome == "failed":
        words = tr_in(language, "mcp.write_failed", server=server)
        spoken = _with_reason(words, reply, language)
    else:
        words = spoken = tr_in(language, "mcp.write_unanswered", server=server)
    text = f"{words}\n{both_ends(reply.text, language)}".strip()
    return ToolResult(reply.ok, text, spoken, final=True)


def _with_reason(words: str, reply: Reply, language: Language) -> str:
    reason = reply.reason or reason_in(reply.text)
    answer = digest(reason, language, _REASON_CHARACTERS)
    return f"{words} {tr_in(language, 'mcp.said', answer=_ended(answer))}" if answer else words


def _ended(text: str) -> str:
    return text if text[-1:] in ".!?…" else f"{text.rstrip(',;:')}."
