"""A document in the parts that are said one at a time. Nothing in it is left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sonia_tui.tools.abilities.documents.formats.lines import written
from sonia_tui.tools.abilities.documents.index.chunks import Chunk, cut
from sonia_tui.tools.abilities.documents.index.terms import covers
from sonia_tui.tools.abilities.documents.patterns import has
from sonia_tui.tools.provider.sources import Block
from sonia_tui.tools.words import words_of

_PART_CHARACTERS = 500
_INGREDIENT_WORDS = 12

Placed = tuple[tuple[str, ...], Block]  # with the headings above it


@dataclass(frozen=True)
class Part:
    text: str
    section: tuple[str, ...] = ()
    step: int = 0  # its number, if it is a step
    is_listing: bool = False


@dataclass(frozen=True)
class Outline:
    ingredients: Sequence[str]
    parts: Sequence[Part]

    @property
    def steps(self) -> int:
        return sum(bool(part.step) for part in self.parts)

    def ingredients_with(self, name: str) -> list[str]:
        return [each for each in self.ingredients if covers(words_of(each), words_of(name))]


def outline_of(chunks: Sequence[Chunk], depth: int) -> Outline:
    """`depth` is how many of their headings name the whole."""
    placed = [(chunk.headings[depth:], block) for chunk in chunks for block in chunk.blocks]
    listed = [at for at, each in enumerate(placed) if _is_ingredient(*each)]
    owners = {_above_ingredients(placed[at][0]) for at in listed}
    if len(owners) != 1:  # a cookbook's are read where they stand
        return Outline((), list(_parts(_numbered(placed, len(placed)))))
    ingredients = [_ingredient(placed[at][1]) for at in listed]
    rest = [
        (tuple(name for name in section if not has(name, "ingredients")), block)
        for section, block in placed
        if not _is_ingredient(section, block)
    ]
    return Outline(ingredients, list(_parts(_numbered(rest, listed[0]))))


def ended(text: str) -> str:
    return text if text.endswith((".", "!", "?", ":", "…")) else f"{text.rstrip(',;')}."


def _is_ingredient(section: Sequence[str], block: Block) -> bool:
    if not any(has(heading, "ingredients") for heading in section):
        return block.kind == "row" and has(block.label, "ingredients")
    is_a_sentence = block.text.endswith(".") or len(block.text.split()) > _INGREDIENT_WORDS
    is_listed = block.kind in ("item", "row") or (block.kind == "paragraph" and not is_a_sentence)
    return is_listed and not has(section[-1], "method")


def _ingredient(block: Block) -> str:
    return (block.text if has(block.label, "ingredients") else written(block)).rstrip(".,;")


def _above_ingredients(section: Sequence[str]) -> tuple[str, ...]:
    at = next((at for at, each in enumerate(section) if has(each, "ingredients")), len(section))
    return tuple(section[:at])


def _numbered(placed: Sequence[Placed], after_ingredients: int) -> Iterator[Placed]:
    """With no numbers, the steps are what stands under "Method", or else after the ingredients."""
    steps = [at for at, (section, _) in enumerate(placed) if section and has(section[-1], "method")]
    is_numbered = any(block.kind == "step" for _, block in placed)
    chosen = () if is_numbered else steps or range(after_ingredients, len(placed))
    numbers = {at: number for number, at in enumerate(chosen, 1)}
    for at, (section, block) in enumerate(placed):
        yield section, Block("step", written(block), rank=numbers[at]) if at in numbers else block


def _parts(placed: Iterator[Placed]) -> Iterator[Part]:
    """What follows a step or a lead-in is said with it, and so are the lines of a list."""
    last: Part | None = None
    for section, block in placed:
        is_listing = block.kind in ("item", "row")
        step = max(block.rank, 1) if block.kind == "step" else 0
        for text in cut(ended(written(block)), _PART_CHARACTERS):
            has_room = last and last.section == section and len(last.text + text) < _PART_CHARACTERS
            is_led = last and (
                last.step or last.text.endswith(":") or (last.is_listing and is_listing)
            )
            if last and has_room and is_led and not step:
                last = replace(last, text=f"{last.text} {text}", is_listing=is_listing)
                continue
            yield from [last] if last else []
            last, step = Part(text, section, step, is_listing), 0
    yield from [last] if last else []
