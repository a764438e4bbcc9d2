"""Blots a document's secrets, but for the codes of the house, which are what users ask for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sonia_tui.tools.abilities.documents.formats.lines import written
from sonia_tui.tools.abilities.documents.patterns import has
from sonia_tui.tools.blotting.named import named_secrets
from sonia_tui.tools.blotting.secrets import BLOT, certain_secrets
from sonia_tui.tools.blotting.shapes import Span
from sonia_tui.tools.blotting.values import is_random
from sonia_tui.tools.provider.sources import Block

_MASK = "\0"
_LEAD_CHARACTERS = 80
_ENTRY_WORDS = 3
_CLAUSE_END = re.compile(r"[.!?;,] ")
# A document is no program, so what follows "password:" is one even if it reads as code or prose.
_LABELLED = re.compile(r"\b([^\W\d_]{2,20})\)?: (?=([^;\n]{1,300}))")


def without_secrets_in(
    title: str, name: str, blocks: Sequence[Block]
) -> tuple[str, str, list[Block]]:
    """`name` is the file's."""
    every = [Block("heading", name, rank=-1), Block("heading", title), *blocks]
    lines = [written(block) for block in every]
    text = "\n".join(lines)
    certain, named = _masked(text, certain_secrets(text)), _masked(text, _named(text))
    kept, above, at = [], list[Block](), 0
    subjects: list[str] = []  # what a bare "Password" would be for
    is_a_vault = False
    for block, line in zip(every, lines, strict=True):
        spans = [found.span() for found in re.finditer(f"{_MASK}+", named[at : at + len(line)])]
        if block.kind == "heading":
            above = [*(each for each in above if each.rank < block.rank), block]
            is_a_vault = any(_is_a_vault(each.text) for each in above)
            subjects = [block.text] if above[2:] else [name, title]
        elif is_a_vault and not spans:
            spans = [(len(line) - len(block.text), len(line))]
        shown = _masked(certain[at : at + len(line)], list(_guarded(line, spans, subjects)))
        label, rest = shown[: len(block.label)], shown[len(line) - len(block.text) :]
        kept.append(replace(block, text=_blotted(rest), label=_blotted(label)))
        if spans:
            subjects = []
        elif block.kind != "heading" and not has(line, "details"):
            subjects = [line[-_LEAD_CHARACTERS:]]
        at += len(line) + 1
    return kept[1].text, kept[0].text, kept[2:]


def _named(text: str) -> list[Span]:
    labelled = (found for found in _LABELLED.finditer(text) if has(found[1], "password"))
    return [*named_secrets(text), *(found.span(2) for found in labelled)]


def _is_a_vault(heading: str) -> bool:
    return has(heading, "vault") and not _is_household([heading])


def _is_household(subjects: Sequence[str]) -> bool:
    is_guarded = any(has(each, "guarded") for each in subjects)
    return any(has(each, "household") for each in subjects) and not is_guarded


def _guarded(line: str, spans: Sequence[Span], subjects: Sequence[str]) -> Iterator[Span]:
    """Those that are not plainly everyday things."""
    at = 0
    for start, end in spans:
        before, value = line[max(at, start - _LEAD_CHARACTERS) : start], line[start:end]
        if not _is_everyday(before, value, () if at else subjects):
            yield start, end
        at = end


def _is_everyday(before: str, value: str, subjects: Sequence[str]) -> bool:
    if not before:  # a whole line, under a heading such as "Passwords"
        return len(value.split()) <= _ENTRY_WORDS and _is_household([value])
    if _named(value):  # it runs on, as in "Wifi password: a, bank password: b"
        return False
    *earlier, lead = _CLAUSE_END.split(before)
    if has(lead, "bare"):
        return _is_household(earlier[-1:] or subjects)
    return _is_household([lead]) or (has(lead, "knack") and not is_random(value.rstrip(".")))


def _masked(text: str, spans: Sequence[Span]) -> str:
    """Of the same length, so that places in it still hold."""

    def pieces() -> Iterator[str]:
        at = 0
        for start, end in sorted(spans):
            if end > (start := max(start, at)):
                yield text[at:start] + _MASK * (end - start)
                at = end
        yield text[at:]

    return "".join(pieces())


def _blotted(text: str) -> str:
    return re.sub(f"{_MASK}+", BLOT, text)
