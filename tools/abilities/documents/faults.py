"""Why a file or folder was left out, and the one warning that says so."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from sonia_tui.config import limits
from sonia_tui.config.safe_text import exact
from sonia_tui.config.strings import tr

Fault = Literal[
    "scanned", "damaged", "locked", "forbidden", "oversized", "slow", "encoding", "missing",
    "sensitive", "unknown", "crowded",
]  # fmt: skip
_NAMED = 4
_OF_A_PLACE = ("missing", "sensitive", "crowded")  # shown with the whole path, and first


class Unreadable(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def warning_of(faults: Mapping[str, Fault]) -> str:
    """`faults` are by path."""
    paths = sorted(faults, key=lambda path: (faults[path] not in _OF_A_PLACE, path))
    named = [_described(path, faults[path]) for path in paths[:_NAMED]]
    rest = [tr("documents.more_faults", count=len(paths) - _NAMED)] if paths[_NAMED:] else []
    return tr("documents.left_out", files="; ".join(named + rest))


def _described(path: str, fault: Fault) -> str:
    cause = tr(f"documents.fault.{fault}", most=limits.DOCUMENTS)
    return f"{exact(path if fault in _OF_A_PLACE else Path(path).name)} ({cause})"
