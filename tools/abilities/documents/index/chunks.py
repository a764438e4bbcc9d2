"""A document in the pieces that are searched: a section, or part of a long one."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sonia_tui.tools.abilities.documents.index.terms import terms_of
from sonia_tui.tools.provider.sources import Block

CHUNK_CHARACTERS = 1_500
_HEADING_CHARACTERS = 200
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{3}[.!?]) (?=[^a-z])")


@dataclass(frozen=True)
class Chunk:
    headings: tuple[str, ...]  # above it, the highest first
    blocks: tuple[Block, ...]

    def terms(self, names: Sequence[str]) -> str:
        """`names` are the document's."""
        text = " ".join(f"{block.label} {block.text}" for block in self.blocks)
        return terms_of(dict.fromkeys([*names, *self.headings]), text)

    def packed(self) -> str:
        blocks = [(block.kind, block.text, block.label, block.rank) for block in self.blocks]
        return json.dumps([self.headings, blocks])

    @staticmethod
    def unpacked(text: str) -> "Chunk":
        headings, blocks = json.loads(text)
        return Chunk(tuple(headings), tuple(Block(*each) for each in blocks))


def chunks_of(blocks: Sequence[Block]) -> Iterator[Chunk]:
    above, held, size = list[Block](), list[Block](), 0
    for block in _pieces(blocks):
        length = len(block.label) + len(block.text)
        if held and (block.kind == "heading" or size + length > CHUNK_CHARACTERS):
            yield Chunk(tuple(each.text for each in above), tuple(held))
            held, size = [], 0
        if block.kind == "heading":
            above = [*(each for each in above if each.rank < block.rank), block]
        else:
            held.append(block)
            size += length
    if held:
        yield Chunk(tuple(each.text for each in above), tuple(held))


def cut(text: str, characters: int) -> list[str]:
    """Between sentences, where they are short enough."""
    if len(text) <= characters:
        return [text]
    pieces = [""]
    for sentence in _SENTENCE_END.split(text):
        for part in textwrap.wrap(sentence, characters, break_on_hyphens=False):
            if pieces[-1] and len(pieces[-1]) + len(part) >= characters:
                pieces.append("")
            pieces[-1] = f"{pieces[-1]} {part}".lstrip()
    return pieces


def _pieces(blocks: Sequence[Block]) -> Iterator[Block]:
    """A heading with nothing under it is kept as text, and a long block is cut."""
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        is_empty = not after or (after.kind == "heading" and after.rank <= block.rank)
        if block.kind == "heading" and (is_empty or len(block.text) > _HEADING_CHARACTERS):
            block = Block("paragraph", block.text)
        first, *rest = cut(block.text, CHUNK_CHARACTERS)
        yield replace(block, text=first)
        yield from (Block("paragraph", text) for text in rest)
