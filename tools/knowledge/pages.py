"""The text of a web page or a wiki's article, as blocks."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sonia_tui.config.safe_text import is_hidden
from sonia_tui.tools.provider.sources import Block

_UNREAD = """
script, style, noscript, template, nav, footer, figure, svg, math, [hidden], [role=navigation],
[style*="display:none"], [style*="display: none"], .reference, .references, .mw-ref, .hatnote,
.navbox, .sidebar, .thumb, .noprint, .metadata, .mw-editsection, .shortdescription, .zim-footer
"""
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_APART = (
    *_HEADINGS, "p", "div", "ul", "ol", "li", "dl", "dt", "dd", "table", "tbody", "thead", "tr",
    "section", "article", "main", "header", "aside", "blockquote", "pre", "details", "summary",
)  # fmt: skip
_FOOTER = re.compile(r"<!--htdig_noindex-->.*", re.DOTALL)  # Kiwix's licence, on every page


def read_page(html: str) -> tuple[str, list[Block]]:
    """Its title, which may be empty, and its blocks."""
    page = LexborHTMLParser(_FOOTER.sub("", html))
    title = page.css_first("title")
    body = page.css_first("#mw-content-text") or page.body
    for node in reversed(body.css(_UNREAD) if body else []):
        node.decompose()
    blocks = [block for block in _blocks(body) if block.text] if body else []
    return one_line(title.text() if title else ""), blocks


def one_line(text: str) -> str:
    """With no character that a terminal would obey."""
    line = " ".join(unicodedata.normalize("NFC", text).split())
    return line if line.isprintable() else "".join(c for c in line if not is_hidden(c))


def _blocks(parent: LexborNode) -> Iterator[Block]:
    run, start = "", parent.attributes.get("start") or ""
    numbers = count(int(start) if re.fullmatch(r"\d{1,4}", start) else 1)
    for node in parent.iter(include_text=True):
        if node.tag not in _APART:
            run += _text(node)
            continue
        yield Block("paragraph", one_line(run))
        run = ""
        if node.tag in _HEADINGS:
            yield Block("heading", one_line(_text(node)), rank=int(node.tag[1]))
        elif node.tag == "li" and parent.tag == "ol":
            yield Block("step", _listing(node), rank=next(numbers))
        elif node.tag == "li":
            yield from _item(node)
        elif node.tag == "pre":
            yield from (Block("paragraph", one_line(line)) for line in node.text().splitlines())
        elif node.tag == "table" and (columns := _columns(node)):
            yield from (_row(row, columns) for row in node.css("tr")[1:])
        elif node.tag == "tr":
            yield _row(node)
        else:
            yield from _blocks(node)
    yield Block("paragraph", one_line(run))


def _item(node: LexborNode) -> Iterator[Block]:
    """An outline's inner lists are items of their own."""
    lists = [child for child in node.iter() if child.tag in ("ul", "ol")]
    inner = [block for each in lists for block in _blocks(each)]
    for each in lists:
        each.decompose()
    yield Block("item", _listing(node))
    yield from inner


def _columns(table: LexborNode) -> list[str]:
    """Their names, if its first row has nothing else."""
    first = table.css_first("tr")
    cells = list(first.iter()) if first else []
    is_header = len(cells) > 1 and all(cell.tag == "th" for cell in cells)
    return [_listing(cell) for cell in cells] if is_header else []


def _row(node: LexborNode, columns: Sequence[str] = ()) -> Block:
    label, *cells = [_listing(cell) for cell in node.iter()] or [""]
    label, names = label.rstrip(":"), columns[1:]
    if len(cells) != len(names):
        return Block("row", ", ".join(filter(None, cells)), label)
    if len(cells) == 1:
        return Block("row", cells[0], f"{label} ({names[0]})" if names[0] else label)
    named = (
        f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=True) if cell
    )
    return Block("row", "; ".join(named), label)


def _text(node: LexborNode) -> str:
    return " " if node.tag == "br" else node.text()


def _listing(node: LexborNode) -> str:
    """Its lines and items, with commas between them."""
    for mark in node.css("br, li, p, div"):
        mark.insert_before("\0")
        mark.insert_after("\0")
    parts = (one_line(part).strip(",") for part in node.text().split("\0"))
    return re.sub(r"(?<=[.:;!?])\0", " ", "\0".join(filter(None, parts))).replace("\0", ", ")
