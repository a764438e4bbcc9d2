"""What became of a call, and whether the server really reported success."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Reply:
    """`late`: no answer in time. `lost`: the server ended meanwhile. `unsent`: it was down."""

    outcome: Literal["done", "failed", "late", "lost", "unsent"]
    text: str = ""

    @property
    def ok(self) -> bool:
        return self.outcome == "done"


def reply_of(is_error: bool, texts: Sequence[str], structured: Any) -> Reply:
    failed = is_error or any(map(_admits_failure, [structured, *texts]))
    return Reply("failed" if failed else "done", "\n".join(texts))


def _admits_failure(body: Any) -> bool:
    """Many servers leave the error flag unset and report failure in the body."""
    if isinstance(text := body, str):
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            return text.lstrip().lower().startswith(("error:", "failed to "))
    if not isinstance(body, dict):
        return False
    return (
        any(body.get(key) in (False, "false") for key in ("ok", "success"))
        or body.get("status") in ("error", "failed", "failure")
        or bool(body.get("error") or body.get("isError"))
        or _admits_failure(body.get("result"))
    )
