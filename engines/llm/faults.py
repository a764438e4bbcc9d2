"""What can go wrong with a model server, in words that say what to do."""

import re
from typing import Any

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import inert
from sonia_tui.config.strings import tr

_DETAIL_CHARACTERS = 300
# As worded by llama-server, vLLM, LM Studio and OpenAI.
_OVERFLOW = re.compile(r"context[ _](size|length|window|overflow)|max(imum)?_model_len", re.I)


class Refusal(Exception):
    """The server's own error. It may quote a key, so only `explained` is fit to show."""

    def __init__(self, status: int, body: Any) -> None:
        self.status = status
        self.said = _message_in(body)

    @property
    def is_overflow(self) -> bool:
        return self.status != 429 and bool(_OVERFLOW.search(self.said))

    def explained(self, server: str, key: str) -> SoniaError:
        fields = {"server": server, "status": self.status, "detail": quoted(self.said, key)}
        if self.is_overflow:
            return SoniaError(tr("llm.overflow"))
        if self.status in (401, 403):
            return SoniaError(tr("llm.unauthorised", **fields))
        if self.status == 404 or 300 <= self.status < 400:
            return SoniaError(tr("llm.not_found", **fields))
        if self.status in (429, 503):
            return SoniaError(tr("llm.busy", **fields))
        return SoniaError(tr("llm.failed", **fields))


def quoted(text: str, *secrets: str) -> str:
    """Another program's words as one short line without keys or controls."""
    for secret in filter(None, secrets):
        text = text.replace(secret, "***")
    return inert(" ".join(text.split())[:_DETAIL_CHARACTERS]).rstrip(".")


def _message_in(body: Any) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body)
