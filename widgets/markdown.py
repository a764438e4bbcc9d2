"""Markdown as rows of text. Links show their address and are never live; HTML stays text."""

import re
from collections.abc import Iterable
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from textual.content import Content

from sonia_tui.config.safe_text import inert
from sonia_tui.widgets.rows import BLANK, fit, hang, joined, prose, wrap

_PARSER = MarkdownIt("js-default").disable(["reference", "escape", "entity"])  # each drops text
_EMPHASIS = {"strong": "bold", "em": "italic", "s": "strike"}
_COLUMN_GAP = Content.styled(" │ ", "$faint")
# What may stand around a mark, and not make it part of a sum, a path or a name.
_BEFORE_MARK = re.compile(r"""(^|[\s(\["'“‘«—–:])$""")
_AFTER_MARK = re.compile(r"""$|\s|[)\]"'”’»—–,;:!?…]|[.-](?!\w)|-[^\W\d]{2}""")
_NARROWEST = 8  # nesting stops indenting here


def markdown_rows(text: str, width: int) -> list[Content]:
    try:
        return _blocks(Node(_PARSER.parse(inert(text))).children, width) or wrap(prose(text), width)
    except RecursionError:  # emphasis can nest without end
        return wrap(prose(text), width)


def _blocks(nodes: Iterable[Node], width: int, spaced: bool = True) -> list[Content]:
    rows: list[Content] = []
    for node in nodes:
        if rows and spaced:
            rows.append(BLANK)
        rows += _block(node, width)
    return rows


def _block(node: Node, width: int) -> list[Content]:
    match node.type:
        case "heading":
            return wrap(_inline(node).stylize_before("bold $primary"), width)
        case "fence" | "code_block":
            lines = prose(node.content.rstrip("\n")).split(allow_blank=True)
            rows = (row for line in lines for row in line.fold(max(width - 2, 2)))
            return [fit(row.pad_left(1), width).stylize("$secondary on $surface") for row in rows]
        case "blockquote" | "bullet_list" | "ordered_list" if width < _NARROWEST:
            return _blocks(node.children, width, spaced=False)
        case "list_item":
            return _blocks(node.children, width, spaced=False) or [BLANK]
        case "blockquote":
            bar = Content.styled("▎ ", "$primary")
            return [bar + row.stylize_before("$muted") for row in _blocks(node.children, width - 2)]
        case "bullet_list" | "ordered_list":
            return _list(node, width)
        case "table":
            return _table(node, width)
        case "hr":
            return [Content.styled("─" * width, "$faint")]
    return wrap(_inline(node), width)


def _list(node: Node, width: int) -> list[Content]:
    rows = []
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        mark = f"{number}. " if node.type == "ordered_list" else "• "
        rows += hang(Content.styled(mark, "$primary"), _block(item, width - len(mark)))
    return rows


def _table(node: Node, width: int) -> list[Content]:
    lines = (row for part in node.children for row in part.children)
    head, *body = [[_inline(cell) for cell in row.children] for row in lines]
    table = [[cell.stylize("bold") for cell in head], *body]
    widths = [max(cell.cell_length for cell in column) for column in zip(*table, strict=True)]
    room = width - _COLUMN_GAP.cell_length * (len(widths) - 1)
    if room < _NARROWEST * len(widths) and sum(widths) > room:
        return [row for cells in table for row in wrap(joined(_COLUMN_GAP, cells), width)]
    if sum(widths) > room:
        cap = next(c for c in range(room, 0, -1) if sum(min(w, c) for w in widths) <= room)
        widths = [min(wanted, cap) for wanted in widths]
    header, *others = (_table_row(cells, widths) for cells in table)
    rule = Content.styled("─┼─".join("─" * column for column in widths), "$faint")
    return [*header, rule, *(row for rows in others for row in rows)]


def _table_row(cells: list[Content], widths: list[int]) -> list[Content]:
    lines = zip_longest(*map(wrap, cells, widths), fillvalue=BLANK)
    return [joined(_COLUMN_GAP, map(fit, line, widths)) for line in lines]


def _inline(node: Node) -> Content:
    match node.type:
        case "text":
            return prose(node.content)
        case "code_inline":
            return prose(node.content, "$secondary")
        case "softbreak" | "hardbreak":
            return Content("\n")
    text = BLANK.join(_inline(child) for child in node.children)
    address = str(node.attrs.get("href") or node.attrs.get("src") or "")
    if node.type == "link" and not node.markup and not _stands_alone(node):  # as in calls[0](x)
        return Content("[") + text + prose(f"]({address})")
    if node.type in _EMPHASIS and not _is_emphasis(node, text.plain):
        return Content(node.markup) + text + Content(node.markup)
    if address:
        target = BLANK if address == text.plain else prose(f" ({address})", "$muted")
        return text.stylize("underline") + target
    return text.stylize(_EMPHASIS[node.type]) if node.type in _EMPHASIS else text


def _is_emphasis(node: Node, text: str) -> bool:
    is_name = node.markup.startswith("_") and text.isidentifier() and node.type == "strong"
    is_pattern = text.startswith((".", "/")) or text.endswith("/")
    return _stands_alone(node) and not (is_name or is_pattern)


def _stands_alone(node: Node) -> bool:
    before, after = (
        side.content if side and side.type == "text" else ""
        for side in (node.previous_sibling, node.next_sibling)
    )
    return bool(_BEFORE_MARK.search(before[-1:]) and _AFTER_MARK.match(after))
