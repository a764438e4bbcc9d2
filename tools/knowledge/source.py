"""The event that says what an answer rests on."""

from dataclasses import dataclass
from typing import Literal

from sonia_tui.tools.events import Event


@dataclass(frozen=True)
class Source(Event):
    """It comes before that turn's reply. An answer of "I don't know" has none."""

    type = "source"
    origin: Literal["library", "document", "note", "calendar", "model"]
    title: str
    quote: str  # the whole sentence or row
