"""The title and blocks of a file of any kind that she reads."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from sonia_tui.config import limits
from sonia_tui.tools.abilities.documents.faults import Unreadable
from sonia_tui.tools.abilities.documents.formats.lines import blocks_of, lines_of, refined
from sonia_tui.tools.abilities.documents.formats.markup import read_html, read_markdown
from sonia_tui.tools.abilities.documents.kinds import kind_of
from sonia_tui.tools.abilities.documents.patterns import has
from sonia_tui.tools.knowledge.pages import one_line
from sonia_tui.tools.provider.sources import Block

_LONGEST_TITLE = 150


def read_file(path: Path, allow: Callable[[float], None]) -> tuple[str, list[Block]]:
    """Raises Unreadable or OSError. `allow` is told how many seconds the next work may take."""
    allow(limits.DOCUMENT_SECONDS)
    title, blocks = _read(path, allow)
    blocks = list(refined(blocks))
    if sum(len(block.text) for block in blocks) > limits.DOCUMENT_CHARACTERS:
        raise Unreadable("oversized")
    title = title or _heading_of_all(blocks) or name_of(path)
    return title, blocks[1:] if blocks[1:] and blocks[0] == Block("heading", title) else blocks


def name_of(path: Path) -> str:
    return one_line(re.sub(r"_|(?<!\d)-|-(?!\d)", " ", path.stem))


def _read(path: Path, allow: Callable[[float], None]) -> tuple[str, list[Block]]:
    kind = kind_of(path.name)
    if path.stat().st_size > (limits.PDF_BYTES if kind == "pdf" else limits.DOCUMENT_BYTES):
        raise Unreadable("oversized")
    if kind == "pdf":
        from sonia_tui.tools.abilities.documents.formats.pdf import read_pdf

        return read_pdf(path, allow)
    if kind == "html":
        title, blocks = read_html(path.read_bytes())
        if any("\ufffd" in block.text for block in blocks):
            raise Unreadable("encoding")
        return title, blocks
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise Unreadable("encoding") from None
    if "\0" in text:
        raise Unreadable("encoding")
    return read_markdown(text) if kind == "markdown" else ("", blocks_of(lines_of(text)))


def _heading_of_all(blocks: Sequence[Block]) -> str:
    if not blocks or (first := blocks[0]).kind != "heading" or len(first.text) > _LONGEST_TITLE:
        return ""
    has_peers = any(each.kind == "heading" and each.rank <= first.rank for each in blocks[1:])
    is_a_part = has(first.text, "ingredients") or has(first.text, "method")
    return "" if has_peers or is_a_part else first.text
