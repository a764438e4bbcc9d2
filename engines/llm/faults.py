"""What can go wrong with a model server, in words that say what to do."""

import re
from typing import Any

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import quoted
from sonia_tui.config.strings import tr
from sonia_tui.config.system.http import error_text
from sonia_tui.engines.llm.dialects import HUNG_UP, LONGEST_WAIT_SECONDS, Passing, rows

# As worded by llama-server, vLLM, LM Studio, OpenAI, Anthropic and Gemini.
_OVERFLOW = re.compile(
    r"context[ _](size|length|window|overflow)|max(imum)?_model_len|prompt is too long"
    r"|input token count.{0,30} exceeds",
    re.IGNORECASE,
)
_STATED_WAIT = re.compile(r"(?:try again|retry) in (\d{1,4}(?:\.\d+)?) ?(ms|s)", re.IGNORECASE)


class Refusal(Exception):
    """The server's own error. It may quote a key, so only `explained` is fit to show."""

    def __init__(self, status: int, body: Any, retry_after: float | None = None) -> None:
        self.status = (status == 200 and _status_in(body)) or status
        self.said = error_text(body)
        if retry_after is None and (stated := _STATED_WAIT.search(self.said)):
            retry_after = float(stated[1]) / (1 if stated[2] == "s" else 1000)
        self.retry_after = retry_after

    @property
    def is_overflow(self) -> bool:
        return self.status != 429 and bool(_OVERFLOW.search(self.said))

    def explained(self, server: str, key: str) -> SoniaError:
        detail = quoted(self.said, key) or tr("llm.no_reason")
        fields = {"server": server, "status": self.status, "detail": detail}
        if self.is_overflow:
            return SoniaError(f"{tr('llm.overflow')} {tr('llm.it_said', detail=detail)}")
        if self.status in (401, 403):
            return SoniaError(tr("llm.unauthorised", **fields))
        if self.status == 404 or 300 <= self.status < 400:
            return SoniaError(tr("llm.not_found", **fields))
        if self.status == 402:
            return SoniaError(tr("llm.unpaid", **fields))
        if self.status in (429, 503, 529):
            return SoniaError(tr("llm.busy", **fields))
        return SoniaError(tr("llm.failed", **fields))


class HungUp(SoniaError):
    """The connection closed before any answer."""

    status = HUNG_UP
    retry_after = None


def wait_before_retry(fault: Refusal | HungUp, tries: int) -> float | None:
    """In seconds, or None if the request is not to be sent again."""
    status, told = fault.status, fault.retry_after
    for row in rows(Passing):
        if status in row.statuses and tries < len(row.waits):
            if told is None:
                return None if row.only_if_told else row.waits[tries]
            return max(told, row.waits[tries]) if told <= LONGEST_WAIT_SECONDS else None
    return None


def _status_in(body: Any) -> int:
    """An error inside a stream has its status in a field."""
    error = body.get("error", body) if isinstance(body, dict) else None
    code = error.get("code") if isinstance(error, dict) else None
    return code if isinstance(code, int) and 400 <= code < 600 else 0
