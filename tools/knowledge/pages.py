"""The text of a web page or a wiki's article, as blocks."""

import re
import unicodedata
from collections.abc import Iterator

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
    run = ""
    for node in parent.iter(include_text=True):
        if node.tag not in _APART:
            run += _text(node)
            continue
        yield Block("paragraph", one_line(run))
        run = ""
        if node.tag in _HEADINGS:
            yield Block("heading", one_line(_text(node)))
        elif node.tag == "li":
            yield Block("step" if parent.tag == "ol" else "item", _listing(node))
        elif node.tag == "tr":
            cells = [_listing(cell) for cell in node.iter()]
            if len(cells) > 1:
                yield Block("row", ", ".join(filter(None, cells[1:])), cells[0].rstrip(":"))
        else:
            yield from _blocks(node)
    yield Block("paragraph", one_line(run))


def _text(node: LexborNode) -> str:
    return " " if node.tag == "br" else node.text()


def _listing(node: LexborNode) -> str:
    """Its lines and items, with commas between them."""
    for mark in node.css("br, li, p, div"):
        mark.insert_after("\0")
    parts = (one_line(part).strip(",") for part in node.text().split("\0"))
    return ", ".join(filter(None, parts))
