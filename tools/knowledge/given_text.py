"""Answers from one text that the user pointed at, such as a file or a command's output."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sonia_tui.config.languages import Language
from sonia_tui.config.safe_text import inert, one_line
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.defining import brief
from sonia_tui.tools.events import Source
from sonia_tui.tools.knowledge.answer import Answer
from sonia_tui.tools.knowledge.answerer import find
from sonia_tui.tools.knowledge.candidate import Candidate
from sonia_tui.tools.knowledge.coverage import lacking
from sonia_tui.tools.knowledge.first_error import Failure
from sonia_tui.tools.knowledge.passages import passages_of
from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.knowledge.saying import sentence
from sonia_tui.tools.knowledge.terms import is_generic, stems_of
from sonia_tui.tools.provider.host import Host
from sonia_tui.tools.provider.sources import Block, Document
from sonia_tui.tools.words import words_of

_MOST_LINES = 5_000
_LINE_CHARACTERS = 2_000
_HEADING = re.compile(r"#{1,6} +(.+)")
_MARKS = re.compile(r"^(?:[-*+>] |\d+\. )|`+|\*\*|!?\[(?=[^\[\]]*\]\()|\]\([^()]*\)")
_SAME_START = 5  # letters, so that "license" meets "licence" and "licenza"
_WRAPPED_AT = 60  # characters, under which a line was ended on purpose


def document_of(title: str, text: str, place: str = "", is_prose: bool = False) -> Document:
    """Prose loses Markdown's marks and has its wrapped lines joined. Blot its secrets first."""
    lines = [one_line(each[:_LINE_CHARACTERS]) for each in text.splitlines()[:_MOST_LINES]]
    blocks = _prose(lines) if is_prose else (Block("item", line) for line in lines if line)
    return Document("document", one_line(title), list(blocks), inert(place))


def answer_from(document: Document, words: str, language: Language, host: Host) -> Answer | None:
    """Its sentence or line that answers: say `words`, and emit `source`. None if it has none."""
    question = Question.of(words, language)
    found = find(question, [document], host)[0] if question.terms else None
    found = found or _with_every_word(question, document)
    if not found or not (answer := Answer.of(question, found)).is_sayable:
        return None
    is_a_line = found.passage.kind == "item"  # in code, brackets are no aside
    return replace(answer, words=brief(found.passage.text)) if is_a_line else answer


def nearest_in(documents: Sequence[Document], words: str, language: Language) -> Answer | None:
    """The line that shares the most words, and the rarest. It may not answer, so say that."""
    question = Question.of(words, language)
    asked = {term[:_SAME_START] for term in question.terms if not is_generic(term, language)}
    passages = [each for document in documents for each in passages_of(document, language)]
    shared = {each: asked & {w[:_SAME_START] for w in words_of(each.quote)} for each in passages}
    counts = Counter(start for starts in shared.values() for start in starts)
    best = max(passages, key=lambda x: sum(1 / counts[start] for start in shared[x]), default=None)
    if not (best and shared[best]):
        return None
    answer = replace(Answer.of(question, Candidate(best)), words=brief(best.quote))
    return answer if answer.is_sayable else None


def told_failure(failure: Failure, title: str, language: Language) -> tuple[str, Source]:
    """What she says of it, and what that rests on. `title` names the output."""
    path = Path(failure.file)
    file = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    key = "knowledge.error_at" if failure.line else "knowledge.error_in"
    words = tr_in(
        language, key if failure.file else "knowledge.error", file=one_line(str(file)),
        line=failure.line, message=one_line(brief(failure.message)),
    )  # fmt: skip
    source = Source("document", one_line(title), inert(failure.quote), inert(failure.passage))
    return sentence(words), source


def _with_every_word(question: Question, document: Document) -> Candidate | None:
    """The user chose the text, so a line with all that they named is worth quoting."""
    passages = passages_of(document, question.language)
    for text_of in (lambda each: each.quote, lambda each: f"{each.heading} {each.quote}"):
        for passage in passages:
            text = text_of(passage)
            is_shared = question.stems & stems_of(text, question.language)
            if is_shared and not lacking(question, text) and question.has_value(passage.text):
                return Candidate(passage)
    return None


def _prose(lines: list[str]) -> Iterator[Block]:
    paragraph, is_code = list[str](), False
    for line in [*lines, ""]:
        is_fence, heading = line.startswith(("```", "~~~")), _HEADING.fullmatch(line)
        is_apart = is_fence or is_code or heading or re.match(r"$|[-*+|] |\d+\. ", line)
        if paragraph and (is_apart or (len(paragraph[-1]) < _WRAPPED_AT and line[0].isupper())):
            yield Block("paragraph", _MARKS.sub("", " ".join(paragraph)))
            paragraph = []
        if is_fence:
            is_code = not is_code
        elif is_code and line:
            yield Block("item", line)
        elif heading:
            yield Block("heading", _MARKS.sub("", heading[1]))
        elif re.search(r"\w", line) and not line.startswith(("<", "[![")):
            paragraph.append(line)
