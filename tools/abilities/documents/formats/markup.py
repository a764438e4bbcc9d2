"""Markdown and HTML."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin
from selectolax.lexbor import LexborHTMLParser

from sonia_tui.tools.abilities.documents.formats.lines import is_a_row
from sonia_tui.tools.knowledge.pages import one_line, read_page
from sonia_tui.tools.provider.sources import Block

_FIELD = re.compile(r"^(\w[\w -]*): +[\"'\[]?(.*?)[\"'\]]? *$", re.MULTILINE)
_WIKI_LINK = re.compile(r"!?\[\[(?:[^\[\]|\n]{1,200}\|)?([^\[\]|\n]{1,200})\]\]")


def read_markdown(text: str) -> tuple[str, list[Block]]:
    parser = _parser()
    tokens = parser.parse(_WIKI_LINK.sub(r"\1", text.lstrip("\n")))
    matter = "".join(token.content for token in tokens if token.type == "front_matter")
    fields = {one_line(name): one_line(value) for name, value in _FIELD.findall(matter)}
    title = next((fields.pop(name) for name in list(fields) if name.lower() == "title"), "")
    for token in tokens:
        _keep_rows_apart(token.children or [])
    _, blocks = _read(parser.renderer.render(tokens, parser.options, {}))
    rows = [Block("row", value, name) for name, value in fields.items() if value]
    opening = 1 if blocks and blocks[0].kind == "heading" and blocks[0].rank == 1 else 0
    return title, [*blocks[:opening], *rows, *blocks[opening:]]


def read_html(data: bytes) -> tuple[str, list[Block]]:
    """In the encoding that the page declares."""
    return _read(LexborHTMLParser(data, encoding=True).html or "")


def _read(html: str) -> tuple[str, list[Block]]:
    """A line that its writer broke is a block of its own."""
    return read_page(re.sub(r"<br ?/?>", " <p>", html))


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin)


def _keep_rows_apart(tokens: list[Token]) -> None:
    """Markdown would run lines of "Label: value" together."""
    lines, breaks = [""], []
    for token in tokens:
        if token.type in ("softbreak", "hardbreak"):
            breaks.append(token)
            lines.append("")
        else:
            lines[-1] += token.content
    for token, before, after in zip(breaks, lines, lines[1:], strict=False):
        starts_anew = after[:1].isupper()
        if (is_a_row(before) and (starts_anew or is_a_row(after))) or (
            is_a_row(after) and starts_anew
        ):
            token.type = "hardbreak"
