"""Blocks from lines that only their layout explains: plain text, and a PDF's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sonia_tui.tools.abilities.documents.patterns import has
from sonia_tui.tools.knowledge.pages import one_line
from sonia_tui.tools.provider.sources import Block

# Ranks of headings with no mark. The first line's is 1.
_CAPITALS, _ALONE, _LEAD_IN = 7, 8, 9
_HEADING_WORDS = 5
_NARROWEST, _WIDEST = 40, 140  # characters at which text may have been wrapped
_FULL = 0.8  # of that width. A PDF's letters differ in size

_RULE = re.compile(r"([-=_*~])(?: ?\1){2,}")
_MARKED = re.compile(r"(#{1,6}) (.+)")
_ITEM = re.compile(r"(?:[-*+–—] |[•◦▪‣●○■·] ?)(.+)")
_STEP = re.compile(r"\(?(\d{1,2})(?:[.)] |[.)](?=[A-Z])| [-–] (?=[A-Z]))(.+)")
_NAMED_STEP = re.compile(r"([^\W\d]+) (\d{1,2})(?:$| ?[-–—:.)] ?(.*))")
_ROW = re.compile(r"([^\W_](?:[^:.!?,;]|\.(?! )){0,40}?) ?: (.+)")
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_ENDED = tuple(".!?:;…")


@dataclass(frozen=True)
class Line:
    text: str  # empty between paragraphs
    rank: int = 0  # if it is known to be a heading
    is_indented: bool = False


def lines_of(text: str) -> list[Line]:
    return [Line(one_line(each), is_indented=each[:1].isspace()) for each in text.splitlines()]


def blocks_of(lines: Sequence[Line]) -> list[Block]:
    lengths = sorted(len(line.text) for line in lines if 0 < len(line.text) <= _WIDEST) or [0]
    width = max(_NARROWEST, lengths[len(lengths) * 19 // 20])
    groups: list[tuple[Block, list[str]]] = []
    before, number = Line(""), 0
    for at, line in enumerate(lines):
        if not line.text or _RULE.fullmatch(line.text):
            before = Line("")
            continue
        block = _block(line, lines[at + 1 : at + 2], not before.text, not groups)
        if before.text and _goes_on(groups[-1][0], before, block, line, width, number):
            groups[-1][1].append(line.text)
        else:
            groups.append((block, [block.text]))
            number = block.rank if block.kind == "step" else number
        before = line
    return [replace(block, text=" ".join(texts)) for block, texts in groups]


def is_a_row(text: str) -> bool:
    found = _ROW.fullmatch(text)
    return bool(found and len(found[1].split()) <= _HEADING_WORDS)


def refined(blocks: Sequence[Block]) -> Iterator[Block]:
    """In any format, people write "Step 2", "Ingredients:" and "Label: value" as plain words."""
    waiting = 0  # a step's number, which stood alone
    for block in blocks:
        text, is_plain = block.text, block.kind == "paragraph"
        step = _NAMED_STEP.fullmatch(text) if is_plain or block.kind == "heading" else None
        if step and has(step[1], "step"):
            waiting = 0 if step[3] else int(step[2])
            yield from [Block("step", step[3], rank=int(step[2]))] if step[3] else []
        elif waiting and block.kind != "heading":
            yield Block("step", written(block), rank=waiting)
            waiting = 0
        elif is_plain and _names_a_part(text):
            yield Block("heading", text.rstrip(": "), rank=_LEAD_IN)
        elif is_plain and is_a_row(text):
            label, _, value = text.partition(": ")
            yield Block("row", value, label.strip())
        else:
            yield replace(block, text=_CHECKBOX.sub("", text))


def written(block: Block) -> str:
    return f"{block.label}: {block.text}" if block.label else block.text


def _block(line: Line, after: Sequence[Line], is_apart: bool, is_first: bool) -> Block:
    text, following = line.text, after[0].text if after else ""
    if line.rank:
        return Block("heading", text, rank=line.rank)
    if marked := _MARKED.fullmatch(text):
        return Block("heading", marked[2], rank=len(marked[1]))
    if is_apart and _RULE.fullmatch(following) and not text.endswith("."):
        return Block("heading", text, rank=1 if following[0] == "=" else 2)
    if step := _STEP.fullmatch(text):
        return Block("step", step[2], rank=int(step[1]))
    if item := _ITEM.fullmatch(text):
        return Block("item", item[1])
    if _names_a_part(text):
        return Block("heading", text.rstrip(": "), rank=_LEAD_IN)
    is_short = len(text.split()) <= _HEADING_WORDS and not is_a_row(text)
    if is_apart and is_short and text[0].isupper() and not text.endswith(tuple(".!?,;")):
        leads = _ITEM.match(following) or _STEP.match(following) or is_a_row(following)
        if text.endswith(":"):
            return Block("heading", text.rstrip(": "), rank=_LEAD_IN)
        if text.isupper() or leads or not following or _names_a_part(following):
            rank = 1 if is_first else _CAPITALS if text.isupper() else _ALONE
            return Block("heading", text, rank=rank)
    return Block("paragraph", text)


def _names_a_part(text: str) -> bool:
    if len(text.split()) > _HEADING_WORDS + 1 or is_a_row(text) or text.endswith("."):
        return False
    return has(text, "ingredients") or has(text, "method")


def _goes_on(last: Block, before: Line, block: Block, line: Line, width: int, number: int) -> bool:
    """Whether `line` is there only because the one before it was wrapped."""
    if last.kind == "heading" or block.kind in ("heading", "item"):
        return bool(line.rank) and line.rank == before.rank
    is_open = not before.text.endswith(_ENDED)
    room = len(before.text) + 1 + len(line.text.partition(" ")[0])
    is_full = room > _FULL * width and len(before.text) <= _WIDEST
    if block.kind == "step":  # a sentence may end in a number
        return (
            is_full and is_open and last.kind == "paragraph" and block.rank not in (1, number + 1)
        )
    if _NAMED_STEP.fullmatch(line.text) and line.text[0].isupper():
        return False
    if is_a_row(line.text):
        return is_full and is_open and line.text[0].islower() and not is_a_row(last.text)
    if line.is_indented and last.kind != "paragraph":
        return True
    if is_a_row(last.text) or last.kind != "paragraph":
        return is_full and (not line.text[0].isupper() or (is_open and last.kind != "paragraph"))
    return is_full or (is_open and line.text[0].islower() and room > max(width / 2, _NARROWEST))
