"""What answers "who is ..." and "what is ...": the opening of the article of that name."""

import re
from collections.abc import Sequence

from sonia_tui.tools.knowledge.passages import Passage, passages_of
from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.knowledge.terms import stem
from sonia_tui.tools.provider.sources import Document
from sonia_tui.tools.reading.wording import is_said
from sonia_tui.tools.words import words_of

_SENTENCES_TRIED = 4


def definition(question: Question, documents: Sequence[Document]) -> Passage | None:
    articles = [each for each in documents if each.origin == "library" and question.subject]
    # "Mercury" comes before "Mercury (planet)", unless the planet was asked for.
    named = sorted(
        (each for each in articles if _is_named(question, each)), key=lambda each: "(" in each.title
    )
    for article in named:
        passages = passages_of(article, question.language)
        if passages and is_said("knowledge", "ambiguous", passages[0].text, question.language):
            return None
        if opening := _opening(question, passages):
            return opening
    return None


def is_defined_in(question: Question, passages: Sequence[Passage]) -> bool:
    """As "who is Dave" is by "Dave is the plumber", whatever an encyclopedia has."""
    opening = re.compile(rf"(?i)(?:\w+ )?{re.escape(' '.join(question.terms))}\b")
    return question.says("particular") and any(opening.match(each.quote) for each in passages)


def _is_named(question: Question, article: Document) -> bool:
    def stems(text: str) -> list[str]:
        return [stem(word, question.language, False) for word in words_of(text)]

    names = []
    for title in filter(None, (article.title, article.other_title)):
        name, _, kind = title.partition(" (")
        names += [name, title, f"{kind} {name}"]
    asked = [question.subject, question.bare_subject]
    return any(stems(name) == stems(subject) for name in names for subject in asked)


def _opening(question: Question, passages: Sequence[Passage]) -> Passage | None:
    """In a dictionary, the first of the numbered senses."""
    prose = [each for each in passages if each.kind == "paragraph" and not each.heading]
    for passage in prose[:_SENTENCES_TRIED]:
        if passage.is_a_sentence and is_said(
            "knowledge", "copula", passage.text, question.language
        ):
            return passage
    return next((each for each in passages if each.kind == "step" and not prose), None)
