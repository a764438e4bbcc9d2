"""The source's own words, cut to what was asked."""

import re

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.knowledge.candidate import Candidate
from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.knowledge.terms import grammar
from sonia_tui.tools.reading.wording import is_said

_BRACKETS = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\])")
_SURE_SPAN = 8
_LONG_WORDS, _FEWEST_WORDS = 28, 7
_MOST_CHARACTERS = 600


def said(question: Question, answer: Candidate) -> str:
    passage, span, language = answer.passage, answer.span, question.language
    if passage.document.origin == "note":
        return _note(passage.text, language)
    is_marked = span and span.margin >= _SURE_SPAN and question.has_value(span.text)
    value = span.text if span and is_marked else ""
    plain = without_brackets(passage.text)
    if value and without_brackets(value) not in plain and passage.document.origin == "library":
        return sentence(value)
    if passage.document.origin == "document" or not question.has_value(plain):
        plain = _with_asides(passage.text, question)
    if passage.label:
        if value and re.search(grammar(language)["when_and_where"], passage.label):
            plain = value
        # The label stays where the question had other words for it, or the value is a bare figure.
        is_plain = question.asks_for(passage) and re.search(r"[^\W\d]", plain)
        return sentence(plain if is_plain else f"{passage.plain_label}: {plain}")
    if len(plain.split()) > _LONG_WORDS and span:
        plain = _up_to_its_clause(plain, span.text, language)
    if len(plain.split()) > _LONG_WORDS and value and question.wants:
        plain = without_brackets(value)
    return sentence(plain)


def without_brackets(text: str) -> str:
    while (shorter := _BRACKETS.sub("", text)) != text:
        text = shorter
    return re.sub(r"\s+(?=[,.;:](?:\s|$))", "", text).strip()


def sentence(text: str) -> str:
    line = text.strip().rstrip(",;:")
    if len(line) > _MOST_CHARACTERS:
        line = line[:_MOST_CHARACTERS].rpartition(" ")[0] + "…"
    return line[:1].upper() + line[1:] + ("" if re.search(r"[.!?…][\"”]?$", line) else ".")


def _note(text: str, language: Language) -> str:
    """In her voice, the user's "I" would be her own."""
    if not is_said("knowledge", "personal", text, language):
        return sentence(text)
    return tr_in(language, "knowledge.your_note", note=sentence(text).removesuffix("."))


def _with_asides(text: str, question: Question) -> str:
    """Brackets become commas where they hold the answer, or are the user's own."""

    def aside(found: re.Match[str]) -> str:
        parts = found[0].strip()[1:-1].split(";")
        return "".join(f", {part.strip()}," for part in parts if question.has_value(part))

    return without_brackets(re.sub(r",(?=[,.;:]|$)", "", _BRACKETS.sub(aside, text)))


def _up_to_its_clause(text: str, answer: str, language: Language) -> str:
    end = text.find(answer) + len(answer) if answer in text else len(text)
    for joint in re.finditer(grammar(language)["afterthought"], text):
        if joint.start() >= end and len(text[: joint.start()].split()) >= _FEWEST_WORDS:
            return text[: joint.start()]
    return text
