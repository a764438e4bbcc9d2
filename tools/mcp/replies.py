"""What became of a call, and whether the server reported a failure."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from sonia_tui.tools.mcp.failures import failure_in


@dataclass(frozen=True)
class Reply:
    """`late`: no answer in time. `lost`: the server ended meanwhile. `unsent`: it was down.

    `signed_out`: it took nothing, for want of a sign-in.
    """

    outcome: Literal["done", "failed", "late", "lost", "unsent", "signed_out"]
    text: str = ""
    reason: str = field(default="", compare=False)  # for a failure, where it was found in the body
    # The tool seems only to read. That chooses the words that are said, and has no say in approval.
    reads: bool = field(default=False, compare=False)

    @property
    def ok(self) -> bool:
        return self.outcome == "done"


def reply_of(
    is_error: bool, texts: Sequence[str], structured: Any,
    reads: bool = False, sent: Sequence[str] = (),
) -> Reply:  # fmt: skip
    """`sent` are the texts among the call's arguments."""
    bodies = [structured, *(texts[:1] if reads else texts)]  # a read's later parts are findings
    reasons = [each for body in bodies if (each := failure_in(body, reads, sent)) is not None]
    outcome: Literal["done", "failed"] = "failed" if is_error or reasons else "done"
    return Reply(outcome, "\n".join(texts), next(filter(None, reasons), ""))
