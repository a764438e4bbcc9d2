"""A PDF's lines, with the headings and paragraphs that their size and spacing show."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

from sonia_tui.config import limits
from sonia_tui.tools.abilities.documents.faults import Unreadable
from sonia_tui.tools.abilities.documents.formats.lines import Line, blocks_of
from sonia_tui.tools.knowledge.pages import one_line
from sonia_tui.tools.provider.sources import Block

_LARGER = 1.15  # than the body's letters, for a heading
_FURTHER = 1.25  # than the body's lines are apart, for a new paragraph
_PAGES_OF_A_HEADER = 3
_LONGEST_HEADING = 120
_LOWEST_RANK = 6
_HYPHEN = re.compile("[\x02\ufffe]")  # PDFium's mark, where it has joined a word's halves
_BULLET = re.compile(r"^\s*[\uf0a7\uf0b7\x7f]")  # of a symbol font
_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:p|pag|page|pagina)\W+)?\d{1,4}(?: ?(?:/|\w\w) ?\d{1,4})?\W*", re.I
)
# What programs write in place of a title.
_NO_TITLE = re.compile(
    r"(?i)^\W*(?:untitled|anonymous|senza titolo|document\w?\s?\d*$|microsoft )|\.\w{3,4}$"
)


@dataclass(frozen=True)
class _Printed:
    text: str
    size: int
    y: float


def read_pdf(path: Path, allow: Callable[[float], None]) -> tuple[str, list[Block]]:
    """`allow` is told how many seconds the next piece of work may take."""
    allow(limits.PDF_PAGE_SECONDS)
    pages, characters = [], 0
    try:
        with path.open("rb") as file, closing(pypdfium2.PdfDocument(file)) as document:
            title = one_line(document.get_metadata_value("Title"))
            for page in document:
                allow(limits.PDF_PAGE_SECONDS)
                with closing(page):
                    pages.append(list(_printed(page.get_textpage())))
                characters += sum(len(line.text) for line in pages[-1])
                if characters > limits.DOCUMENT_CHARACTERS:
                    raise Unreadable("oversized")
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable("locked" if is_locked else "damaged") from None
    allow(limits.DOCUMENT_SECONDS)
    if not (blocks := blocks_of(list(_lines(_without_margins(pages))))):
        raise Unreadable("scanned")
    return "" if _NO_TITLE.search(title) else title, blocks


def _printed(page: pypdfium2.PdfTextPage) -> Iterator[_Printed]:
    for line in re.finditer(r"\S[^\r\n]*", page.get_text_range()):
        letter = re.search(r"[^\W_]", line[0])
        at = (
            raw.FPDFText_GetCharIndexFromTextIndex(page, line.start() + letter.start())
            if letter
            else -1
        )
        if at >= 0:
            _, bottom, _, top = page.get_charbox(at, loose=True)
            text = one_line(_BULLET.sub("• ", _HYPHEN.sub("", line[0])))
            yield _Printed(text, round(top - bottom), bottom)


def _without_margins(pages: Sequence[list[_Printed]]) -> list[list[_Printed]]:
    """Less page numbers, and a header or footer but for the first time that it is printed."""
    edges = Counter(text for page in pages for text in {e.text for e in page[:1] + page[-1:]})
    running = {
        text for text, count in edges.items() if count >= max(_PAGES_OF_A_HEADER, len(pages) / 2)
    }

    def is_margin(line: _Printed, number: int) -> bool:
        return bool(_PAGE_NUMBER.fullmatch(line.text) or (number and line.text in running))

    return [
        [e for at, e in enumerate(page) if 0 < at < len(page) - 1 or not is_margin(e, number)]
        for number, page in enumerate(pages)
    ]


def _lines(pages: Sequence[Sequence[_Printed]]) -> Iterator[Line]:
    printed, sizes = [line for page in pages for line in page], Counter[int]()
    for line in printed:
        sizes[line.size] += len(line.text)
    body = max(sizes, key=lambda size: sizes[size], default=0)
    larger = sorted((size for size in sizes if size > body * _LARGER), reverse=True)
    drops = sorted(a.y - b.y for a, b in pairwise(printed) if a.y - b.y > body / 2)
    spacing = drops[len(drops) // 4] if drops else 0
    for before, line in pairwise([*printed[:1], *printed]):
        if before.y - line.y > _FURTHER * spacing * max(1, line.size / max(body, 1)):
            yield Line("")
        is_heading = line.size in larger and len(line.text) <= _LONGEST_HEADING
        yield Line(line.text, min(larger.index(line.size) + 1, _LOWEST_RANK) if is_heading else 0)
