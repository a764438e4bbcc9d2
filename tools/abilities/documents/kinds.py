"""The kinds of file that she reads."""

from typing import Literal

Kind = Literal["markdown", "text", "html", "pdf"]
KINDS: dict[str, Kind] = {
    "md": "markdown", "markdown": "markdown", "txt": "text", "text": "text", "html": "html",
    "htm": "html", "xhtml": "html", "pdf": "pdf",
}  # fmt: skip


def kind_of(path: str) -> Kind | None:
    _, dot, ending = path.rpartition(".")
    return KINDS.get(ending.lower()) if dot else None
