"""A document's sentences and rows, any of which may be an answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sentencex import segment

from sonia_tui.config.languages import Language
from sonia_tui.tools.knowledge.terms import grammar
from sonia_tui.tools.provider.sources import Document

_WHOLE_NOTE = 300  # characters. Of a longer one she says a sentence
_UNFINISHED = re.compile(
    r"(?:\S|(?<![\w.])[A-HJ-UW-Z]\. )$"
)  # as after "a." of "a.C.", or an initial


@dataclass(frozen=True, eq=False)
class Passage:
    document: Document
    block: int  # its place among the document's
    text: str
    label: str = ""  # of a row
    heading: str = ""  # that it stands under
    order: int = 0  # among the document's sentences

    @property
    def quote(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text

    @property
    def kind(self) -> str:
        return self.document.blocks[self.block].kind

    @property
    def is_a_sentence(self) -> bool:
        """And not a caption or a table's heading."""
        return bool(re.search(r"[.!?][\"”»)]?$", self.text))

    @property
    def plain_label(self) -> str:
        return re.sub(r" ?\(.*\)", "", self.label)

    @property
    def context(self) -> str:
        """What it is about, where it does not say so itself."""
        title = "" if self.document.origin == "note" else self.document.title
        return ", ".join(filter(None, [title, self.heading]))

    @property
    def whole(self) -> str:
        return f"{self.context} {self.quote}".strip()

    @property
    def surroundings(self) -> str:
        """With its paragraph, and what the article opens with."""
        blocks, names = self.document.blocks, f"{self.context} {self.document.other_title}"
        opening = next((block.text for block in blocks if block.kind == "paragraph"), "")
        return f"{names} {opening} {self.label} {blocks[self.block].text}"

    def for_a_model(self, language: Language) -> tuple[str, str]:
        """What it is about, and its text. The models know sentences, so a row is put as one."""
        if self.document.origin == "note":
            return "", f"{self.text[:1].upper()}{self.text[1:]}{'' if self.is_a_sentence else '.'}"
        if not self.label:
            return f"{self.context}: ", self.text
        rows, label = grammar(language)["rows"], self.plain_label.lower()
        forms = (form for labels, form in rows.items() if re.fullmatch(labels, label))
        return next(forms).format(title=self.context, label=label), f"{self.text}."


def passages_of(document: Document, language: Language) -> list[Passage]:
    found, heading, order = list[Passage](), "", 0
    for at, block in enumerate(document.blocks):
        if block.kind == "heading":
            heading = "" if block.text == document.title else block.text
        elif block.kind == "row":
            found.append(Passage(document, at, block.text, block.label, heading, order))
        else:
            is_whole = document.origin == "note" and len(block.text) <= _WHOLE_NOTE
            for text in [block.text] if is_whole else sentences_of(block.text, language):
                found.append(Passage(document, at, text, "", heading, order))
                order += 1
    return found


def sentences_of(text: str, language: Language) -> Iterator[str]:
    sentence = ""
    for piece in segment(language, text):
        if sentence and not (piece[:1].islower() or _UNFINISHED.search(sentence[-4:])):
            yield sentence.strip()
            sentence = ""
        sentence += piece
    if sentence.strip():
        yield sentence.strip()
