"""What a provider that is a source of answers is asked, and what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from sonia_tui.config.languages import Language


@dataclass(frozen=True)
class Query:
    question: str
    language: Language
    terms: Sequence[str]  # its words that carry meaning, in order, with no case or accents
    is_personal: bool = False  # about the user's own things, of which no encyclopedia knows


@dataclass(frozen=True)
class Block:
    """A piece of plain text, on one line."""

    kind: Literal["heading", "paragraph", "item", "step", "row"]  # a step is a numbered item
    text: str
    label: str = ""  # of a table's row
    rank: int = field(default=0, compare=False)  # a heading's level, or a step's number


@dataclass(frozen=True)
class Document:
    """An article, a note, or the part of a long file that fits the query."""

    origin: Literal["library", "document", "note"]
    title: str
    blocks: Sequence[Block]
    place: str = ""  # where the user finds it: a file's path, or the name of an encyclopedia
    other_title: str = ""  # by which it was found, as "USA" finds "United States"
    dated: date | None = None  # if it knows of nothing later
    number: int = 0  # of a note. Where two differ, the higher wins
